#include "variate/distributions/constraint.h"

#include <array>
#include <cmath>

#include "variate/core/fail.h"
#include "variate/core/names.h"
#include "variate/distributions/matrices.h"
#include "variate/distributions/transform.h"

namespace variate {
namespace {

/// How far rounding may take a sum of float32 numbers from 1.
constexpr double rounding = 1e-5;

constexpr std::array named_constraints{&real,
                                       &nonzero,
                                       &extended_real,
                                       &positive,
                                       &extended_positive,
                                       &nonnegative,
                                       &unit_interval,
                                       &open_unit_interval,
                                       &nonnegative_integer,
                                       &zero_or_one,
                                       &real_vector,
                                       &positive_vector,
                                       &simplex,
                                       &one_hot_vector,
                                       &weight_vector,
                                       &logit_vector,
                                       &real_matrix,
                                       &positive_definite,
                                       &invertible_lower_triangular,
                                       &lower_cholesky,
                                       &correlation_cholesky};

/// The number of a float dtype that is next to `end` on the way to `towards`.
double neighbour(double end, double towards, DType dtype) {
  return dtype == DType::float32 ? std::nextafter(static_cast<float>(end), static_cast<float>(towards))
                                 : std::nextafter(end, towards);
}

/// Where x is in a range that has just one of its ends. Moving the upper end makes the two alike, and then
/// the test takes one pass.
Expr is_in_half_open(const Constraint& range, const Expr& x) {
  const double low = range.low, high = range.high;
  if (!is_float(x.dtype())) return range.has_low ? x >= low && x < high : x > low && x <= high;
  return range.has_low ? x >= low && x <= neighbour(high, low, x.dtype())
                       : within(x, low, neighbour(high, infinity, x.dtype()));
}

/// Where x is lower triangular, with a diagonal that passes.
Expr is_lower_triangular(const Expr& x, const Expr& passes) {
  expect_square(x);
  const Expr column = iota(x, -1), row = per_event(column, 1);
  return row > column || where(row == column, passes, x == 0);
}

}  // namespace

Expr is_nonzero(const Expr& x) { return x != 0; }
Expr sums_to_one(const Expr& x) { return abs(sum(x, -1, true) - 1) <= rounding; }
Expr has_positive_entry(const Expr& x) { return max(x, -1, true) > 0; }
Expr has_finite_entry(const Expr& x) { return max(x, -1, true) > -infinity; }

/// The first element to fail is one that breaks the symmetry, or the first pivot that is not positive.
Expr is_positive_definite(const Expr& x) {
  expect_square(x);
  const Expr is_symmetric = abs(x - matrix_transpose(x)) <= rounding * max(abs(x), {-2, -1}, true);
  return is_symmetric && !isnan(cholesky_or_nan(x));
}

Expr is_invertible_lower(const Expr& x) { return is_lower_triangular(x, x != 0); }
Expr is_cholesky_factor(const Expr& x) { return is_lower_triangular(x, x > 0); }
Expr is_correlation_factor(const Expr& x) { return is_cholesky_factor(x) && sums_to_one(square(x)); }

Expr Constraint::in_range(const Expr& x) const {
  Expr inside;
  if (!has_low && !has_high) {
    inside = low == -infinity && high == infinity ? isfinite(x) : within(x, low, high);
  } else if (has_low && low == -infinity) {
    inside = has_high ? x <= high : x < high;
  } else if (has_high && high == infinity) {
    inside = has_low ? x >= low : x > low;
  } else {
    inside = has_low && has_high ? x >= low && x <= high : is_in_half_open(*this, x);
  }
  return whole ? inside && !(floor(x) < x) : inside;
}

Expr Constraint::holds(const Expr& x) const {
  return all_event(joint != nullptr ? in_range(x) && joint(x) : in_range(x), event_rank);
}

Transform Constraint::onto() const { return Support(*this).onto(); }

const Constraint& constraint_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Constraint* constraint : named_constraints) {
    if (names.emplace_back(constraint->name) == name) return *constraint;
  }
  fail_unknown("constraint", name, {names.begin(), names.end()});
}

}  // namespace variate
