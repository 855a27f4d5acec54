#pragma once
// Reading a CSV cell as a number, with a decimal point or a decimal comma.

#include <charconv>
#include <string>
#include <string_view>

#include "variate/core/dtype.h"

namespace variate::io {

/// Whether all of the text is one number in C's plain form.
template <class T>
bool parse_whole_text(std::string_view text, T& out) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), out);
  return error == std::errc() && end == text.data() + text.size();
}

/// Reads the cells of one table, and keeps the evidence of which decimal mark it uses.
class CsvNumbers {
 public:
  /// Writes the cell's number to `out`. Throws if it is not a number, or does not fit T.
  template <Element T>
  void read(std::string_view cell, T& out);

  /// Adds the evidence from a later part of the table.
  void merge(const CsvNumbers& later);

  /// A cell that can be read in two ways, given all the others, and why; empty if there is none.
  struct Doubt {
    std::string_view cell, reason;
  };
  Doubt doubt(char separator) const;

 private:
  struct Mark {
    void note(std::string_view cell);
    /// The first cell that has this mark.
    std::string first{};
    /// Whether some cell has it where it cannot be grouping thousands.
    bool is_decimal = false;
  };
  double real(std::string_view cell);

  Mark point_, comma_;
};

/// Whether a cell is empty, or holds a usual mark for a missing value.
bool is_missing(std::string_view cell);

/// Whether a cell is a number, a truth value or a mark for a missing one, and so not a heading.
bool is_value(std::string_view cell);

}  // namespace variate::io
