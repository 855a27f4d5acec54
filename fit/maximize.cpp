#include "variate/fit/maximize.h"

#include <LBFGS.h>

#include <cmath>
#include <numeric>
#include <optional>

#include "variate/fit/curvature.h"

namespace variate::dense {
namespace {

/// A gain below this share of the function's size is too near its rounding to steer a line search.
constexpr double least_gain = 1e-10;
/// The curvature at a maximum changes by less than this share over the last Newton step.
constexpr double most_change = 0.01;
/// The Newton decrement at a maximum, unless rounding keeps it higher: the distance left, in standard errors.
constexpr double most_decrement = 1e-6;
constexpr int most_rounds = 200, most_newton_steps = 15, most_halvings = 30;

struct Point {
  Vector x;
  double value;
  Vector gradient;
};

/// Those of the coordinates that have a share of the largest weight.
std::vector<Index> leading(const Vector& weights, double share) {
  std::vector<Index> indices;
  const double least = share * weights.maxCoeff();
  for (Index i = 0; i < weights.size(); ++i) {
    if (!(weights[i] < least)) indices.push_back(i);
  }
  return indices;
}

/// Rounds of L-BFGS, each in coordinates that the exact Hessian at its start makes round. Once the values no
/// longer show a gain, Newton's method goes on by the gradient alone.
class Search {
 public:
  Search(const SmoothFunction& function, const Vector& start)
      : function_(function),
        start_(start),
        here_(at(start)),
        unit_(here_.value == 0 ? 1 : std::min(std::abs(here_.value), 1.0)) {}

  Maximum run() {
    // The curvature before the last step, if that was Newton's.
    std::optional<Matrix> before;
    double last_decrement = 0;
    for (int round = 0, newton_steps = 0; round < most_rounds; ++round) {
      const Matrix exact = -function_.hessian(here_.x);
      const Curvature damped = damp(exact);
      const double decrement = transpose_times(damped.curved, here_.gradient).norm();
      if (climb(damped) || leave_saddle(damped)) {
        before.reset();
        continue;
      }
      if (!exact.allFinite()) return stuck(damped);

      const Matrix change =
          before ? product(damped.curved.transpose(), product(exact - *before, damped.curved)) : Matrix();
      const bool is_steady = before && change.norm() < most_change;
      if (is_steady && (decrement < most_decrement * std::sqrt(unit_) || decrement > last_decrement / 2)) {
        newton_step(damped);
        if (std::optional<Maximum> found = judge(Curvature(exact))) return *found;
        before.reset();
        continue;
      }
      if (++newton_steps > most_newton_steps && before)
        return ended(Verdict::levels_off, share_of(product(damped.curved, change), damped));
      if (!newton_step(damped)) return stuck(damped);
      before = exact;
      last_decrement = decrement;
    }
    return stuck(damp(-function_.hessian(here_.x)));
  }

  /// The same after a round that follows the plain gradient, with a first step of length 1. Nothing unless it
  /// ends higher than `rival`.
  std::optional<Maximum> run_to_beat(double rival) {
    if (std::isinf(here_.value)) return {};
    const auto hypot = [](double a, double b) { return std::hypot(a, b); };
    const double slope = std::accumulate(here_.gradient.begin(), here_.gradient.end(), 0.0, hypot);
    climb(Curvature(slope * Matrix::Identity(here_.x.size(), here_.x.size())));
    Maximum found = run();
    return found.value - rival > least_gain * size_at(here_) ? std::optional(std::move(found)) : std::nullopt;
  }

 private:
  Point at(const Vector& x) const {
    Point point{x, 0, Vector(x.size())};
    point.value = function_.value(x, point.gradient);
    return point;
  }

  double size_at(const Point& point) const { return std::max(std::abs(point.value), unit_); }

  bool is_gain(const Point& point, const Point& from) const {
    return point.value - from.value > least_gain * size_at(from);
  }

  /// Where the curvature is slight for the slope, a step on it would land far beyond any good point. This
  /// keeps the gain that a step promises below the function's size, and vanishes at a maximum.
  Curvature damp(const Matrix& exact) const {
    const Index dim = exact.rows();
    Matrix matrix = exact.allFinite() ? exact : Matrix::Zero(dim, dim);
    for (Index i = 0; i < dim; ++i) {
      const double slope = here_.gradient[i] / std::sqrt(size_at(here_)),
                   least = std::min(slope * slope, 1e300);
      if (std::abs(matrix(i, i)) < least) matrix(i, i) = least;
    }
    return Curvature(matrix);
  }

