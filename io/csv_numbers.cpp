#include "variate/io/csv_numbers.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "variate/core/fail.h"
#include "variate/core/names.h"
#include "variate/core/tensor.h"

namespace variate::io {
namespace {

constexpr auto none = std::string_view::npos;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::optional<bool> truth_value(std::string_view cell) {
  const std::string word = lower_case(cell);
  if (word == "true" || word == "yes" || word == "t") return true;
  if (word == "false" || word == "no" || word == "f") return false;
  return {};
}

/// With a decimal point, no plus sign and the minus sign of ASCII.
std::string respelt(std::string_view cell) {
  constexpr std::string_view minus_sign = "\xE2\x88\x92";
  std::string plain(cell);
  if (cell.starts_with('+') && !cell.starts_with("+-")) plain.erase(0, 1);
  if (cell.starts_with(minus_sign)) plain.replace(0, minus_sign.size(), "-");
  std::replace(plain.begin(), plain.end(), ',', '.');
  return plain;
}

const char* why_unreadable(std::string_view cell) {
  const std::string plain = respelt(cell);
  double number = 0;
  const std::errc error = std::from_chars(plain.data(), plain.data() + plain.size(), number).ec;
  if (error == std::errc::result_out_of_range) return "does not fit float64";
  const bool is_grouped = error == std::errc() && is_digit(cell.back()) &&
                          cell.find_first_not_of("+-0123456789.,' \u00A0\u202F") == none;
  return is_grouped ? "is not a number; write it with no thousands separator" : "is not a number";
}

/// Whether a number such as 12.345 could be a whole one with its thousands set apart.
bool may_be_grouped(std::string_view cell) {
  const std::string_view digits = cell.substr(cell.find_first_of("0123456789.,"));
  const std::size_t mark = digits.find_first_of(".,");
  return mark >= 1 && mark <= 3 && digits[0] != '0' && digits.size() == mark + 4 &&
         std::all_of(digits.begin() + mark + 1, digits.end(), is_digit);
}

}  // namespace

void CsvNumbers::Mark::note(std::string_view cell) {
  if (first.empty()) first = cell;
  is_decimal = !may_be_grouped(cell);
}

double CsvNumbers::real(std::string_view cell) {
  double number = 0;
  if (!parse_whole_text(cell, number)) {
    if (cell.empty()) fail("the cell is empty, and the input does not say what \"missing\" stands for");
    if (const std::optional<bool> truth = is_digit(cell[0]) ? std::nullopt : truth_value(cell)) return *truth;
    if (!parse_whole_text(respelt(cell), number)) fail("{} {}", excerpt(cell), why_unreadable(cell));
    if (!comma_.is_decimal && cell.find(',') != none) comma_.note(cell);
  }
  if (!point_.is_decimal && cell.find('.') != none) point_.note(cell);
  return number;
}

template <Element T>
void CsvNumbers::read(std::string_view cell, T& out) {
  if constexpr (std::is_floating_point_v<T>) {
    const double number = real(cell);
    out = static_cast<T>(number);
    if (std::isinf(out)) out = Tensor(number).item<T>();
  } else if (std::int64_t whole = 0; parse_whole_text(cell, whole)) {
    out = static_cast<T>(whole);
    if (out != whole) out = Tensor(whole).item<T>();
  } else {
    const double number = real(cell);
    if (std::abs(number) >= 0x1p53) fail("{} does not fit {} exactly", excerpt(cell), dtype_of<T>);
    out = number == 0 || number == 1 ? static_cast<T>(number) : Tensor(number).item<T>();
  }
}

template void CsvNumbers::read(std::string_view, float&);
template void CsvNumbers::read(std::string_view, double&);
template void CsvNumbers::read(std::string_view, std::int32_t&);
template void CsvNumbers::read(std::string_view, std::int64_t&);
template void CsvNumbers::read(std::string_view, bool&);

void CsvNumbers::merge(const CsvNumbers& later) {
  for (const auto mark : {&CsvNumbers::point_, &CsvNumbers::comma_}) {
    if ((this->*mark).first.empty()) (this->*mark).first = (later.*mark).first;
    (this->*mark).is_decimal |= (later.*mark).is_decimal;
  }
}

CsvNumbers::Doubt CsvNumbers::doubt(char separator) const {
  if (!point_.first.empty() && !comma_.first.empty()) {
    return {comma_.is_decimal && !point_.is_decimal ? point_.first : comma_.first,
            "is among numbers with both points and commas; use one decimal mark and no thousands separator"};
  }
  // Semicolons go with decimal commas, and every other separator with decimal points.
  const Mark& unusual = separator == ';' ? point_ : comma_;
  if (unusual.is_decimal) return {};
  return {
      unusual.first,
      "may have a decimal mark or a thousands separator; remove the separator, or add a 0 to the decimals"};
}

bool is_missing(std::string_view cell) {
  if (cell.empty()) return true;
  if (is_digit(cell.back())) return false;
  const std::string word = lower_case(cell);
  return word == "na" || word == "n/a" || word == "#n/a" || word == "null" || word == "none";
}

bool is_value(std::string_view cell) {
  const std::string word = lower_case(cell);
  if (double number = 0; parse_whole_text(word, number) || word == "true" || word == "false") return true;
  return word.find_first_of("+-.0123456789") == 0 || (!cell.empty() && is_missing(cell));
}

}  // namespace variate::io
