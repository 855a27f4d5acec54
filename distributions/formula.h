#pragma once
// The vocabulary that families and transforms are written in.

#include "variate/core/error.h"
#include "variate/ops/arithmetic.h"
#include "variate/ops/broadcasting.h"
#include "variate/ops/elementary.h"
#include "variate/ops/logic.h"
#include "variate/ops/math/scalar.h"
#include "variate/ops/promotion.h"
#include "variate/ops/random.h"
#include "variate/ops/reductions.h"
#include "variate/ops/shapes.h"

namespace variate {

using math::infinity;
using math::ln2;
using math::log_sqrt_two_pi;
using math::not_a_number;
using math::pi;

/// A place on the scale of probability, in four forms that each keep their own digits: the mass p at or below
/// it, the mass q = 1 - p above it, and their logarithms. A form that no formula reads is never computed.
struct Level {
  static Level of(const Expr& p) { return {p, 1 - p, log(p), log1p(-p)}; }
  /// Only the smaller of the two needs its digits: the larger is made anew from it.
  static Level of_logs(const Expr& log_p, const Expr& log_q);
  /// `chosen` where the mask holds.
  static Level either(const Expr& mask, const Level& chosen, const Level& otherwise);
  /// The same place, seen from the other end.
  Level flipped() const { return {q, p, log_q, log_p}; }

  Expr p, q, log_p, log_q;
};

// Each of these works on the last `rank` axes, and gives x itself for a rank of 0.
Expr sum_event(const Expr& x, int rank);
Expr any_event(const Expr& x, int rank);
Expr all_event(const Expr& x, int rank);
/// Appends `rank` axes of size 1, so that a value for each member of a batch broadcasts against events.
Expr per_event(const Expr& x, int rank);

/// The square matrices with the vectors of x on their diagonals, and 0 elsewhere.
Expr diagonal_matrix(const Expr& x);

/// The largest finite number of a float dtype.
double largest_finite(DType dtype);
/// The distance from 1 to the next number of a float dtype.
double unit_step(DType dtype);

// The next two keep any note that x is a transform's output, so that the inverse still cancels.
/// `x` in the dtype of `type`, and weak only if that is.
Expr with_type_of(const Expr& x, const Type& type);
/// `x` repeated to the shape that it and `like` broadcast to.
Expr widened(const Expr& x, const Expr& like);

/// Whether two expressions are the same nodes, or the same ops on equal constants.
bool same_expression(const Expr& a, const Expr& b);

}  // namespace variate
