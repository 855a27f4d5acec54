# Builds the headers that GPU kernels include into the library, as text for NVRTC.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  file(GLOB headers CONFIGURE_DEPENDS ops/*.h ops/math/*.h executor/cuda/device/*.h)
  set(source ${PROJECT_BINARY_DIR}/embedded_headers.cpp)
  add_custom_command(OUTPUT ${source} DEPENDS ${headers} ${CMAKE_CURRENT_LIST_FILE}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${source} -P ${CMAKE_CURRENT_LIST_FILE})
  target_sources(variate_executor PRIVATE ${source})
  return()
endif()

cmake_minimum_required(VERSION 3.21)
set(pending executor/cuda/device/prelude.h)
while(pending)
  list(POP_FRONT pending header)
  if(header IN_LIST embedded)
    continue()
  endif()
  list(APPEND embedded ${header})
  file(READ ${ROOT}/${header} text)
  # NVRTC ignores this spelling, and would take minutes to inline the special functions into each other.
  string(REPLACE "[[gnu::noinline]]" "__noinline__" text "${text}")
  string(APPEND entries "{\"variate/${header}\", R\"header(${text})header\"},\n")
  string(REGEX MATCHALL "#include \"variate/[^\"]+" includes "${text}")
  list(TRANSFORM includes REPLACE "#include \"variate/" "")
  list(APPEND pending ${includes})
endwhile()
string(SHA256 digest "${entries}")
file(WRITE ${OUTPUT} "#include \"variate/executor/cuda/compiler.h\"
namespace variate::cuda {
static constexpr Header headers[] = {\n${entries}};
std::span<const Header> embedded_headers() { return headers; }
const char* embedded_headers_digest() { return \"${digest}\"; }
}
")
