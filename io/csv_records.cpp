#include "variate/io/csv_records.h"

#include <algorithm>

namespace variate::io {

CsvRecords::CsvRecords(std::string_view text, char separator)
    : start_(text.data()), at_(start_), end_(start_ + text.size()), separator_(separator) {
  for (const unsigned char c : {separator, '\n', '\r'}) ends_cell_[c] = true;
}

bool CsvRecords::next() {
  for (empty_lines_ = 0; at_ != end_; ++empty_lines_) {
    start_ = at_;
    cells_.clear();
    well_quoted_ = true;
    bool has_text = false, has_quotes = false;
    do {
      while (at_ != end_ && is_space(*at_)) ++at_;
      const bool quoted = at_ != end_ && *at_ == '"';
      has_quotes |= quoted;
      has_text |= !cells_.emplace_back(quoted ? quoted_cell() : plain_cell()).empty();
    } while (at_ != end_ && *at_++ == separator_);
    if (at_ != end_ && at_[-1] == '\r' && *at_ == '\n') ++at_;
    // A lone "" is how a table of one column tells a missing value from an empty row.
    if (has_text || !well_quoted_ || (has_quotes && cells_.size() == 1)) return true;
  }
  return false;
}

std::string_view CsvRecords::trimmed(const char* first, const char* last) const {
  while (first != last && is_space(*first)) ++first;
  while (first != last && is_space(last[-1])) --last;
  return {first, last};
}

std::string_view CsvRecords::plain_cell() {
  const char *first = at_, *last = at_;
  while (last != end_ && !ends_cell_[static_cast<unsigned char>(*last)]) ++last;
  at_ = last;
  return trimmed(first, last);
}

std::string_view CsvRecords::quoted_cell() {
  const char *first = at_ + 1, *last = std::find(first, end_, '"');
  while (end_ - last > 1 && last[1] == '"') last = std::find(last + 2, end_, '"');
  at_ = last == end_ ? end_ : last + 1;
  well_quoted_ &= last != end_ && plain_cell().empty();
  return trimmed(first, last);
}

std::size_t line_number(std::string_view text, const char* position) {
  std::size_t line = 1;
  for (const char* at = text.data(); at < position; ++at) {
    const bool ends_line =
        *at == '\n' || (*at == '\r' && (at + 1 == text.data() + text.size() || at[1] != '\n'));
    line += ends_line ? 1 : 0;
  }
  return line;
}

}  // namespace variate::io
