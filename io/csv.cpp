#include "variate/io/csv.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <optional>
#include <utility>

#include "variate/core/fail.h"
#include "variate/io/csv_body.h"
#include "variate/io/csv_numbers.h"
#include "variate/io/csv_records.h"
#include "variate/io/files.h"

namespace variate::io {
namespace {

/// In a table of one column, an empty cell is an empty line.
bool has_empty_lines_as_rows(const CsvBody& body) { return body.width == 1 && body.targets[0].missing; }

/// A # with no space after it may start a label, or a spreadsheet's #N/A.
bool is_comment(const CsvRecords& records, const CsvBody& body) {
  const std::string_view line = records.from_here();
  if (!line.starts_with('#')) return false;
  const std::size_t width = records.cells().size();
  if (width == 1 && body.width > 1) return true;
  if (!line.starts_with("# ")) return false;
  return width != body.width || std::ranges::count(body.targets, 0U, &CsvTarget::cell) > 0;
}

void expect_row(const CsvRecords& records, const CsvBody& body) {
  const std::size_t width = records.cells().size();
  if (width < body.width || (width > body.width && records.used_width() > body.width))
    fail("the row has {} cell{}, expected {}", width, width == 1 ? "" : "s", body.width);
  if (records.from_here().starts_with("# "))
    fail("the line may be a comment or a row; remove it, or put its first cell in quotes");
}

/// Some whole rows, which one thread reads.
struct Part {
  void read(const CsvBody& body);

  std::string_view text;
  /// Row after row, with a slot for each target that any dtype fits in.
  std::vector<std::int64_t> slots{};
  std::int64_t first_row = 0;
  CsvNumbers numbers{};
  /// The first bad row, if any, and what follows its line number in the message.
  const char* bad_row = nullptr;
  std::string error{};
};

void Part::read(const CsvBody& body) {
  CsvRecords records(text, body.separator);
  const Cells& cells = records.cells();
  const CsvTarget* current = nullptr;
  try {
    for (; records.next(); current = nullptr) {
      if (has_empty_lines_as_rows(body))
        slots.insert(slots.end(), records.empty_lines_before(), *body.targets[0].missing);
      if (is_comment(records, body)) continue;
      if (!records.well_quoted()) fail("a quote is left open, or is closed inside a cell");
      expect_row(records, body);
      for (const CsvTarget& target : body.targets) {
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

std::vector<Part> read_parts(const CsvBody& body) {
  constexpr std::size_t part_bytes = 1 << 18;
  const std::size_t bytes = has_empty_lines_as_rows(body) ? body.text.size() : part_bytes;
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

/// The line and column of the first cell that was read and holds this text.
std::string place_of(std::string_view cell, std::string_view file, const CsvBody& body) {
  for (CsvRecords records(body.text, body.separator); records.next();) {
    if (is_comment(records, body)) continue;
    for (const CsvTarget& target : body.targets) {
      if (records.cells()[target.cell] == cell)
        return fmt::format("line {}{}", line_number(file, records.from_here().data()), target.place());
    }
  }
  return "";
}

/// The cells of the targets, read but not yet laid out.
class Table {
 public:
  Table(std::string_view file, const CsvBody& body) : parts_(read_parts(body)), width_(body.targets.size()) {
    CsvNumbers numbers;
    for (Part& part : parts_) {
      if (part.bad_row != nullptr) fail("line {}{}", line_number(file, part.bad_row), part.error);
      numbers.merge(part.numbers);
      part.first_row = rows_;
      rows_ += static_cast<std::int64_t>(part.slots.size() / width_);
    }
    if (const CsvNumbers::Doubt doubt = numbers.doubt(body.separator); !doubt.cell.empty())
      fail("{}: {} {}", place_of(doubt.cell, file, body), excerpt(doubt.cell), doubt.reason);
  }

  /// `count` targets from `first` on, side by side in a matrix.
  Tensor columns(std::size_t first, std::int64_t count, DType dtype) const {
    Tensor matrix(dtype, {rows_, count});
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
std::string_view share_of_rows(const CsvBody& body, const Share& share) {
  const auto skip = [&](std::string_view text, std::int64_t most) {
    CsvRecords records(text, body.separator);
    std::int64_t count = 0;
    while (count < most && records.next()) count += is_comment(records, body) ? 0 : 1;
    return std::pair(count, records.rest());
  };
  const RowRange own = share.of(skip(body.text, std::numeric_limits<std::int64_t>::max()).first);
  const std::string_view from_first = skip(body.text, own.first).second;
  return {from_first.data(), skip(from_first, own.count).second.data()};
}

/// One matrix for each run of `width` targets. They must all have one share.
std::vector<Tensor> read_targets(std::string_view file, CsvBody body, std::size_t width) {
  Share share = body.targets[0].share;
  if (share.ranks > 1 && !has_empty_lines_as_rows(body))
    body.text = share_of_rows(body, std::exchange(share, {}));
  const Table table(file, body);
  std::vector<Tensor> matrices;
  for (std::size_t first = 0; first < body.targets.size(); first += width)
    matrices.push_back(
        share.of(table.columns(first, static_cast<std::int64_t>(width), body.targets[first].dtype)));
  return matrices;
}

}  // namespace

Feeds parse_csv_columns(std::string_view text, const std::vector<Column>& wanted, Names* headings) {
  const Utf8Text utf8(text);
  text = utf8.view();
  const std::optional<CsvBody> body = body_under_header(text, wanted);
  if (headings != nullptr && (!body || body->targets.size() < wanted.size()))
    *headings = possible_headings(text);
  if (!body) return {};
  Feeds columns;
  for (const bool is_shared : {false, true}) {
    CsvBody some = *body;
    std::erase_if(some.targets,
                  [&](const CsvTarget& target) { return (target.share.ranks > 1) != is_shared; });
    if (some.targets.empty()) continue;
    const std::vector<Tensor> read = read_targets(text, some, 1);
    for (std::size_t i = 0; i < read.size(); ++i)
      columns.emplace_back(some.targets[i].name, read[i].reshaped({read[i].size()}));
  }
  return columns;
}

Tensor parse_csv_matrix(std::string_view text, const Column& each) {
  const Utf8Text utf8(text);
  const CsvBody body = body_under_headings(utf8.view(), each);
  return read_targets(utf8.view(), body, body.width)[0];
}

}  // namespace variate::io
