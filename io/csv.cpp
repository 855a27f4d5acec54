#include "variate/io/csv.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <optional>
#include <utility>

#include "variate/core/fail.h"
#include "variate/core/names.h"
#include "variate/io/csv_numbers.h"
#include "variate/io/csv_records.h"
#include "variate/io/csv_writer.h"
#include "variate/io/files.h"

namespace variate::io {
namespace {

/// No text holds this separator, so each record is one cell, which may have a decimal comma.
constexpr char no_separator = '\x1f';
constexpr std::array separators{no_separator, '\t', ';', ',', '|'};
constexpr std::size_t most_title_lines = 200, part_bytes = 1 << 18;

/// A column to read.
struct Target {
  Target(std::size_t cell, const Column& column)
      : cell(cell), name(column.name), dtype(column.dtype), share(column.share) {
    if (!column.missing) return;
    const Tensor number = at_place(fmt::format("the missing value of '{}'", name),
                                   [&] { return Tensor(*column.missing).to(dtype); });
    std::memcpy(&missing.emplace(), number.bytes(), number.byte_size());
  }

  std::string place() const {
    return fmt::format(", column {}{}", cell + 1, name.empty() ? "" : " (" + name + ")");
  }

  std::size_t cell;
  std::string name;
  DType dtype;
  Share share;
  /// The slot of a cell that has no value.
  std::optional<std::int64_t> missing;
};

/// What comes after a table's titles and header.
struct Body {
  /// In a table of one column, an empty cell is an empty line.
  bool has_empty_lines_as_rows() const { return width == 1 && targets[0].missing; }
  bool is_comment(const Cells& cells) const {
    return width > 1 && cells.size() == 1 && cells[0].starts_with('#');
  }

  std::string_view text;
  char separator;
  std::size_t width;
  std::vector<Target> targets{};
};

/// Some whole rows, which one thread reads.
struct Part {
  void read(const Body& body);

  std::string_view text;
  /// Row after row, with a slot for each target that any dtype fits in.
  std::vector<std::int64_t> slots{};
  std::int64_t first_row = 0;
  CsvNumbers numbers{};
  /// The first bad row, if any, and what follows its line number in the message.
  const char* bad_row = nullptr;
  std::string error{};
};

std::size_t used_width(const Cells& cells) {
  return cells.rend() - std::find_if(cells.rbegin(), cells.rend(), [](auto cell) { return !cell.empty(); });
}

void Part::read(const Body& body) {
  CsvRecords records(text, body.separator);
  const Cells& cells = records.cells();
  const Target* current = nullptr;
  try {
    for (; records.next(); current = nullptr) {
      if (body.has_empty_lines_as_rows())
        slots.insert(slots.end(), records.empty_lines_before(), *body.targets[0].missing);
      if (!records.well_quoted()) fail("a quote is left open, or is closed inside a cell");
      if (body.is_comment(cells)) continue;
      if (cells.size() < body.width || (cells.size() > body.width && used_width(cells) > body.width)) {
        fail("the row has {} cell{}, expected {}", cells.size(), cells.size() == 1 ? "" : "s", body.width);
      }
      for (const Target& target : body.targets) {
        current = &target;
        if (target.missing && is_missing(cells[target.cell])) {
          slots.push_back(*target.missing);
          continue;
        }
        with_type(target.dtype, [&](auto number) {
          numbers.read(cells[target.cell], number);
          std::memcpy(&slots.emplace_back(), &number, sizeof number);
        });
      }
    }
  } catch (const Error& cause) {
    bad_row = records.from_here().data();
    error = fmt::format("{}: {}", current != nullptr ? current->place() : "", cause.what());
  }
}

std::vector<Part> read_parts(const Body& body) {
  const std::size_t bytes = body.has_empty_lines_as_rows() ? body.text.size() : part_bytes;
  std::vector<Part> parts;
  for (std::string_view rest = body.text; !rest.empty(); rest.remove_prefix(parts.back().text.size())) {
    parts.push_back({rest.substr(0, rest.find('\n', bytes))});
  }
  tbb::parallel_for(std::size_t{0}, parts.size(), [&](std::size_t i) { parts[i].read(body); });
  if (std::none_of(parts.begin(), parts.end(), [](const Part& part) { return part.bad_row; })) return parts;
  // A cut may have fallen on a line break inside quotes, so only an uncut reading can tell what is wrong.
  parts.assign(1, {body.text});
  parts[0].read(body);
  return parts;
}

/// The place of a cell that was read.
std::string column_of(std::string_view cell, const Body& body) {
  CsvRecords records(body.text, body.separator);
  while (records.next() && records.rest().data() <= cell.data()) continue;
  const auto holds_it = [&](const Target& target) {
    return records.cells()[target.cell].data() == cell.data();
  };
  return std::ranges::find_if(body.targets, holds_it)->place();
}

/// The cells of the targets, read but not yet laid out.
class Table {
 public:
  Table(std::string_view file, const Body& body) : parts_(read_parts(body)), width_(body.targets.size()) {
    CsvNumbers numbers;
    for (Part& part : parts_) {
      if (part.bad_row != nullptr) fail("line {}{}", line_number(file, part.bad_row), part.error);
      numbers.merge(part.numbers);
      part.first_row = rows_;
      rows_ += static_cast<std::int64_t>(part.slots.size() / width_);
    }
    if (const CsvNumbers::Doubt doubt = numbers.doubt(body.separator); !doubt.cell.empty()) {
      fail("line {}{}: {} {}", line_number(file, doubt.cell.data()), column_of(doubt.cell, body),
           excerpt(doubt.cell), doubt.reason);
    }
  }

