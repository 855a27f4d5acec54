#pragma once
// CSV text as records of cells.

#include <csv.h>

#include <string>
#include <string_view>
#include <vector>

namespace variate::io {

using Cells = std::vector<std::string_view>;

/// libcsv gives no positions, so it is handed one line at a time.
class CsvRecords {
 public:
  CsvRecords(std::string_view text, char separator);
  CsvRecords(const CsvRecords&) = delete;
  CsvRecords& operator=(const CsvRecords&) = delete;
  ~CsvRecords();

  /// Moves to the next record that is not an empty row; false at the end of the text.
  bool next();
  /// At least one, without their quotes or the spaces around them. They last until the next record.
  const Cells& cells() const { return cells_; }
  /// How many there are, without the empty ones at the end.
  std::size_t used_width() const;
  /// False if a quote is left open, or is closed in the middle of a cell. The record is then one line, and
  /// its cells are those that it would have with no quotes.
  bool well_quoted() const { return well_quoted_; }
  /// How many empty rows `next` skipped to get here.
  std::size_t empty_lines_before() const { return empty_lines_; }
  /// The text from this record on, and the text after it.
  std::string_view from_here() const { return from_here_; }
  std::string_view rest() const { return rest_; }

 private:
  void read_record();
  bool read_cells(std::string_view first_line, bool may_go_on);
  std::string_view take_line();
  bool parse(std::string_view line);
  static void add_cell(void* bytes, std::size_t size, void* self);
  static void end_record(int character, void* self);

  csv_parser parser_{};
  std::string_view from_here_, rest_;
  /// The first in `rest_`, kept so that a text with none is searched only once.
  const char* line_feed_;
  /// What the cells view.
  std::string bytes_;
  Cells cells_;
  std::size_t empty_lines_ = 0;
  bool has_ended_ = false, well_quoted_ = true;
};

/// The number of the line that `position` is in, from 1.
std::size_t line_number(std::string_view text, const char* position);

}  // namespace variate::io
