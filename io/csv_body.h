#pragma once
// Finding where a table's rows start, what separates their cells, and which cells are wanted.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "variate/core/names.h"
#include "variate/io/tensor_files.h"

namespace variate::io {

/// A column to read.
struct CsvTarget {
  CsvTarget(std::size_t cell, const Column& column);

  /// What follows a line's number in a message.
  std::string place() const;

  std::size_t cell;
  std::string name;
  DType dtype;
  Share share;
  /// What a cell with no value stands for: a number of `dtype`, in the first bytes.
  std::optional<std::int64_t> missing;
};

/// What comes after a table's titles and header.
struct CsvBody {
  std::string_view text;
  char separator;
  std::size_t width;
  std::vector<CsvTarget> targets{};
};

/// The header is the first line that names the most of the wanted columns, under any separator.
std::optional<CsvBody> body_under_header(std::string_view text, const std::vector<Column>& wanted);

/// The cells that could be a header's, under any separator.
Names possible_headings(std::string_view text);

/// The body starts at the first line with a value, and its separator is the first that splits that line.
/// Every column is read as `each` says.
CsvBody body_under_headings(std::string_view text, const Column& each);

}  // namespace variate::io
