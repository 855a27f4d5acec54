#include "variate/io/csv_body.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "variate/core/fail.h"
#include "variate/io/csv_numbers.h"
#include "variate/io/csv_records.h"
#include "variate/io/csv_writer.h"

namespace variate::io {
namespace {

/// No text holds this separator, so each record is one cell, which may have a decimal comma.
constexpr char no_separator = '\x1f';
constexpr std::array separators{no_separator, '\t', ';', ',', '|'};
constexpr std::size_t most_title_lines = 200;

/// The cells that name a column: exactly, or else in any letter case. NumPy puts "# " before its header.
std::vector<std::size_t> cells_naming(const Cells& cells, const std::string& name, bool any_case) {
  const std::string as_written = csv_heading(name);
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string_view cell = cells[i].substr(i == 0 && cells[i].starts_with("# ") ? 2 : 0);
    const auto matches = [&](const std::string& text) {
      return cell.size() == text.size() && (any_case ? lower_case(cell) == lower_case(text) : cell == text);
    };
    if (matches(name) || matches(as_written)) found.push_back(i);
  }
  return found;
}

std::vector<CsvTarget> targets_named(const Cells& cells, const std::vector<Column>& wanted) {
  std::vector<CsvTarget> targets;
  for (const Column& column : wanted) {
    std::vector<std::size_t> found = cells_naming(cells, column.name, false);
    const auto has_other_case = [&](const Column& other) {
      return &other != &column && lower_case(other.name) == lower_case(column.name);
    };
    if (found.empty()) {
      found = cells_naming(cells, column.name, true);
      if (!found.empty() && std::ranges::any_of(wanted, has_other_case)) continue;
    }
    if (found.size() > 1)
      fail("columns {} and {} are both named '{}'", found[0] + 1, found[1] + 1, column.name);
    if (!found.empty()) targets.emplace_back(found[0], column);
  }
  return targets;
}

}  // namespace

CsvTarget::CsvTarget(std::size_t cell, const Column& column)
    : cell(cell), name(column.name), dtype(column.dtype), share(column.share) {
  if (!column.missing) return;
  const Tensor number = at_place(fmt::format("the missing value of '{}'", name),
                                 [&] { return Tensor(*column.missing).to(dtype); });
  std::memcpy(&missing.emplace(), number.bytes(), number.byte_size());
}

std::string CsvTarget::place() const {
  return fmt::format(", column {}{}", cell + 1, name.empty() ? "" : " (" + name + ")");
}

std::optional<CsvBody> body_under_header(std::string_view text, const std::vector<Column>& wanted) {
  std::optional<CsvBody> best;
  const char* best_line = nullptr;
  for (const char separator : separators) {
    CsvRecords records(text, separator);
    for (std::size_t line = 0; line < most_title_lines && records.next(); ++line) {
      const char* start = records.from_here().data();
      const std::size_t most = best ? best->targets.size() : 0;
      if (best && most == wanted.size() && start >= best_line) break;
      // Under the wrong separator, "a","b" is a cell a with a flaw.
      if (!records.well_quoted()) continue;
      std::vector<CsvTarget> targets = targets_named(records.cells(), wanted);
      if (targets.size() < most || (targets.size() == most && (!best || start >= best_line))) continue;
      best = {records.rest(), separator, records.used_width(), std::move(targets)};
      best_line = start;
    }
  }
  return best;
}

Names possible_headings(std::string_view text) {
  Names headings;
  for (const char separator : separators) {
    CsvRecords records(text, separator);
    for (std::size_t line = 0; line < most_title_lines && records.next(); ++line) {
      if (std::ranges::any_of(records.cells(), is_value)) continue;
      headings.insert(headings.end(), records.cells().begin(), records.cells().end());
    }
  }
  return headings;
}

CsvBody body_under_headings(std::string_view text, const Column& each) {
  std::optional<CsvBody> best;
  bool has_row_labels = false;
  for (const char separator : separators) {
    CsvRecords records(text, separator);
    bool corner_is_empty = false;
    for (std::size_t line = 0; line < most_title_lines && records.next(); ++line) {
      const Cells& cells = records.cells();
      if (!cells[0].starts_with("# ") && std::ranges::any_of(cells, is_value)) {
        const char* start = records.from_here().data();
        if (best && (start > best->text.data() || (start == best->text.data() && best->width > 1))) break;
        best = {records.from_here(), separator, each.missing ? cells.size() : records.used_width()};
        has_row_labels = corner_is_empty;
        break;
      }
      corner_is_empty = cells[0].empty() && cells.size() > 1;
    }
  }
  if (!best) fail("there are no numbers");
  if (has_row_labels)
    fail("the first column has no heading, so it may hold row labels; name it or remove it");
  for (std::size_t cell = 0; cell < best->width; ++cell) best->targets.emplace_back(cell, each);
  return *best;
}

}  // namespace variate::io