  /// One round of L-BFGS. False if there is no gain to be seen.
  bool climb(const Curvature& curvature) {
    const Index dim = here_.x.size();
    Matrix basis(dim, dim);
    std::copy_n(curvature.flat.data(), curvature.flat.size(),
                std::copy_n(curvature.curved.data(), curvature.curved.size(), basis.data()));
    const double slope = transpose_times(basis, here_.gradient).norm();
    if (slope * slope / 2 <= least_gain * size_at(here_)) return false;
    // L-BFGS starts with a step of length 1, which this makes Newton's.
    basis *= slope;

    const Point start = here_;
    auto descent = [&](const Vector& z, Vector& gradient) {
      const Point point = z.isZero(0) ? start : at(start.x + times(basis, z));
      if (point.value > here_.value) here_ = point;
      gradient = transpose_times(basis, point.gradient) / -size_at(start);
      return -point.value / size_at(start);
    };
    LBFGSpp::LBFGSParam<double> settings;
    settings.m = 20;
    settings.epsilon = settings.epsilon_rel = 0;
    settings.past = 1;
    settings.delta = least_gain;
    // About as much work as the Hessian took.
    settings.max_iterations = 20 + 3 * static_cast<int>(dim);
    settings.linesearch = LBFGSpp::LBFGS_LINESEARCH_BACKTRACKING_STRONG_WOLFE;
    settings.max_linesearch = 2 * most_halvings;
    try {
      Vector z = Vector::Zero(dim);
      double lowest = 0;
      LBFGSpp::LBFGSSolver<double, LBFGSpp::LineSearchBracketing>(settings).minimize(descent, z, lowest);
    } catch (const std::logic_error&) {
      // LBFGS++ throws either kind when a line search fails. The best point is kept, and the round is over.
    } catch (const std::runtime_error&) {
    }
    return is_gain(here_, start);
  }

  /// At a saddle the gradient shows no way up, but the curvature does.
  bool leave_saddle(const Curvature& curvature) {
    if (!curvature.is_saddle) return false;
    for (int halvings = 0; halvings < most_halvings; ++halvings) {
      for (const double sign : {1, -1}) {
        const Point point = at(here_.x + std::ldexp(sign, -halvings) * curvature.curved.col(0));
        if (!is_gain(point, here_)) continue;
        here_ = point;
        return true;
      }
    }
    return false;
  }

  /// A start may lie exactly on a kink that opens upwards, which neither the gradient nor the curvature
  /// shows.
  bool leave_hollow(const Curvature& curvature) {
    for (Index i = 0; i < start_.size(); ++i) {
      if (here_.x[i] != start_[i]) continue;
      for (const double step : {1e-3, -1e-3}) {
        Vector moved = here_.x;
        moved[i] += step * curvature.units[i];
        const Point point = at(moved);
        if (!is_gain(point, here_)) continue;
        here_ = point;
        return true;
      }
    }
    return false;
  }

  /// False if the step loses more than rounding can explain.
  bool newton_step(const Curvature& curvature) {
    const Point point =
        at(here_.x + times(curvature.curved, transpose_times(curvature.curved, here_.gradient)));
    if (is_gain(here_, point) || std::isinf(point.value)) return false;
    here_ = point;
    return true;
  }

  /// The verdict on a point with no slope and a steady curvature. Nothing if it finds a higher point.
  std::optional<Maximum> judge(const Curvature& curvature) {
    Maximum found{Verdict::maximum, here_.x, here_.value, {}, curvature.curved};
    if (curvature.flat.cols() > 0) {
      found.verdict = Verdict::singular;
      found.involved = leading(share_of(curvature.flat, curvature), 1e-5);
      return found;
    }
    if (curvature.is_saddle) return ended(Verdict::singular, share_of(curvature.curved.col(0), curvature));
    if (leave_hollow(curvature)) return {};
    // A gradient may round to 0 on the way to an asymptote, where standard errors are huge. A maximum falls
    // away within one.
    for (Index i = 0; i < here_.x.size(); ++i) {
      const Vector row = curvature.curved.row(i);
      const double standard_error = row.norm();
      if (standard_error < std::abs(here_.x[i])) continue;
      const Vector step = times(curvature.curved, row / standard_error);
      for (const double sign : {1, -1}) {
        const Point point = last_good(sign * step);
        if (is_gain(point, here_)) {
          here_ = point;
          return {};
        }
        const bool falls = here_.value - point.value > least_gain * std::min(std::abs(here_.value), 1e6);
        if (!falls && point.x != here_.x) return ended(Verdict::levels_off, Vector::Unit(here_.x.size(), i));
      }
    }
    return found;
  }

  /// The end of the step, or of as much of it as stays among good points.
  Point last_good(Vector step) const {
    Point point = at(here_.x + step);
    while (std::isinf(point.value) && step.allFinite()) point = at(here_.x + (step /= 2));
    return point;
  }

  /// How much each coordinate has of some directions.
  static Vector share_of(const Matrix& directions, const Curvature& curvature) {
    return directions.rowwise().norm().cwiseQuotient(curvature.units);
  }

  Maximum ended(Verdict verdict, const Vector& weights) const {
    return {verdict, here_.x, here_.value, leading(weights, 0.05)};
  }

  Maximum stuck(const Curvature& curvature) const {
    return ended(Verdict::still_rises, here_.gradient.cwiseProduct(curvature.units).cwiseAbs());
  }

  const SmoothFunction& function_;
  Vector start_;
  Point here_;
  /// The least size that the function is taken to have: 1 suits a log-likelihood, unless it starts smaller.
  double unit_;
};

}  // namespace

Maximum maximize(const SmoothFunction& function, const Vector& start) {
  Maximum found = Search(function, start).run();
  // From a poor start, one path may run into an edge or a plateau that another misses.
  const auto try_again = [&](const Vector& from) {
    if (found.verdict != Verdict::maximum)
      found = Search(function, from).run_to_beat(found.value).value_or(found);
  };
  try_again(start);
  if (!start.isZero(0)) try_again(Vector::Zero(start.size()));
  return found;
}

}  // namespace variate::dense
