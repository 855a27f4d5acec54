# Neither of these needs a GPU: cuda_tests runs kernels through a stand-in, and nvrtc_tests only compiles them.
find_package(Boost REQUIRED COMPONENTS context)

file(GLOB sources CONFIGURE_DEPENDS stand_in/*.cpp)
add_library(cuda_stand_in SHARED ${sources})
target_include_directories(cuda_stand_in PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(cuda_stand_in PRIVATE variate_headers Boost::context ${CMAKE_DL_LIBS})
target_compile_options(cuda_stand_in PRIVATE -O1 -Wno-unknown-pragmas)
target_compile_definitions(cuda_stand_in PRIVATE "COMPILE_COMMAND=\"'${CMAKE_CXX_COMPILER}' -std=c++20 -w -nostdinc \
-ffp-contract=off -fno-strict-aliasing -fno-gnu-unique -shared -fPIC -pipe -I. \
-include '${CMAKE_CURRENT_SOURCE_DIR}/stand_in/intrinsics.h' kernels.cpp '$<TARGET_FILE:cuda_stand_in>' -o kernels.so\"")

add_library(cuda_cases OBJECT cases.cpp)
target_link_libraries(cuda_cases PUBLIC test_support)
target_precompile_headers(cuda_cases REUSE_FROM test_headers)

file(GLOB sources CONFIGURE_DEPENDS running/*.cpp)
add_executable(cuda_tests ${sources} ../executor/random_graph.cpp)
target_link_libraries(cuda_tests PRIVATE cuda_cases cuda_stand_in)
target_compile_definitions(cuda_tests PRIVATE STAND_IN="$<TARGET_FILE:cuda_stand_in>")
target_precompile_headers(cuda_tests REUSE_FROM test_headers)
add_test(NAME cuda COMMAND cuda_tests)

if(NOT VARIATE_BUILD_TOOLS)
  return()
endif()
file(GLOB sources CONFIGURE_DEPENDS compiling/*.cpp)
add_executable(nvrtc_tests ${sources})
target_link_libraries(nvrtc_tests PRIVATE cuda_cases)
target_precompile_headers(nvrtc_tests REUSE_FROM test_headers)
target_compile_definitions(nvrtc_tests PRIVATE VARIATE_EXECUTABLE="$<TARGET_FILE:variate_cli>")
add_dependencies(nvrtc_tests variate_cli)
find_path(CUDA_HEADERS cuda.h PATHS /usr/local/cuda/include)
if(CUDA_HEADERS)
  target_include_directories(nvrtc_tests SYSTEM PRIVATE ${CUDA_HEADERS})
endif()
add_test(NAME nvrtc COMMAND nvrtc_tests)
# Where there is no toolkit, setup.sh puts NVRTC here.
if(EXISTS ${PROJECT_BINARY_DIR}/nvrtc)
  set_tests_properties(nvrtc PROPERTIES ENVIRONMENT LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/nvrtc/nvidia/cu13/lib)
endif()
