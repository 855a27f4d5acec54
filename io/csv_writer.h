#pragma once
// Tensors as CSV text.

#include <string>
#include <string_view>

#include "variate/executor/feed.h"

namespace variate::io {

/// A row for each position on the tensors' first axis, under a line of headings unless the names are empty. A
/// tensor with more axes takes several columns, "x[0]", "x[1]", and a scalar is repeated on every row.
std::string csv_table(const Feeds& tensors);

/// A name as a heading. An apostrophe keeps a spreadsheet from taking it for a
/// formula, a number or a date.
std::string csv_heading(std::string_view name);

}  // namespace variate::io
