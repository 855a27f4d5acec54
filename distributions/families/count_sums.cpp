#include "variate/distributions/families/count_sums.h"

#include <algorithm>

#include "variate/core/op.h"
#include "variate/distributions/families/discrete.h"
#include "variate/ops/cast_ops.h"
#include "variate/ops/normal.h"

namespace variate {

Expr beside_nodes(const Expr& x) { return per_event(in_float64(x), 1); }

CountNodes CountNodes::bell_shaped(const Expr& mean, const Expr& variance, const Expr& highest, int count) {
  // Steps of σ / 6 to σ / 3 alias less than rounding does, and the nodes reach 10σ each way.
  const Expr step = stop_gradient(floor(sqrt(variance) / 6) + 1);
  const Expr first = relu(minimum(floor(mean) - count / 2.0 * step, highest - (count - 1) * step));
  const Expr k = stop_gradient(first) + step * arange(0, count, 1, DType::float64);
  return {stop_gradient(minimum(k, highest)), where(k <= highest, step, 0)};
}

int CountNodes::count_for(const Expr& trials) {
  // A parameter arrives cast to the family's dtype.
  const std::string& name = trials->op.name();
  const bool is_cast = name == op::Cast<float>::name || name == op::Cast<double>::name;
  const Tensor* known = constant_value(is_cast ? trials->args[0] : trials);
  if (known == nullptr) return bell_count;
  double most = 0;
  for (const double n : known->to_vector<double>()) most = std::max(most, n);
  return static_cast<int>(std::min<double>(most + 1, bell_count));
}

CountNodes CountNodes::skewed(const Expr& low, const Expr& high) {
  // The first nodes are consecutive counts. Around the `onset`, their gaps smoothly start to grow
  // geometrically. That resolves a bell to rounding across up to 1e15 counts.
  constexpr double count = 512, onset = 24, easing = 2.5;
  const Expr first = stop_gradient(floor(relu(low))), u = arange(0, count, 1, DType::float64);
  const Expr growth = stop_gradient(log1p(high - first)) / (count - 1 - onset);
  const Expr stretch = where(u == 0, 0, exp(growth * (u - onset))), z = (u - onset) / easing;
  return {first + u + stretch * ndtr(z), 1 + stretch * (growth * ndtr(z) + ndtr_slope(z) / easing)};
}

Expr bell_entropy(const Expr& summed, const Expr& variance, const Expr& skew) {
  const Expr wide = in_float64(variance);
  const Expr series = log(wide) / 2 + (0.5 + log_sqrt_two_pi) - in_float64(skew) / (12 * wide);
  return where(wide > 1e8, series, summed);
}

}  // namespace variate
