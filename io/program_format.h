#pragma once
// What the reader and the writer of program files agree on.

#include <cstdint>
#include <string_view>

namespace variate::io {

inline constexpr std::string_view program_format = "variate.program";
inline constexpr std::int64_t program_version = 1;

/// How deep subgraphs may hold each other. The planner and the writer recurse that far.
inline constexpr int deepest_subgraph = 32;

}  // namespace variate::io
