#include "variate/fit/corners.h"

#include <algorithm>
#include <cmath>

namespace variate::dense {
namespace {

double size_of_number(double number) { return std::max(std::abs(number), 1.0); }

/// The function along one coordinate.
class Line {
 public:
  Line(const SmoothFunction& function, Vector through, Index coordinate)
      : function_(function), x_(std::move(through)), coordinate_(coordinate), origin_(x_[coordinate]) {}

  /// Where it turns from rising to falling, or ends, near the origin.
  std::optional<double> peak() {
    for (const double reach : {1e-6, 1e-3, 1.0}) {
      const double width = reach * size_of_number(origin_);
      if (rises_at(origin_ - width) && !rises_at(origin_ + width))
        return peak_in(origin_ - width, origin_ + width);
    }
    return {};
  }

  /// How much the slope falls at the origin, or 0 at an edge. Nothing unless the origin is a corner: the line
  /// drops at once on one side of it, and at once or after a level stretch on the other.
  std::optional<double> bend() {
    for (const double scale : {size_of_number(origin_), std::abs(origin_)}) {
      if (drops(scale) ? !drops(-scale) && !is_level(-scale) : !drops(-scale) || !is_level(scale)) continue;
      const Probe left = beside(-scale), middle = at(origin_), right = beside(scale);
      if (is_above(left, middle) || is_above(right, middle)) continue;
      return std::isinf(left.value) || std::isinf(right.value) ? 0 : left.slope - right.slope;
    }
    return {};
  }

 private:
  struct Probe {
    double value, slope;
  };

  Probe at(double position) {
    Vector gradient(x_.size());
    x_[coordinate_] = position;
    const double value = function_.value(x_, gradient);
    return {value, gradient[coordinate_]};
  }

  Probe beside(double scale) { return at(origin_ + 1e-13 * scale); }

  /// Whether it ends on that side, or falls at a slope that neither fades nor grows as the origin comes near.
  bool drops(double scale) {
    const Probe near = beside(scale);
    if (std::isinf(near.value)) return function_.is_impossible();
    const double ratio = at(origin_ + 1e-11 * scale).slope / near.slope;
    return -near.slope * scale > least_change(near) && ratio > 0.5 && ratio < 2;
  }

  /// Whether it stays level on that side until it falls, as between the two medians of an even sample.
  bool is_level(double scale) {
    const Probe near = beside(scale);
    if (std::isinf(near.value) || std::abs(near.slope * scale) > least_change(near)) return false;
    for (const double share : {1e-6, 1e-3, 1.0}) {
      const double change = at(origin_ + share * scale).value - near.value;
      if (std::abs(change) > least_change(near)) return change < 0;
    }
    return false;
  }

  static double least_change(const Probe& from) { return 1e-9 * size_of_number(from.value); }
  static bool is_above(const Probe& a, const Probe& b) { return a.value - b.value > least_change(a); }

  /// From a bad point, the way up leads back to the origin.
  bool rises_at(double position) {
    const Probe probe = at(position);
    return std::isinf(probe.value) ? position < origin_ : probe.slope > 0;
  }

  /// A kink is often at 0 exactly, which halving alone would never reach.
  double peak_in(double low, double high) {
    for (int halvings = 0; halvings < 60; ++halvings) {
      const double middle = low < 0 && high > 0 ? 0 : (low + high) / 2;
      (rises_at(middle) ? low : high) = middle;
    }
    const auto [inner, outer] =
        std::minmax(low, high, [](double a, double b) { return std::abs(a) < std::abs(b); });
    // The line may end or jump between the two.
    return is_above(at(outer), at(inner)) ? outer : inner;
  }

