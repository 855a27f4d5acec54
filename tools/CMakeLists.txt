find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(variate_cli ${sources})
target_link_libraries(variate_cli PRIVATE variate CLI11::CLI11 fmt::fmt TBB::tbb)
target_compile_definitions(variate_cli PRIVATE VARIATE_VERSION="${PROJECT_VERSION}")
if(VARIATE_WITH_MPI)
  target_link_libraries(variate_cli PRIVATE MPI::MPI_CXX)
  target_compile_definitions(variate_cli PRIVATE VARIATE_WITH_MPI)
endif()
# Nothing here is hot, and CLI11 is slow to optimise.
target_compile_options(variate_cli PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(variate_cli PROPERTIES OUTPUT_NAME variate RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
