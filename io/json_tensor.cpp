#include "variate/io/json_tensor.h"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "variate/core/fail.h"
#include "variate/core/memory_limit.h"
#include "variate/io/csv_numbers.h"

namespace variate::io {
namespace {

/// Visits the elements of nested lists in order, and checks that the lists are as `shape` says.
template <class Visit>
void each_element(const Json& json, const Shape& shape, Shape& index, int axis, const Visit& visit) {
  const auto* list = json.as<Json::List>();
  const auto place = [&] { return axis == 0 ? "" : "element " + to_string(index.head(axis)); };
  if (axis == shape.rank()) {
    if (list != nullptr) fail("the array is ragged: {} is a list, expected a number", place());
    if (!visit(json)) at_place(place(), [&] { json.fail_expecting("a number"); });
    return;
  }
  if (list == nullptr || std::ssize(*list) != shape[axis]) {
    fail("the array is ragged: {} is not a list of {}, as the first is", place(), shape[axis]);
  }
  for (index[axis] = 0; index[axis] < shape[axis]; ++index[axis]) {
    each_element((*list)[index[axis]], shape, index, axis + 1, visit);
  }
}

/// A number between quotes, or `missing` for null. Anything else stays as it is.
Json::Value plain_number(const Json& json, std::optional<double> missing) {
  if (json.is_null() && missing) {
    const bool is_whole = *missing == std::floor(*missing) && std::abs(*missing) < 0x1p53;
    return is_whole ? Json::Value(static_cast<std::int64_t>(*missing)) : *missing;
  }
  const auto* text = json.as<std::string>();
  if (text == nullptr) return json.value;
  if (std::int64_t whole = 0; parse_whole_text(*text, whole)) return whole;
  if (double real = 0; parse_whole_text(*text, real)) return real;
  return json.value;
}

template <class T>
T number_as(const Json::Value& number) {
  if (const auto* flag = std::get_if<bool>(&number)) return *flag;
  const auto* whole = std::get_if<std::int64_t>(&number);
  return whole != nullptr ? static_cast<T>(*whole) : static_cast<T>(std::get<double>(number));
}

template <class T>
void append_number(std::string& out, T number) {
  if constexpr (std::is_same_v<T, bool>) {
    out += number ? "true" : "false";
  } else if (!std::isfinite(number)) {
    out += std::isnan(number) ? "\"nan\"" : number > 0 ? "\"inf\"" : "\"-inf\"";
  } else {
    std::array<char, 32> buffer{};
    const std::string_view digits(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), number).ptr);
    out += digits;
    if (std::is_floating_point_v<T> && digits.find_first_of(".e") == std::string_view::npos) out += ".0";
  }
}

template <class T>
void append_nested(std::string& out, const T*& next, const Shape& shape, int axis) {
  if (axis == shape.rank()) return append_number(out, *next++);
  out += '[';
  for (std::int64_t i = 0; i < shape[axis]; ++i) {
    if (i > 0) out += ", ";
    append_nested(out, next, shape, axis + 1);
  }
  out += ']';
}

}  // namespace

std::optional<double> named_number(std::string_view text) {
  using Limits = std::numeric_limits<double>;
  if (text == "inf") return Limits::infinity();
  if (text == "-inf") return -Limits::infinity();
  return text == "nan" ? std::optional(Limits::quiet_NaN()) : std::nullopt;
}

Tensor tensor_from_json(const Json& json, std::optional<double> missing) {
  Shape shape;
  for (const auto* list = json.as<Json::List>(); list != nullptr;) {
    shape.push_back(std::ssize(*list));
    list = list->empty() ? nullptr : list->front().as<Json::List>();
  }
  Shape index = shape;
  bool has_flag = false, has_whole = false, has_real = false;
  each_element(json, shape, index, 0, [&](const Json& element) {
    const Json::Value number = plain_number(element, missing);
    if (std::holds_alternative<bool>(number)) return has_flag = true;
    if (std::holds_alternative<std::int64_t>(number)) return has_whole = true;
    return has_real = std::holds_alternative<double>(number);
  });

  Tensor tensor(has_real ? DType::float64 : has_flag && !has_whole ? DType::boolean : DType::int64, shape);
  with_type(tensor.dtype(), [&]<class T>(T) {
    T* next = tensor.data<T>();
    each_element(json, shape, index, 0, [&](const Json& element) {
      *next++ = number_as<T>(plain_number(element, missing));
      return true;
    });
  });
  return tensor;
}

Shape shape_from_json(const Json& json) {
  Shape shape;
  for (const Json& dim : json.list()) shape.push_back(dim.integer());
  return shape;
}

void expect_room_for_text(double numbers) {
  constexpr double bytes_each = 40;  // of float64, in a string that has just grown
  expect_memory(numbers * bytes_each, "the numbers as text");
}

std::string tensor_to_json(const Tensor& tensor) {
  double items = 1;
  for (const std::int64_t dim : tensor.shape()) items *= static_cast<double>(std::max<std::int64_t>(dim, 1));
  expect_room_for_text(items);
  std::string out;
  with_type(tensor.dtype(), [&]<class T>(T) {
    const T* next = tensor.values<T>().data();
    append_nested(out, next, tensor.shape(), 0);
  });
  return out;
}

std::string tensors_to_json(const Feeds& tensors) {
  std::string text = "{";
  for (const Feed& tensor : tensors) {
    text += fmt::format("{}\n  {}: ", &tensor == tensors.data() ? "" : ",", json_string(tensor.name));
    text += tensor_to_json(tensor.value);
  }
  return std::move(text) + "\n}\n";
}

}  // namespace variate::io
