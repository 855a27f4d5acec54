# variate_precompile(TARGET [HEADER...]): precompiles the standard headers that most sources include, and any given.
# They take a third of a source's compile time, but a unity build reads them only once anyway.
function(variate_precompile target)
  if(NOT CMAKE_UNITY_BUILD)
    target_precompile_headers(${target} PRIVATE
      <algorithm> <array> <cmath> <functional> <map> <memory> <numeric> <optional> <span> <string> <unordered_map>
      <unordered_set> <variant> <vector> ${ARGN})
  endif()
endfunction()
