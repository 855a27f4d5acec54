find_package(doctest REQUIRED)
# Libraries and executables must be compiled alike to share a precompiled header.
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC main.cpp ${support_sources})
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC variate doctest::doctest fmt::fmt)
target_compile_definitions(test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
set_source_files_properties(support/checks.cpp PROPERTIES COMPILE_DEFINITIONS SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The library does the heavy work, so the tests themselves are built for a quick compile.
target_compile_options(test_support PUBLIC -O0)
set_source_files_properties(support/plain_evaluation.cpp PROPERTIES COMPILE_OPTIONS -O2)

variate_precompile(test_headers <doctest/doctest.h>)
target_link_libraries(test_headers PRIVATE test_support)

foreach(layer IN LISTS VARIATE_LAYERS)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  add_executable(${layer}_tests ${sources})
  target_link_libraries(${layer}_tests PRIVATE test_support Eigen3::Eigen TBB::tbb)
  target_precompile_headers(${layer}_tests REUSE_FROM test_headers)
  add_test(NAME ${layer} COMMAND ${layer}_tests)
endforeach()

if(VARIATE_BUILD_TOOLS)
  file(GLOB sources CONFIGURE_DEPENDS tools/*.cpp)
  add_executable(tools_tests ${sources})
  target_link_libraries(tools_tests PRIVATE test_support)
  target_compile_definitions(tools_tests PRIVATE VARIATE_EXECUTABLE="$<TARGET_FILE:variate_cli>")
  target_precompile_headers(tools_tests REUSE_FROM test_headers)
  add_dependencies(tools_tests variate_cli)
  add_test(NAME tools COMMAND tools_tests)
endif()

if(VARIATE_BUILD_PYTHON AND VARIATE_BUILD_TOOLS)
  add_subdirectory(python)
endif()
add_subdirectory(project)
