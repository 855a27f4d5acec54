// The textbook's moments cancel for a window that is narrow or far out. A Gauss-Legendre rule laid over the
// part of the window that has any mass keeps every digit in all cases.

#include "variate/distributions/families/truncated_normal.h"

#include <cmath>

#include "variate/distributions/families/normal.h"
#include "variate/distributions/families/truncated.h"

namespace variate {
namespace {

struct Rule {
  /// The density is ignored where it is below e^-depth of its peak.
  double depth;
  std::vector<double> nodes, weights;
};

/// The roots of the Legendre polynomial, by Newton's method from their asymptotic places.
Rule gauss_legendre(int node_count, double depth) {
  Rule rule{depth, {}, {}};
  for (int i = 0; i < node_count; ++i) {
    double x = std::cos(pi * (i + 0.75) / (node_count + 0.5)), slope = 0;
    for (int step = 0; step < 5; ++step) {
      double previous = 1, value = x;
      for (int n = 2; n <= node_count; ++n)
        previous = std::exchange(value, ((2 * n - 1) * x * value - (n - 1) * previous) / n);
      slope = node_count * (previous - x * value) / ((1 - x) * (1 + x));
      x -= value / slope;
    }
    rule.nodes.push_back(x);
    rule.weights.push_back(2 / ((1 - x) * (1 + x) * slope * slope));
  }
  return rule;
}

/// The distribution as weighted points along a new last axis, at centre + half_width u scales from its mode.
struct Points {
  explicit Points(const TruncatedNormalLaw& d) : mode(stop_gradient(d.mode())) {
    // Each is enough to integrate a whole bell to its dtype's precision.
    static const Rule narrow = gauss_legendre(26, 24), wide = gauss_legendre(48, 45);
    const Expr z = (mode - d.loc) / d.scale;
    const Rule& rule = z.dtype() == DType::float32 ? narrow : wide;
    const Expr reach = stop_gradient(2 * rule.depth / (sqrt(square(z) + 2 * rule.depth) + abs(z)));
    const Expr from = maximum((d.low - mode) / d.scale, -reach),
               to = minimum((d.high - mode) / d.scale, reach);
    centre = (from + to) / 2, half_width = (to - from) / 2, u = literal(rule.nodes);
    const Expr t = per_event(centre, 1) + per_event(half_width, 1) * u;
    // Its slopes come from the same quadratic in u, which reaches the parameters in three sums over the
    // nodes.
    const Expr in_u = per_event(-centre * (z + centre / 2), 1) +
                      per_event(-half_width * (z + centre), 1) * u +
                      per_event(-square(half_width) / 2, 1) * square(u);
    rise = same_value(stop_gradient(t * (-0.5 * t - per_event(z, 1))), in_u);
    weights = literal(rule.weights) * exp(rise);
    total = sum(weights, -1);
  }
  Expr average(const Expr& values) const { return sum(weights * values, -1) / total; }

  /// `rise` is the log density less the mode's.
  Expr mode, centre, half_width, u, rise, weights, total;
};

}  // namespace

Distribution TruncatedNormalLaw::equivalent() const { return Truncated(Normal(loc, scale), low, high); }

Expr TruncatedNormalLaw::mean() const {
  const Points points(*this);
  return points.mode + scale * (points.centre + points.half_width * points.average(points.u));
}

Expr TruncatedNormalLaw::variance() const {
  const Points points(*this);
  // Any fixed point will do to measure from, and the mean's value leaves nothing to cancel.
  const Expr mean = points.average(points.u), origin = stop_gradient(mean);
  const Expr spread = points.average(square(points.u - per_event(origin, 1))) - square(mean - origin);
  return square(scale * points.half_width) * spread;
}

Expr TruncatedNormalLaw::entropy() const {
  const Points points(*this);
  return log(scale * points.half_width * points.total) - points.average(points.rise);
}

}  // namespace variate
