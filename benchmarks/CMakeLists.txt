# benchmarks/run builds these. They are no part of the default build.
add_executable(variate_benchmarks native/main.cpp)
target_link_libraries(variate_benchmarks PRIVATE variate fmt::fmt nlohmann_json::nlohmann_json)

add_executable(variate_limits native/limits.cpp)
# Only its headers: Debian's target also asks for a library that does not exist.
target_include_directories(variate_limits SYSTEM PRIVATE $<TARGET_PROPERTY:xsimd,INTERFACE_INCLUDE_DIRECTORIES>)

# So that <random> and the limits have all that this machine offers.
target_compile_options(variate_benchmarks PRIVATE -march=native -ffp-contract=fast)
target_compile_options(variate_limits PRIVATE -march=native)