  /// `count` targets from `first` on, side by side in a matrix.
  Tensor columns(std::size_t first, std::int64_t count, DType dtype) const {
    Tensor matrix = tensor_to_fill(dtype, {rows_, count});
    with_type(dtype, [&]<class T>(T) {
      tbb::parallel_for(std::size_t{0}, parts_.size(), [&](std::size_t i) {
        const Part& part = parts_[i];
        T* out = matrix.data<T>() + part.first_row * count;
        for (std::size_t row = first; row < part.slots.size(); row += width_) {
          for (std::int64_t j = 0; j < count; ++j) std::memcpy(out++, &part.slots[row + j], sizeof(T));
        }
      });
    });
    return matrix;
  }

 private:
  std::vector<Part> parts_;
  std::size_t width_;
  std::int64_t rows_ = 0;
};

/// The text of one share of the rows. It passes over the others without reading their numbers.
std::string_view share_of_rows(const Body& body, const Share& share) {
  const auto skip = [&](std::string_view text, std::int64_t most) {
    CsvRecords records(text, body.separator);
    std::int64_t count = 0;
    while (count < most && records.next()) count += body.is_comment(records.cells()) ? 0 : 1;
    return std::pair(count, records.rest());
  };
  const RowRange own = share.of(skip(body.text, std::numeric_limits<std::int64_t>::max()).first);
  const std::string_view from_first = skip(body.text, own.first).second;
  return {from_first.data(), skip(from_first, own.count).second.data()};
}

/// One matrix for each run of `width` targets. They must all have one share.
std::vector<Tensor> read_targets(std::string_view file, Body body, std::size_t width) {
  Share share = body.targets[0].share;
  if (share.ranks > 1 && !body.has_empty_lines_as_rows())
    body.text = share_of_rows(body, std::exchange(share, {}));
  const Table table(file, body);
  std::vector<Tensor> matrices;
  for (std::size_t first = 0; first < body.targets.size(); first += width)
    matrices.push_back(
        share.of(table.columns(first, static_cast<std::int64_t>(width), body.targets[first].dtype)));
  return matrices;
}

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

std::vector<Target> targets_named(const Cells& cells, const std::vector<Column>& wanted) {
  std::vector<Target> targets;
  for (const Column& column : wanted) {
    std::vector<std::size_t> found = cells_naming(cells, column.name, false);
    const auto has_other_case = [&](const Column& other) {
      return &other != &column && lower_case(other.name) == lower_case(column.name);
    };
    if (found.empty() && std::none_of(wanted.begin(), wanted.end(), has_other_case)) {
      found = cells_naming(cells, column.name, true);
    }
    if (found.size() > 1)
      fail("columns {} and {} are both named '{}'", found[0] + 1, found[1] + 1, column.name);
    if (!found.empty()) targets.emplace_back(found[0], column);
  }
  return targets;
}

/// The header is the first line that names the most of the wanted columns, under any separator.
std::optional<Body> body_under_header(std::string_view text, const std::vector<Column>& wanted) {
  std::optional<Body> best;
  const char* best_line = nullptr;
  for (const char separator : separators) {
    CsvRecords records(text, separator);
    for (std::size_t line = 0; line < most_title_lines && records.next(); ++line) {
      std::vector<Target> targets = targets_named(records.cells(), wanted);
      const std::size_t most = best ? best->targets.size() : 0;
      const char* start = records.from_here().data();
      if (targets.size() < most || (targets.size() == most && (!best || start >= best_line))) continue;
      best = {records.rest(), separator, used_width(records.cells()), std::move(targets)};
      best_line = start;
    }
  }
  return best;
}

/// The body starts at the first line with a value, and its separator is the first that splits that line.
Body body_under_headings(std::string_view text, bool may_end_empty) {
  std::optional<Body> best;
  bool has_row_labels = false;
  for (const char separator : separators) {
    CsvRecords records(text, separator);
    bool corner_is_empty = false;
    for (std::size_t line = 0; line < most_title_lines && records.next(); ++line) {
      const Cells& cells = records.cells();
      if (!cells[0].starts_with("# ") && std::any_of(cells.begin(), cells.end(), is_value)) {
        const char* start = records.from_here().data();
        const std::size_t width = may_end_empty ? cells.size() : used_width(cells);
        if (best && (start > best->text.data() || (start == best->text.data() && best->width > 1))) break;
        best = {records.from_here(), separator, width};
        has_row_labels = corner_is_empty;
        break;
      }
      corner_is_empty = cells[0].empty() && cells.size() > 1;
    }
  }
  if (!best) fail("there are no numbers");
  if (has_row_labels)
    fail("the first column has no heading, so it may hold row labels; name it or remove it");
  return *best;
}

}  // namespace

Feeds parse_csv_columns(std::string_view text, const std::vector<Column>& wanted) {
  const Utf8Text utf8(text);
  text = utf8.view();
  const std::optional<Body> body = body_under_header(text, wanted);
  if (!body) return {};
  Feeds columns;
  for (const bool is_shared : {false, true}) {
    Body some = *body;
    std::erase_if(some.targets, [&](const Target& target) { return (target.share.ranks > 1) != is_shared; });
    if (some.targets.empty()) continue;
    const std::vector<Tensor> read = read_targets(text, some, 1);
    for (std::size_t i = 0; i < read.size(); ++i)
      columns.emplace_back(some.targets[i].name, read[i].reshaped({read[i].size()}));
  }
  return columns;
}

Tensor parse_csv_matrix(std::string_view text, const Column& each) {
  const Utf8Text utf8(text);
  text = utf8.view();
  Body body = body_under_headings(text, each.missing.has_value());
  for (std::size_t cell = 0; cell < body.width; ++cell) body.targets.emplace_back(cell, each);
  return read_targets(text, body, body.width)[0];
}

}  // namespace variate::io
