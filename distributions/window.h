#pragma once
// The mass between two points. Most windows need only a difference of plain tails. Those that are very thin
// or very far out need logarithms, which cost several times as much, and which a block without any skips.

#include "variate/distributions/distribution.h"

namespace variate {

/// The mass at or below a point, and the mass above it.
struct Cut {
  Expr below, above;
};

/// A window as a difference of plain tails, on the side where they are smaller.
struct Window {
  /// Of a family for which the plain way does not pay, `is_plain` is false throughout.
  static Window of(const Distribution& d, const Expr& low, const Expr& high);

  /// `by_logarithms(from, to)`, for where the window is not plain. It gets other ends elsewhere, so that it
  /// shares no work with the windows beside it, and can be skipped on its own.
  Expr unless_plain(const Expr& from, const Expr& to,
                    const std::function<Expr(const Expr&, const Expr&)>& by_logarithms) const;
  /// The logarithm of the mass, given that for where the window is not plain.
  Expr log_mass(const Expr& otherwise) const;

  Cut low, high;
  Expr mass;
  /// Where the mass has as many digits as logarithms would give it.
  Expr is_plain;
};

/// From this size up, neither a probability nor the powers of it in its slopes come near underflow.
double least_substantial(DType dtype);

/// log(part / (part + rest)), which keeps its digits whichever is the smaller.
Expr log_share(const Expr& part, const Expr& rest);

/// The share of a tail below which a window's mass is better had from the density. The midpoint rule's error
/// is about sliver², and that of a difference of tails about a unit step over sliver: they are equal here.
double sliver_width(DType dtype);

}  // namespace variate
