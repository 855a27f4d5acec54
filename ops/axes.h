#pragma once

#include <concepts>
#include <optional>

#include "variate/core/attrs.h"

namespace variate {

/// One axis, a list of them, or by default all. A negative axis counts from the end.
class Axes {
 public:
  Axes() = default;
  template <std::integral T>
  Axes(T axis) : listed_(Shape{static_cast<std::int64_t>(axis)}) {}
  Axes(std::initializer_list<std::int64_t> axes) : listed_(Shape(axes)) {}
  Axes(const Shape& axes) : listed_(axes) {}
  /// From the attr "axis", if there is one.
  static Axes of(const Attrs& attrs, const Axes& otherwise = {});
  /// The last `count` axes.
  static Axes last(int count);

  /// The axes counted from the front, in the order given. Throws if one is out of range or repeated.
  Shape resolve(int rank) const;
  /// `attrs`, with the attr "axis" unless all axes are meant.
  Attrs added_to(Attrs attrs = {}) const;

 private:
  std::optional<Shape> listed_;
};

}  // namespace variate
