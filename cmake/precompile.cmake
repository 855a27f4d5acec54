# variate_precompile(NAME [HEADER...]): a target that precompiles the outside headers that most sources include,
# and any given. They take a third of a source's compile time.
function(variate_precompile name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_precompile_headers(${name} PRIVATE
    <algorithm> <array> <cmath> <functional> <map> <memory> <numeric> <optional> <span> <string> <unordered_map>
    <unordered_set> <variant> <vector> ${ARGN})
endfunction()
