#include "variate/distributions/transforms/composite.h"

#include <numeric>

#include "variate/core/fail.h"
#include "variate/distributions/builtins.h"
#include "variate/ops/joining.h"
#include "variate/ops/views.h"

namespace variate {
namespace {

bool are_positive(const Shape& sizes) {
  return std::ranges::all_of(sizes, [](std::int64_t size) { return size > 0; });
}

/// x with its last axes known to have these sizes, of which -1 is any. A dynamic axis is checked once it is
/// fed.
Expr ending_in(const Expr& x, const Shape& sizes) {
  if (!may_match(sizes, x.shape().tail(sizes.rank())))
    fail("the value's shape is {}, expected it to end in {}", x.shape(), sizes);
  return broadcast_to(x, Shape::filled(x.rank() - sizes.rank(), dynamic) + sizes);
}

Expr reshape_event(const Expr& x, const Shape& from, const Shape& to) {
  return reshape(ending_in(x, from), Shape::filled(x.rank() - from.rank(), 0) + to);
}

}  // namespace

void IndependentMap::prepare() const {
  if (rank < 0) fail("reinterpreted_batch_rank is {}, expected 0 or more", rank);
}

void ReshapeMap::prepare() const {
  if (!are_positive(in_event_shape) || !are_positive(out_event_shape) ||
      in_event_shape.size() != out_event_shape.size())
    fail("the event shapes are {} and {}, expected positive sizes with equal products", in_event_shape,
         out_event_shape);
}

Expr ReshapeMap::forward(const Expr& x) const { return reshape_event(x, in_event_shape, out_event_shape); }
Expr ReshapeMap::inverse(const Expr& y) const { return reshape_event(y, out_event_shape, in_event_shape); }

void Piecewise::cut(const std::vector<Transform>& transforms, int axis, const Shape& lengths,
                    bool drops_axis) {
  if (transforms.empty()) fail("there are no transforms");
  if (!lengths.empty() && (lengths.rank() != std::ssize(transforms) || !are_positive(lengths)))
    fail("lengths is {}, expected {} positive numbers", lengths, transforms.size());
  axis_ = axis;
  drops_axis_ = drops_axis;
  lengths_.assign(transforms.size(), 1);
  std::ranges::copy(lengths, lengths_.begin());

  for (const Transform& part : transforms) {
    if (part.domain().event_rank() != part.codomain().event_rank())
      fail("{} changes the number of axes", part.name());
    event_rank_ = std::max(event_rank_, part.domain().event_rank());
  }
  for (const Transform& part : transforms) {
    const int lacking = event_rank_ - part.domain().event_rank();
    parts_.push_back(lacking == 0 ? part : IndependentTransform(part, lacking));
  }
}

int Piecewise::axis_in(const Expr& x) const {
  const int axis = axis_index(axis_, x.rank()) - x.rank();
  if (drops_axis_ && -axis <= event_rank_)
    fail("axis {} of {} is one that the transforms work on", axis_, x.shape());
  return axis;
}

Exprs Piecewise::each(const Expr& x, const std::function<Expr(const Transform&, const Expr&)>& work) const {
  const int axis = axis_in(x);
  const std::int64_t total = std::accumulate(lengths_.begin(), lengths_.end(), std::int64_t{0});
  if (!may_equal(x.shape()[x.rank() + axis], total))
    fail("the value's shape is {}, expected a size of {} along axis {}", x.shape(), total, axis_);
  const Expr whole = ending_in(x, Shape{total} + Shape::filled(-axis - 1, dynamic));
  Exprs results;
  std::int64_t start = 0;
  for (std::size_t i = 0; i < parts_.size(); start += lengths_[i++]) {
    const Expr piece = slice(whole, {axis}, {start}, {start + lengths_[i]});
    results.push_back(work(parts_[i], drops_axis_ ? squeeze(piece, axis) : piece));
  }
  return results;
}

Expr Piecewise::join(Exprs values, int axis) const {
  Expr others = broadcast_to(false, Shape::filled(-axis, 1));
  for (Expr& value : values) {
    if (drops_axis_ && value.rank() >= -axis) value = unsqueeze(value, axis);
    others = widened(others, value.rank() >= -axis ? sum(value, axis, true) : value);
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = widened(values[i], others);
    if (values[i].shape()[values[i].rank() + axis] == 1)
      values[i] = widened(values[i], per_event(broadcast_to(false, {lengths_[i]}), -axis - 1));
  }
  return concat(values, axis);
}

Expr Piecewise::apply(Function function, const Expr& x) const {
  return join(each(x, std::mem_fn(function)), axis_in(x));
}

Expr Piecewise::log_det(Function function, const Expr& x) const {
  const Exprs terms = each(x, std::mem_fn(function));
  const int axis = axis_in(x) + event_rank_;
  return axis < 0 ? join(terms, axis) : std::accumulate(terms.begin() + 1, terms.end(), terms[0]);
}

Expr Piecewise::increasing() const {
  if (axis_ >= 0) return {};
  Exprs masks;
  for (const Transform& part : parts_) masks.push_back(part.increasing());
  return join(masks, axis_);
}

Support Piecewise::side(Side of) const {
  Support support(Constraint{.name = "pieces", .event_rank = event_rank_});
  const auto is_range = [of](const Transform& part) { return !(part.*of)().joint; };
  if (axis_ < 0 && std::ranges::all_of(parts_, is_range)) {
    Exprs lows, highs;
    for (const Transform& part : parts_) {
      lows.push_back((part.*of)().lowest());
      highs.push_back((part.*of)().highest());
    }
    support.low = join(lows, axis_);
    support.high = join(highs, axis_);
    return support;
  }
  support.joint = [pieces = *this, of](const Expr& x) {
    const auto inside = [&](const Transform& part, const Expr& piece) {
      return widened(per_event((part.*of)().contains(piece), pieces.event_rank_), piece);
    };
    return pieces.join(pieces.each(x, inside), pieces.axis_in(x));
  };
  return support;
}

void register_composite_transforms(DistributionRegistry& registry) {
  registry.add<InvertTransform, IndependentTransform, ReshapeTransform, StackTransform, CatTransform>();
}

}  // namespace variate
