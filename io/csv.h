#pragma once
// Tables of numbers in CSV text, as spreadsheets and people write them.

#include <string_view>

#include "variate/core/names.h"
#include "variate/io/tensor_files.h"

namespace variate::io {

/// The columns that the header names among `wanted`, or nothing if no line names any. If one is lacking,
/// `headings` gets the cells that may be meant for it.
Feeds parse_csv_columns(std::string_view text, const std::vector<Column>& wanted, Names* headings = nullptr);

/// Every cell, as a matrix. Lines of headings before the numbers are skipped.
Tensor parse_csv_matrix(std::string_view text, const Column& each);

}  // namespace variate::io
