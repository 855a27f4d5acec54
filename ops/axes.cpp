#include "variate/ops/axes.h"

#include "variate/core/fail.h"

namespace variate {

Axes Axes::of(const Attrs& attrs, const Axes& otherwise) {
  return attrs.has("axis") ? Axes(attrs.integers("axis")) : otherwise;
}

Axes Axes::last(int count) {
  Shape axes;
  for (int axis = -count; axis < 0; ++axis) axes.push_back(axis);
  return axes;
}

Shape Axes::resolve(int rank) const {
  Shape axes;
  if (!listed_) {
    for (int axis = 0; axis < rank; ++axis) axes.push_back(axis);
    return axes;
  }
  for (const std::int64_t axis : *listed_) {
    const int index = axis_index(axis, rank);
    if (axes.contains(index)) fail("axis {} is listed twice", index);
    axes.push_back(index);
  }
  return axes;
}

Attrs Axes::added_to(Attrs attrs) const {
  if (listed_) attrs.set("axis", *listed_);
  return attrs;
}

}  // namespace variate
