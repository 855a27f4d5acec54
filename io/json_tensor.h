#pragma once
// Tensors as nested JSON lists. The strings "inf", "-inf" and "nan" are numbers.

#include <optional>

#include "variate/core/tensor.h"
#include "variate/executor/feed.h"
#include "variate/io/json.h"

namespace variate::io {

/// The number that one of the three strings stands for.
std::optional<double> named_number(std::string_view text);

/// Booleans give bool, whole numbers int64, and any other numbers float64. A number may be quoted, and
/// null stands for `missing`.
Tensor tensor_from_json(const Json& json, std::optional<double> missing = {});

Shape shape_from_json(const Json& json);

/// With the fewest digits that read back the same. A float always has a point or an exponent.
std::string tensor_to_json(const Tensor& tensor);

/// An object with a line for each.
std::string tensors_to_json(const Feeds& tensors);

/// Throws if this many numbers would not fit in memory once written out.
void expect_room_for_text(double numbers);

}  // namespace variate::io
