# Assembles the package in python/variate/ of the build folder: a copy of the sources, the extension module, and
# the typed modules that generate.py writes from the registries.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)
set(package ${CMAKE_CURRENT_BINARY_DIR}/variate)

file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
nanobind_add_module(variate_core_module NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_include_directories(variate_core_module PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(variate_core_module PRIVATE variate fmt::fmt)
target_compile_options(variate_core_module PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_options(variate_core_module PRIVATE LINKER:--exclude-libs,ALL)
target_compile_definitions(variate_core_module PRIVATE VARIATE_VERSION="${PROJECT_VERSION}")
set_target_properties(variate_core_module PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})

file(GLOB_RECURSE modules CONFIGURE_DEPENDS variate/*.py)
add_custom_command(OUTPUT ${package}/py.typed DEPENDS generate.py variate_core_module ${modules}
                   COMMAND Python::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${package})
add_custom_target(variate_python ALL DEPENDS ${package}/py.typed)

if(SKBUILD)
  install(DIRECTORY ${package} DESTINATION . PATTERN __pycache__ EXCLUDE)
endif()
