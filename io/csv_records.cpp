#include "variate/io/csv_records.h"

#include <algorithm>
#include <new>

namespace variate::io {
namespace {

constexpr unsigned char strict = CSV_REPALL_NL | CSV_STRICT | CSV_STRICT_FINI;

template <class Work>
void leniently(csv_parser& parser, const Work& work) {
  csv_set_opts(&parser, 0);
  work();
  csv_set_opts(&parser, strict);
}

/// The end, if there is none.
const char* first_in(std::string_view text, char wanted) {
  return text.data() + std::min(text.find(wanted), text.size());
}

std::string_view trimmed(std::string_view cell) {
  // Most cells start and end with a digit or a letter.
  const auto is_plain = [](unsigned char c) { return c > ' ' && c < 0x80; };
  if (cell.empty() || (is_plain(cell.front()) && is_plain(cell.back()))) return cell;
  for (std::size_t before = 0; cell.size() != before;) {
    before = cell.size();
    for (const std::string_view space : {" ", "\t", "\u00A0"}) {
      while (cell.starts_with(space)) cell.remove_prefix(space.size());
      while (cell.ends_with(space)) cell.remove_suffix(space.size());
    }
  }
  return cell;
}

}  // namespace

CsvRecords::CsvRecords(std::string_view text, char separator)
    : from_here_(text), rest_(text), line_feed_(first_in(text, '\n')) {
  csv_init(&parser_, strict);
  csv_set_delim(&parser_, separator);
  csv_set_blk_size(&parser_, 1 << 16);
}

CsvRecords::~CsvRecords() { csv_free(&parser_); }

bool CsvRecords::next() {
  for (empty_lines_ = 0; !rest_.empty(); ++empty_lines_) {
    read_record();
    // A lone "" is how a table of one column tells a missing value from an empty row.
    if (used_width() > 0 || cells_.size() == 1 || !well_quoted_) return true;
  }
  return false;
}

std::size_t CsvRecords::used_width() const {
  return cells_.rend() -
         std::find_if(cells_.rbegin(), cells_.rend(), [](auto cell) { return !cell.empty(); });
}

void CsvRecords::read_record() {
  from_here_ = rest_;
  const std::string_view first_line = take_line();
  const char* first_line_feed = line_feed_;
  // A quote that a comment leaves open must not take in the rows below.
  well_quoted_ = read_cells(first_line, !first_line.starts_with("# "));
  if (well_quoted_) return;
  // Nor must a stray one, in a title say.
  rest_ = from_here_.substr(first_line.size());
  line_feed_ = first_line_feed;
  std::string unquoted(first_line);
  std::erase(unquoted, '"');
  read_cells(unquoted, false);
  if (cells_.empty()) cells_.emplace_back();
}

/// False unless the quotes are in order.
bool CsvRecords::read_cells(std::string_view first_line, bool may_go_on) {
  cells_.clear();
  bytes_.clear();
  has_ended_ = false;
  bool is_whole = parse(first_line);
  while (!has_ended_ && is_whole && may_go_on && !rest_.empty()) is_whole = parse(take_line());
  if (!has_ended_ && csv_fini(&parser_, add_cell, end_record, this) != 0) {
    is_whole = false;
    leniently(parser_, [&] { csv_fini(&parser_, add_cell, end_record, this); });
  }
  // Only now has `bytes_` stopped moving.
  const char* start = bytes_.data();
  for (std::string_view& cell : cells_) {
    cell = {start, cell.size()};
    start += cell.size();
  }
  return is_whole;
}

std::string_view CsvRecords::take_line() {
  if (line_feed_ < rest_.data()) line_feed_ = first_in(rest_, '\n');
  const char* last = first_in({rest_.data(), line_feed_}, '\r');
  if (last + 1 == line_feed_) ++last;
  const std::string_view line = rest_.substr(0, last + 1 - rest_.data());
  rest_.remove_prefix(line.size());
  return line;
}

/// False if a quote is closed in the middle of a cell.
bool CsvRecords::parse(std::string_view line) {
  while (true) {
    line.remove_prefix(csv_parse(&parser_, line.data(), line.size(), add_cell, end_record, this));
    if (line.empty()) return true;
    if (csv_error(&parser_) != CSV_EPARSE) throw std::bad_alloc();
    if (parser_.quoted != 0) return false;
    // A quote inside a cell that has none around it is text, as in 5" pipe.
    leniently(parser_,
              [&] { line.remove_prefix(csv_parse(&parser_, line.data(), 1, add_cell, end_record, this)); });
  }
}

void CsvRecords::add_cell(void* bytes, std::size_t size, void* self) {
  CsvRecords& records = *static_cast<CsvRecords*>(self);
  records.bytes_ += records.cells_.emplace_back(trimmed({static_cast<const char*>(bytes), size}));
}

void CsvRecords::end_record(int /*character*/, void* self) {
  static_cast<CsvRecords*>(self)->has_ended_ = true;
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
