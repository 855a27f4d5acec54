#pragma once

#include "variate/executor/cpu/kernels.h"
#include "variate/executor/row_split.h"
#include "variate/executor/sizes.h"
#include "variate/ops/kinds.h"

namespace variate::cpu {

/// A layout with as few axes as it can have, and at least two.
struct Walk {
  Walk() = default;
  /// Of a node of kind `read` or `accumulate`.
  Walk(const Node& node, const Sizes& sizes)
      : Walk(sizes(visited_shape(node)), static_cast<const StridedOp&>(node.op).layout(
                                             sizes(node.args), sizes(node.type.shape), node.attrs)) {}
  Walk(const Shape& visited, const Layout& given) : layout(given) {
    layout.strides = {};
    for (int axis = 0; axis < visited.rank(); ++axis) {
      if (visited[axis] == 1) continue;
      const int last = dims.rank() - 1;
      if (last >= 0 && layout.strides[last] == given.strides[axis] * visited[axis]) {
        dims[last] *= visited[axis];
        layout.strides[last] = given.strides[axis];
      } else {
        dims.push_back(visited[axis]);
        layout.strides.push_back(given.strides[axis]);
      }
    }
    const int missing = std::max(0, 2 - dims.rank());
    dims = Shape::filled(missing, 1) + dims;
    layout.strides = Shape::filled(missing, 0) + layout.strides;
    strides = {layout.strides[dims.rank() - 2], layout.strides.back(), layout.index_stride,
               layout.index_limit};
  }

  /// A rectangle of consecutive elements, and the partner of its first.
  struct Tile {
    std::int64_t size() const { return rows * columns; }
    std::int64_t partner, rows, columns;
  };

  /// The largest that starts at element `at` and stops by `end`, which is greater.
  [[gnu::always_inline]] Tile tile_at(std::int64_t at, std::int64_t end) const {
    const int inner = dims.rank() - 1;
    const std::int64_t width = dims[inner], height = dims[inner - 1];
    const std::int64_t line = at < width ? 0 : at / width, column = at - line * width;
    std::int64_t row = line, partner = layout.offset + column * layout.strides[inner];
    if (inner > 1) {
      row = line % height;
      std::int64_t outer = line / height;
      for (int axis = inner - 2; axis > 0; outer /= dims[axis--])
        partner += outer % dims[axis] * layout.strides[axis];
      partner += outer * layout.strides[0];
    }
    const bool is_ragged = column > 0 || end - at <= width;
    return {partner + row * layout.strides[inner - 1],
            is_ragged ? 1 : std::min(height - row, (end - at) / width), std::min(width - column, end - at)};
  }

  Shape dims;
  Layout layout;
  /// Within a rectangle.
  Strides strides{};
};

}  // namespace variate::cpu