  const SmoothFunction& function_;
  Vector x_;
  Index coordinate_;
  double origin_;
};

/// A corner counts only if all of its bend stays put when the other coordinates move. Along one that runs
/// aslant, the function may rise although it falls along every coordinate.
bool has_own_corner(const SmoothFunction& function, const Vector& x, Index coordinate) {
  Vector gradient(x.size()), moved = x;
  if (std::isinf(function.value(x, gradient))) return false;
  for (Index i = 0; i < x.size(); ++i) {
    // Downhill, so as not to cross an edge, and in shares whose effects do not cancel.
    const double share = 2 + std::sin(static_cast<double>(i));
    if (i != coordinate) moved[i] -= std::copysign(1e-6 * share * size_of_number(x[i]), gradient[i]);
  }
  const std::optional<double> bend = Line(function, x, coordinate).bend();
  if (!bend || std::isinf(function.value(moved, gradient))) return false;
  const std::optional<double> moved_bend = Line(function, moved, coordinate).bend();
  return moved_bend && std::abs(*moved_bend - *bend) <= 1e-3 * *bend;
}

bool move_to_corner(const SmoothFunction& function, Vector& x, Index coordinate) {
  const std::optional<double> peak = Line(function, x, coordinate).peak();
  if (!peak) return false;
  Vector moved = x;
  moved[coordinate] = *peak;
  if (!has_own_corner(function, moved, coordinate)) return false;
  x = moved;
  return true;
}

/// The spread of the result has zeros for the held coordinates.
Maximum maximize_holding(const SmoothFunction& function, const Vector& start,
                         const std::vector<bool>& is_held) {
  std::vector<Index> free;
  for (Index i = 0; i < start.size(); ++i) {
    if (!is_held[i]) free.push_back(i);
  }
  Vector gradient(start.size());
  if (free.empty()) return {Verdict::maximum, start, function.value(start, gradient)};

  const Index dim = std::ssize(free);
  const auto narrowed = [&](const Vector& whole) {
    Vector part(dim);
    for (Index i = 0; i < dim; ++i) part[i] = whole[free[i]];
    return part;
  };
  const auto widened = [&](const Vector& part, Vector whole) {
    for (Index i = 0; i < dim; ++i) whole[free[i]] = part[i];
    return whole;
  };
  const auto value = [&](const Vector& part, Vector& slopes) {
    const double height = function.value(widened(part, start), gradient);
    slopes = narrowed(gradient);
    return height;
  };
  const auto hessian = [&](const Vector& part) {
    const Matrix whole = function.hessian(widened(part, start));
    Matrix block(dim, dim);
    for (Index j = 0; j < dim; ++j) block.col(j) = narrowed(whole.col(free[j]));
    return block;
  };
  const Maximum found = maximize({value, hessian, function.is_impossible}, narrowed(start));

  Maximum whole{
      found.verdict, widened(found.x, start), found.value, {}, Matrix(start.size(), found.spread.cols())};
  for (const Index i : found.involved) whole.involved.push_back(free[i]);
  for (Index j = 0; j < found.spread.cols(); ++j)
    whole.spread.col(j) = widened(found.spread.col(j), Vector::Zero(start.size()));
  return whole;
}

}  // namespace

Maximum with_corners_held(const SmoothFunction& function, const Maximum& smooth) {
  constexpr int most_searches = 20;
  Maximum found = smooth;
  std::vector<bool> was_held(smooth.x.size());
  for (int search = 0; search < most_searches; ++search) {
    std::vector<Index> corners;
    std::vector<bool> is_held = was_held;
    for (Index i = 0; i < found.x.size(); ++i) {
      if (is_held[i]) is_held[i] = has_own_corner(function, found.x, i);
      if (is_held[i]) corners.push_back(i);
    }
    for (const Index i : found.involved) is_held[i] = move_to_corner(function, found.x, i);
    if (is_held == was_held) {
      if (found.verdict != Verdict::maximum) break;
      found.involved = corners;
      return found;
    }
    found = maximize_holding(function, found.x, is_held);
    was_held = is_held;
  }
  return smooth;
}

}  // namespace variate::dense
