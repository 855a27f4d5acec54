# The SIMD kernels are compiled once for each instruction set, and chosen at run time.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(all_instruction_sets sse2 avx2 avx512)
else()
  set(all_instruction_sets neon)
endif()
set(VARIATE_INSTRUCTION_SETS "${all_instruction_sets}" CACHE STRING "The instruction sets to build kernels for")
set(avx2_flags -mavx2 -mfma)
set(avx512_flags -mavx512f -mavx512dq -mavx512bw -mavx512vl -mavx512cd -mfma)

file(GLOB kernel_sources CONFIGURE_DEPENDS executor/cpu/simd/*.cpp)
# Instrumented, the math takes many minutes to compile. It touches memory only as the other kernels do.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  set(math_sources ${kernel_sources})
  list(FILTER math_sources INCLUDE REGEX "/(draws|functions|chain_kernels)\\.cpp$")
  set_source_files_properties(${math_sources} PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
endif()
foreach(isa IN LISTS VARIATE_INSTRUCTION_SETS)
  add_library(variate_${isa} OBJECT ${kernel_sources})
  target_link_libraries(variate_${isa} PRIVATE variate_headers xsimd)
  target_compile_definitions(variate_${isa} PRIVATE VARIATE_ISA=${isa})
  # Optimised in every build type: a shared template left out of line could be linked into baseline code.
  target_compile_options(variate_${isa} PRIVATE ${${isa}_flags} -O2 -fopenmp-simd -Wno-psabi)
  # Clang warns of each `omp simd` loop that it leaves scalar, as it must under a sanitizer.
  target_compile_options(variate_${isa} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
  target_sources(variate PRIVATE $<TARGET_OBJECTS:variate_${isa}>)
  string(TOUPPER VARIATE_HAS_${isa} has_isa)
  target_compile_definitions(variate_executor PRIVATE ${has_isa})
endforeach()
