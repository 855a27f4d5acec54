#include "variate/io/json_tensor.h"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "variate/core/fail.h"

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

std::optional<double> real_number(const Json& json) {
  if (const auto* real = json.as<double>()) return *real;
  const auto* text = json.as<std::string>();
  return text != nullptr ? named_number(*text) : std::nullopt;
}

template <class T>
T number_as(const Json& json) {
  if (const auto* flag = json.as<bool>()) return *flag;
  const auto* whole = json.as<std::int64_t>();
  return whole != nullptr ? static_cast<T>(*whole) : static_cast<T>(*real_number(json));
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

Tensor tensor_from_json(const Json& json) {
  Shape shape;
  for (const auto* list = json.as<Json::List>(); list != nullptr;) {
    shape.push_back(std::ssize(*list));
    list = list->empty() ? nullptr : list->front().as<Json::List>();
  }
  Shape index = shape;
  bool has_flag = false, has_whole = false, has_real = false;
  each_element(json, shape, index, 0, [&](const Json& element) {
    if (element.as<bool>() != nullptr) return has_flag = true;
    if (element.as<std::int64_t>() != nullptr) return has_whole = true;
    return has_real = real_number(element).has_value();
  });

  Tensor tensor(has_real ? DType::float64 : has_flag && !has_whole ? DType::boolean : DType::int64, shape);
  with_type(tensor.dtype(), [&]<class T>(T) {
    T* next = tensor.data<T>();
    each_element(json, shape, index, 0, [&](const Json& element) {
      *next++ = number_as<T>(element);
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

std::string tensor_to_json(const Tensor& tensor) {
  std::string out;
  with_type(tensor.dtype(), [&]<class T>(T) {
    const T* next = tensor.values<T>().data();
    append_nested(out, next, tensor.shape(), 0);
  });
  return out;
}

}  // namespace variate::io
