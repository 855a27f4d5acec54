# Neither of these needs a GPU: cuda_tests runs kernels through a stand-in, and nvrtc_tests only compiles them.
find_package(Boost REQUIRED CONFIG COMPONENTS context)

file(GLOB sources CONFIGURE_DEPENDS stand_in/*.cpp)
add_library(cuda_stand_in SHARED ${sources})
target_include_directories(cuda_stand_in PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(cuda_stand_in PRIVATE variate_headers Boost::context ${CMAKE_DL_LIBS})
target_compile_options(cuda_stand_in PRIVATE -O1 -Wno-unknown-pragmas)
target_compile_definitions(cuda_stand_in PRIVATE "COMPILE_COMMAND=\"'${CMAKE_CXX_COMPILER}' -std=c++20 -w -nostdinc \
-ffp-contract=off -fno-strict-aliasing $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique> -shared -fPIC -pipe -I. \
-include '${CMAKE_CURRENT_SOURCE_DIR}/stand_in/intrinsics.h' kernels.cpp '$<TARGET_FILE:cuda_stand_in>' -o kernels.so\"")

variate_test(cuda running cases.cpp ../executor/random_graph.cpp)
target_link_libraries(cuda_tests PRIVATE cuda_stand_in)
target_compile_definitions(cuda_tests PRIVATE STAND_IN="$<TARGET_FILE:cuda_stand_in>")

if(NOT VARIATE_BUILD_TOOLS)
  return()
endif()
variate_test(nvrtc compiling cases.cpp)
variate_test_runs_command_line(nvrtc)
find_path(CUDA_HEADERS cuda.h PATHS /usr/local/cuda/include)
if(CUDA_HEADERS)
  target_include_directories(nvrtc_tests SYSTEM PRIVATE ${CUDA_HEADERS})
endif()
# Where there is no toolkit, setup.sh puts NVRTC here.
if(EXISTS ${PROJECT_BINARY_DIR}/nvrtc)
  set_tests_properties(nvrtc PROPERTIES ENVIRONMENT LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/nvrtc/nvidia/cu13/lib)
endif()
