#pragma once
// Transforms that are made of others, or that only rearrange.

#include "variate/distributions/transform.h"

namespace variate {

/// A transform, run backwards.
struct InvertMap {
  Transform transform;
  static constexpr auto name = "InvertTransform";
  static constexpr std::array params{Param{"transform", &InvertMap::transform}};

  Support domain() const { return transform.codomain(); }
  Support codomain() const { return transform.domain(); }
  Expr forward(const Expr& x) const { return transform.inverse(x); }
  Expr inverse(const Expr& y) const { return transform.forward(y); }
  Expr forward_log_det_jacobian(const Expr& x) const { return transform.inverse_log_det_jacobian(x); }
  Expr inverse_log_det_jacobian(const Expr& y) const { return transform.forward_log_det_jacobian(y); }
  Expr increasing() const { return transform.increasing(); }
};
using InvertTransform = TransformOf<InvertMap>;

/// The base, with its log-determinant summed over `rank` more axes.
struct IndependentMap {
  Transform base;
  int rank = 0;
  static constexpr auto name = "IndependentTransform";
  static constexpr std::array params{Param{"base", &IndependentMap::base},
                                     Param{"reinterpreted_batch_rank", &IndependentMap::rank}};

  void prepare() const;
  Support domain() const { return base.domain().widened_by(rank); }
  Support codomain() const { return base.codomain().widened_by(rank); }
  Expr forward(const Expr& x) const { return base.forward(x); }
  Expr inverse(const Expr& y) const { return base.inverse(y); }
  Expr forward_log_det_jacobian(const Expr& x) const {
    return sum_event(base.forward_log_det_jacobian(x), rank);
  }
  Expr inverse_log_det_jacobian(const Expr& y) const {
    return sum_event(base.inverse_log_det_jacobian(y), rank);
  }
  Expr increasing() const { return base.increasing(); }
  Expr linear(const Expr& difference) const { return base.linear(difference); }
};
using IndependentTransform = TransformOf<IndependentMap>;

struct ReshapeMap {
  Shape in_event_shape, out_event_shape;
  static constexpr auto name = "ReshapeTransform";
  static constexpr std::array params{Param{"in_event_shape", &ReshapeMap::in_event_shape},
                                     Param{"out_event_shape", &ReshapeMap::out_event_shape}};

  void prepare() const;
  Support domain() const { return real.of_rank(in_event_shape.rank()); }
  Support codomain() const { return real.of_rank(out_event_shape.rank()); }
  Expr forward(const Expr& x) const;
  Expr inverse(const Expr& y) const;
  static Expr forward_log_det_jacobian(const Expr& /*x*/) { return 0.0; }
  Expr linear(const Expr& difference) const { return forward(difference); }
};
using ReshapeTransform = TransformOf<ReshapeMap>;

/// Cuts a tensor along an axis, gives each piece to a transform of its own, and joins the results.
class Piecewise {
 public:
  Support domain() const { return side(&Transform::domain); }
  Support codomain() const { return side(&Transform::codomain); }
  Expr forward(const Expr& x) const { return apply(&Transform::forward, x); }
  Expr inverse(const Expr& y) const { return apply(&Transform::inverse, y); }
  Expr linear(const Expr& difference) const { return apply(&Transform::linear, difference); }
  Expr forward_log_det_jacobian(const Expr& x) const {
    return log_det(&Transform::forward_log_det_jacobian, x);
  }
  Expr inverse_log_det_jacobian(const Expr& y) const {
    return log_det(&Transform::inverse_log_det_jacobian, y);
  }
  /// Undefined for an axis counted from the front, since no mask then fits values of every rank.
  Expr increasing() const;

 protected:
  /// With `drops_axis` each piece has a length of 1, and its transform does not see that axis.
  void cut(const std::vector<Transform>& transforms, int axis, const Shape& lengths, bool drops_axis);

 private:
  using Function = Expr (Transform::*)(const Expr&) const;
  using Side = const Support& (Transform::*)() const;

  /// The axis of x, counted from the end.
  int axis_in(const Expr& x) const;
  /// `work(transform, piece)` for each piece of x.
  Exprs each(const Expr& x, const std::function<Expr(const Transform&, const Expr&)>& work) const;
  /// Joins one value for each piece, along an axis counted from the end. They broadcast on the other axes.
  Expr join(Exprs values, int axis) const;
  Expr apply(Function function, const Expr& x) const;
  Expr log_det(Function function, const Expr& x) const;
  Support side(Side of) const;

  /// All of one event rank.
  std::vector<Transform> parts_;
  std::vector<std::int64_t> lengths_;
  int axis_ = 0, event_rank_ = 0;
  bool drops_axis_ = false;
};

/// One transform for each position along an axis.
struct StackMap : Piecewise {
  std::vector<Transform> transforms;
  int axis = 0;
  static constexpr auto name = "StackTransform";
  static constexpr std::array params{Param{"transforms", &StackMap::transforms},
                                     Param{"axis", &StackMap::axis, Need::optional}};

  void prepare() { cut(transforms, axis, {}, true); }
};
using StackTransform = TransformOf<StackMap>;

/// One transform for each run of positions along an axis. The lengths of the runs are 1 by default.
struct CatMap : Piecewise {
  std::vector<Transform> transforms;
  int axis = 0;
  Shape lengths;
  static constexpr auto name = "CatTransform";
  static constexpr std::array params{Param{"transforms", &CatMap::transforms},
                                     Param{"axis", &CatMap::axis, Need::optional},
                                     Param{"lengths", &CatMap::lengths, Need::optional}};

  void prepare() { cut(transforms, axis, lengths, false); }
};
using CatTransform = TransformOf<CatMap>;

}  // namespace variate
