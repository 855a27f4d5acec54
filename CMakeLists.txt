cmake_minimum_required(VERSION 3.21)
project(variate VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A static-graph engine for probability distributions")

option(VARIATE_BUILD_TOOLS "Build the command line" ${PROJECT_IS_TOP_LEVEL})
option(VARIATE_BUILD_TESTS "Build the tests and the examples" ${PROJECT_IS_TOP_LEVEL})
option(VARIATE_BUILD_PYTHON "Build the Python package, with the nanobind of Python_EXECUTABLE" OFF)
option(VARIATE_WITH_MPI "Give the command line --shard" OFF)
option(VARIATE_INSTALL "Install Variate as a CMake package" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Each target is compiled as one unit, which nearly halves a clean build.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# GCC takes the sources that a unit includes for headers.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
include(cmake/precompile.cmake)
# Without contraction a result has the same bits however the planner groups its ops. Integers wrap.
add_compile_options(-Wall -Wextra -ffp-contract=off -fno-math-errno -fwrapv -fno-semantic-interposition)

find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(Iconv REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(xsimd REQUIRED)
find_path(LBFGSPP_INCLUDE_DIR LBFGS.h REQUIRED)
include(cmake/c_libraries.cmake)
if(VARIATE_WITH_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()
# In this order, or nanobind would take the system's robin_map for its own, newer one.
if(VARIATE_BUILD_PYTHON)
  add_subdirectory(python)
endif()
find_package(tsl-robin-map REQUIRED)

# Sources include "variate/core/...", as users do, through links in the build folder.
set(VARIATE_LAYERS core ops distributions executor fit io)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/variate)
foreach(layer IN LISTS VARIATE_LAYERS)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${layer} ${PROJECT_BINARY_DIR}/include/variate/${layer} SYMBOLIC)
endforeach()

add_library(variate_headers INTERFACE)
target_include_directories(variate_headers INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
  $<INSTALL_INTERFACE:include>)
target_compile_features(variate_headers INTERFACE cxx_std_20)

set(libraries ${CMAKE_DL_LIBS} fmt::fmt TBB::tbb TBB::tbbmalloc Iconv::Iconv variate::csv variate::zip)
add_library(variate STATIC)
add_library(variate::variate ALIAS variate)
target_link_libraries(variate PUBLIC variate_headers PRIVATE ${libraries})

# Each layer is a target of its own, which keeps the header-only libraries out of the installed package.
foreach(layer IN LISTS VARIATE_LAYERS)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/executor/cpu/simd/")
  add_library(variate_${layer} OBJECT ${sources})
  target_link_libraries(variate_${layer} PRIVATE variate_headers ${libraries} nlohmann_json::nlohmann_json tsl::robin_map)
  # The layers build graphs and plans, where -O3 buys nothing and takes longer.
  target_compile_options(variate_${layer} PRIVATE $<$<CONFIG:Release>:-O2>)
  variate_precompile(variate_${layer} <fmt/format.h> <fmt/ranges.h>)
  target_sources(variate PRIVATE $<TARGET_OBJECTS:variate_${layer}>)
endforeach()
target_link_libraries(variate_fit PRIVATE Eigen3::Eigen)
target_include_directories(variate_fit SYSTEM PRIVATE ${LBFGSPP_INCLUDE_DIR})
# A formula only calls the functions that build its nodes.
target_compile_options(variate_distributions PRIVATE $<$<CONFIG:Release>:-O1>)

include(cmake/embed_headers.cmake)
include(cmake/kernels.cmake)
if(VARIATE_BUILD_TOOLS)
  add_subdirectory(tools)
  add_subdirectory(benchmarks EXCLUDE_FROM_ALL)
endif()
if(VARIATE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
if(VARIATE_INSTALL)
  include(cmake/install.cmake)
endif()
