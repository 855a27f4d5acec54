# benchmarks/run builds these. They are no part of the default build.
add_executable(variate_benchmarks native/main.cpp)
target_link_libraries(variate_benchmarks PRIVATE variate fmt::fmt nlohmann_json::nlohmann_json)

add_executable(variate_limits native/limits.cpp)
target_link_libraries(variate_limits PRIVATE xsimd)

# So that <random> and the limits have all that this machine offers.
target_compile_options(variate_benchmarks PRIVATE -march=native -ffp-contract=fast)
target_compile_options(variate_limits PRIVATE -march=native)
