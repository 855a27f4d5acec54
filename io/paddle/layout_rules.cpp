// The ops that make tensors, move their elements, or pass lists of them.
#include <limits>

#include "variate/core/fail.h"
#include "variate/io/paddle/rules.h"
#include "variate/ops/broadcasting.h"
#include "variate/ops/joining.h"
#include "variate/ops/logic.h"
#include "variate/ops/promotion.h"
#include "variate/ops/reductions.h"
#include "variate/ops/shapes.h"
#include "variate/ops/triangular.h"
#include "variate/ops/views.h"

namespace variate::paddle {
namespace {

constexpr std::int64_t far = std::numeric_limits<std::int64_t>::max() / 2;

/// A static shape is taken as numbers, so that a constant stays one and can serve as a setting.
Expr widened(const Expr& x, const Expr& like) {
  const Shape shape = broadcast(x.shape(), like.shape());
  const bool is_static = x.shape().is_static() && like.shape().is_static();
  return is_static ? broadcast_to(x, shape) : broadcast_like(x, like);
}

Expr filled(const Call& c, const Expr& value, const Expr& like) {
  return widened(cast(reshape(value, {}), c.attrs.dtype("dtype")), like);
}

Tensor listed_constant(const Call& c, const char* attr) {
  for (const auto& [name, value] : c.attrs) {
    if (const auto* numbers = std::get_if<Tensor>(&value); numbers != nullptr && name == attr)
      return numbers->to(c.attrs.dtype("dtype"));
  }
  const Shape integers = c.attrs.integers(attr);
  return Tensor(std::vector(integers.begin(), integers.end())).to(c.attrs.dtype("dtype"));
}

Expr assign_value(const Call& c) { return listed_constant(c, "values").reshaped(c.attrs.integers("shape")); }

Expr size_of_axes(const Expr& x, const Axes& axes, std::int64_t known) {
  return known == dynamic ? cast(size(x, axes), DType::int64) : Expr(Tensor(known));
}

Expr shape64(const Call& c) {
  Exprs sizes;
  for (int axis = 0; axis < c[0].rank(); ++axis)
    sizes.push_back(size_of_axes(c[0], axis, c[0].shape()[axis]));
  return sizes.empty() ? Expr(std::vector<std::int64_t>()) : stack(sizes);
}

Expr reshaped(const Call& c) {
  const Sizes sizes(c.operands[1]);
  if (!sizes.sources.empty() && sizes.fixed.is_static() && !sizes.fixed.contains(0))
    return reshape_like(c[0], sizes.like());
  Shape shape = sizes.fixed;
  for (const auto& [position, source] : sizes.sources) {
    if (source.tensor.node() != c[0].node() || source.axis != position)
      fail("a -1 or a 0 stands beside the dynamic size of another tensor");
    shape[position] = 0;
  }
  return reshape(c[0], shape);
}

Expr flatten(const Call& c) {
  const Expr& x = c[0];
  if (x.rank() == 0) return unsqueeze(x, 0);
  const int start = axis_index(c.attrs.integer("start_axis"), x.rank());
  const int stop = axis_index(c.attrs.integer("stop_axis"), x.rank());
  return start == stop ? x : reshape(x, Shape::filled(start, 0) + Shape{dynamic} + x.shape().from(stop + 1));
}

/// Paddle passes over a listed axis whose size is not 1, so with a dynamic one the feed would set the rank.
Expr squeezed(const Call& c) {
  const Shape listed = c.integers(1);
  Shape units;
  if (c[0].rank() == 0) return c[0];
  for (const std::int64_t axis : (listed.empty() ? Axes() : Axes(listed)).resolve(c[0].rank())) {
    if (fixed_length(c[0], axis) == 1) units.push_back(axis);
  }
  return squeeze(c[0], units);
}

/// Paddle inserts the axes one after another.
Expr unsqueezed(const Call& c) {
  Expr x = c[0];
  for (const std::int64_t axis : c.integers(1)) x = unsqueeze(x, axis);
  return x;
}

Exprs broadcast_tensors(const Call& c) {
  Exprs all = c.operands[0];
  Expr like = false;
  for (const Expr& x : all) like = widened(like, x);
  for (Expr& x : all) x = widened(x, like);
  return all;
}

/// Into as many parts as the file declares, of these lengths or else of equal ones. A -1 takes what is left.
Exprs split(const Call& c, std::int64_t axis, const Shape& lengths = {}) {
  const std::int64_t total = fixed_length(c[0], axis), count = std::ssize(c.op.results.at(0).types);
  std::int64_t left = total, start = 0;
  for (const std::int64_t length : lengths) left -= std::clamp<std::int64_t>(length, 0, total);
  Exprs parts;
  for (int i = 0; i < count; ++i) {
    const std::int64_t length = i >= lengths.rank() ? total / count : lengths[i] < 0 ? left : lengths[i];
    parts.push_back(slice(c[0], {axis}, {start}, {start + length}));
    start += length;
  }
  if (start != total) fail("its parts hold {} of {} positions", start, total);
  return parts;
}

Exprs unstack(const Call& c) {
  Exprs parts = split(c, c.attrs.integer("axis"));
  for (Expr& part : parts) part = squeeze(part, c.attrs.integer("axis"));
  return parts;
}

/// Where the indices have an axis of size 1, Paddle reads the first position and Variate would read them all.
Expr take_along(const Call& c) {
  Expr x = c[0];
  const int along = axis_index(c.attrs.integer("axis"), x.rank());
  for (int axis = 0; axis < std::min(x.rank(), c[1].rank()); ++axis) {
    if (axis != along && c[1].shape()[axis] == 1 && x.shape()[axis] != 1) x = slice(x, {axis}, {0}, {1});
  }
  return take_along_axis(x, c[1], along);
}

Expr flip(const Call& c) {
  const Shape axes = c.attrs.integers("axis"), back = Shape::filled(axes.rank(), -1);
  return slice(c[0], axes, back, Shape::filled(axes.rank(), -far), back);
}

Expr pad(const Call& c) {
  const Shape widths = c.attrs.integers("paddings");
  Expr x = c[0];
  if (widths.rank() != 2 * x.rank()) fail("paddings {} do not fit {}", widths, x.shape());
  for (int axis = 0; axis < x.rank(); ++axis) {
    const auto margin = [&](std::int64_t width) {
      const Shape shape = Shape{width} + Shape::filled(x.rank() - axis - 1, 1);
      return broadcast_like(full(shape, reshape(c[1], {}), x.dtype()), sum(x, axis, true));
    };
    if (widths[2 * axis] != 0) x = concat({margin(widths[2 * axis]), x}, axis);
    if (widths[2 * axis + 1] != 0) x = concat({x, margin(widths[2 * axis + 1])}, axis);
  }
  return x;
}

Expr eye(const Call& c) {
  const Expr rows = arange(0, c.number(0)), columns = arange(0, c.number(1));
  return cast(unsqueeze(rows, -1) == columns, c.attrs.dtype("dtype"));
}

Expr diag_embed(const Call& c) {
  c.expect("offset", std::int64_t{0});
  c.expect("dim1", std::int64_t{-2});
  c.expect("dim2", std::int64_t{-1});
  const Expr positions = iota(c[0], -1);
  return where(unsqueeze(positions, -1) == positions, unsqueeze(c[0], -1), 0);
}

/// `x[mask] = number` is these two ops.
Expr index_put(const Call& c) {
  c.expect("accumulate", false);
  if (c[1].dtype() != DType::boolean || c[1].shape() != c[0].shape() || c[2].shape().size() != 1)
    fail("only one number under a mask of the whole tensor is supported");
  return where(c[1], reshape(c[2], {}), c[0]);
}

Expr set_whole(const Call& c) {
  for (const char* attr : {"axes", "decrease_axes", "none_axes"}) c.expect(attr, Shape());
  return widened(c[1], c[0]);
}

void add_constants(Rules& rules) {
  rules.add({"full", "", "shape value dtype"}, [](const Call& c) {
    return full(c.attrs.integers("shape"), c.attrs.number("value"), c.attrs.dtype("dtype"));
  });
  rules.add({"full_int_array", "", "value dtype"},
            [](const Call& c) { return Expr(listed_constant(c, "value")); });
  rules.add({"assign_value", "output?", "shape dtype values"}, assign_value);
  rules.add({"full_like", "x value", "dtype"}, [](const Call& c) { return filled(c, c[1], c[0]); });
  rules.add({"full_with_tensor", "value shape", "dtype"},
            [](const Call& c) { return filled(c, c[0], Sizes(c.operands[1]).like()); });
  rules.add({"full_batch_size_like", "x", "shape dtype value input_dim_idx output_dim_idx"},
            [](const Call& c) { return filled(c, c.attrs.number("value"), batch_size_like(c)); });
  rules.add({"arange", "start end step", "dtype"}, [](const Call& c) {
    const DType dtype = c.attrs.dtype("dtype");
    return c.is_constant(1) ? arange(c.number(0), c.number(1), c.number(2), dtype)
                            : c.ranges.add(c.number(0), c[1], c.number(2), dtype);
  });
  rules.add({"eye", "rows columns", "dtype"}, eye);
  rules.add({"shape64", "x"}, shape64);
  rules.add({"numel", "x"}, [](const Call& c) { return size_of_axes(c[0], {}, c[0].shape().size()); });
}

void add_lists(Rules& rules) {
  rules.add({"builtin.combine", "x..."}, [](const Call& c) { return c.tensors(); });
  rules.add({"builtin.split", "x"}, [](const Call& c) { return c.operands[0]; });
  rules.add({"broadcast_tensors", "x"}, broadcast_tensors);
  rules.add({"concat", "x axis"}, [](const Call& c) {
    return concat(c.operands[0], axis_index(c.integer(1), c.operands[0][0].rank()));
  });
  rules.add({"stack", "x", "axis"}, [](const Call& c) {
    return stack(c.operands[0], axis_index(c.attrs.integer("axis"), c.operands[0][0].rank() + 1));
  });
  rules.add({"split", "x sections axis"},
            [](const Call& c) { return split(c, c.integer(2), c.integers(1)); });
  rules.add({"split_with_num", "x axis", "num"}, [](const Call& c) { return split(c, c.integer(1)); });
  rules.add({"unstack", "x", "axis num"}, unstack);
}

}  // namespace

Expr batch_size_like(const Call& c) {
  const Shape shape = c.attrs.integers("shape");
  const int axis = axis_index(c.attrs.integer("input_dim_idx"), c[0].rank());
  return Sizes(shape, axis_index(c.attrs.integer("output_dim_idx"), shape.rank()), {c[0], axis}).like();
}

void add_layout_rules(Rules& rules) {
  add_constants(rules);
  add_lists(rules);
  rules.add({"assign", "x"}, [](const Call& c) { return c[0]; });
  rules.add({"reshape", "x shape"}, reshaped);
  rules.add({"flatten", "x", "start_axis stop_axis"}, flatten);
  rules.add({"squeeze", "x axis"}, squeezed);
  rules.add({"unsqueeze", "x axis"}, unsqueezed);
  rules.add({"expand", "x shape"}, [](const Call& c) {
    const Sizes sizes(c.operands[1]);
    return sizes.sources.empty() ? broadcast_to(c[0], sizes.fixed) : broadcast_like(c[0], sizes.like());
  });
  rules.add({"slice", "x starts ends", "axes infer_flags decrease_axis"}, [](const Call& c) {
    const Expr part = slice(c[0], c.attrs.integers("axes"), c.integers(1), c.integers(2));
    return squeeze(part, c.attrs.integers("decrease_axis"));
  });
  rules.add({"strided_slice", "x starts ends strides", "axes"}, [](const Call& c) {
    const Shape strides = c.integers(3);
    if (std::any_of(strides.begin(), strides.end(), [](std::int64_t stride) { return stride < 0; }))
      fail("a negative stride is not supported");
    return slice(c[0], c.attrs.integers("axes"), c.integers(1), c.integers(2), strides);
  });
  rules.add({"gather", "x index axis"},
            [](const Call& c) { return gather(c[0], c[1], axis_index(c.integer(2), c[0].rank())); });
  rules.add({"take_along_axis", "arr indices", "axis"}, take_along);
  rules.add({"flip", "x", "axis"}, flip);
  rules.add({"pad", "x value", "paddings"}, pad);
  rules.add({"diag_embed", "x", "offset dim1 dim2"}, diag_embed);
  rules.add({"index_put", "x indices value", "accumulate"}, index_put);
  rules.add({"set_value_with_tensor", "x values starts ends steps", "axes decrease_axes none_axes"},
            set_whole);
}

}  // namespace variate::paddle
