#include "variate/io/csv_writer.h"

#include <csv.h>

#include <array>
#include <charconv>
#include <cmath>

#include "variate/core/fail.h"
#include "variate/core/names.h"
#include "variate/io/json_tensor.h"

namespace variate::io {
namespace {

Shape row_shape(const Tensor& tensor) { return tensor.shape().empty() ? Shape{} : tensor.shape().from(1); }

std::int64_t row_count(const Feeds& tensors) {
  const Feed* first = nullptr;
  for (const Feed& each : tensors) {
    if (each.value.shape().empty()) continue;
    if (first == nullptr) first = &each;
    if (each.value.shape()[0] == first->value.shape()[0]) continue;
    fail("{} has {} rows and {} has {}, so they cannot share a table", excerpt(first->name),
         first->value.shape()[0], excerpt(each.name), each.value.shape()[0]);
  }
  return first != nullptr ? first->value.shape()[0] : 1;
}

std::string in_quotes(std::string_view text) {
  std::string cell(2 * text.size() + 2, '\0');
  cell.resize(csv_write(cell.data(), cell.size(), text.data(), text.size()));
  return cell;
}

void append_headings(std::string& out, const Feed& tensor) {
  const Shape shape = row_shape(tensor.value);
  for (std::int64_t i = 0; i < shape.size(); ++i) {
    const std::string text = csv_heading(tensor.name + (shape.empty() ? "" : to_string(unravel(i, shape))));
    const bool needs_quotes = text.find_first_of("\",;|# \t\r\n") != std::string::npos;
    out += needs_quotes ? in_quotes(text) : text;
    out += ',';
  }
}

/// The fewest digits that read back the same.
template <class T>
void append_cell(std::string& out, T number) {
  if constexpr (std::is_same_v<T, bool>) {
    out += number ? "true" : "false";
  } else if (std::isnan(number)) {
    out += "nan";
  } else {
    std::array<char, 32> buffer{};
    out.append(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), number).ptr);
  }
  out += ',';
}

}  // namespace

std::string csv_heading(std::string_view name) {
  const auto is_plain = [](unsigned char c) { return std::isalpha(c) != 0 || c == '_' || c >= 0x80; };
  const std::string word = lower_case(name);
  std::string text = word == "true" || word == "false" ? "'" : "";
  // A spreadsheet that expects another separator starts a cell after it.
  bool starts_cell = true;
  for (const char c : name) {
    if (starts_cell && !is_plain(c)) text += '\'';
    text += c;
    starts_cell = c == ';' || c == '\t' || c == '\r' || c == '\n';
  }
  return text;
}

std::string csv_table(const Feeds& tensors) {
  const std::int64_t rows = row_count(tensors);
  std::vector<std::int64_t> widths;
  double cells = 0;
  for (const Feed& tensor : tensors)
    cells += static_cast<double>(widths.emplace_back(row_shape(tensor.value).size())) *
             static_cast<double>(rows + 1);
  if (cells == 0) fail("a table needs at least one column");
  expect_room_for_text(cells);

  std::string out;
  if (!tensors[0].name.empty()) {
    for (const Feed& tensor : tensors) append_headings(out, tensor);
    out.back() = '\n';
  }
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      const Tensor& tensor = tensors[i].value;
      with_type(tensor.dtype(), [&]<class T>(T) {
        for (const T x : tensor.values<T>().subspan(tensor.shape().empty() ? 0 : row * widths[i], widths[i]))
          append_cell(out, x);
      });
    }
    out.back() = '\n';
  }
  return out;
}

}  // namespace variate::io
