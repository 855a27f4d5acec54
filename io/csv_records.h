#pragma once
// Splitting CSV text into records and cells.

#include <array>
#include <string_view>
#include <vector>

namespace variate::io {

using Cells = std::vector<std::string_view>;

/// Reads the records of RFC 4180, with any separator and any line ending.
class CsvRecords {
 public:
  CsvRecords(std::string_view text, char separator);

  /// Moves to the next record that is not an empty row; false at the end of the text.
  bool next();
  /// Without their quotes or the spaces around them. A doubled quote stays doubled.
  const Cells& cells() const { return cells_; }
  /// False if a quote is left open, or is closed in the middle of a cell.
  bool well_quoted() const { return well_quoted_; }
  /// How many empty rows `next` skipped to get here.
  std::size_t empty_lines_before() const { return empty_lines_; }
  /// The text from this record on, and the text after it.
  std::string_view from_here() const { return {start_, end_}; }
  std::string_view rest() const { return {at_, end_}; }

 private:
  bool is_space(char c) const { return (c == ' ' || c == '\t') && c != separator_; }
  std::string_view trimmed(const char* first, const char* last) const;
  std::string_view plain_cell();
  std::string_view quoted_cell();

  const char *start_, *at_, *end_;
  char separator_;
  std::array<bool, 256> ends_cell_{};
  Cells cells_;
  bool well_quoted_ = true;
  std::size_t empty_lines_ = 0;
};

/// The number of the line that `position` is in, from 1.
std::size_t line_number(std::string_view text, const char* position);

}  // namespace variate::io
