#pragma once
// What the reader and the writer of program files agree on.

#include <cstdint>
#include <string_view>

#include "variate/io/json.h"

namespace variate::io {

inline constexpr std::string_view program_format = "variate.program";
inline constexpr std::int64_t program_version = 1;

/// The text's name in a .npz file.
inline constexpr auto program_entry = "program.json";

/// How deep subgraphs may hold each other. The planner and the writer recurse that far.
inline constexpr int deepest_subgraph = 32;

/// Throws unless the file states this format and version. `what` is the kind of file, for the message.
void check_heading(const Json& file, std::string_view what, std::string_view format, std::int64_t version);

}  // namespace variate::io
