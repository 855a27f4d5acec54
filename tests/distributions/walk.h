#pragma once
// What the tests that walk the rows share.

#include <fmt/format.h>

#include <cmath>

#include "tests/distributions/rows.h"
#include "tests/support/checks.h"

namespace variate::test {

inline Numbers values_of(const Expr& x) { return x.eval().to_vector<double>(); }

inline Expr slope(const Expr& y, const Expr& x) { return gradients(y, {x})[0]; }

inline Exprs constants(const std::vector<Tensor>& params, DType dtype = DType::float64) {
  Exprs each;
  for (const Tensor& param : params) each.emplace_back(param.to(dtype));
  return each;
}

/// Whether |got - want| <= allowed everywhere, or the two are the same infinity. It prints the first that is
/// not.
inline bool agree(const Expr& got, const Expr& want, const Expr& allowed) {
  const Expr good = abs(got - want) <= allowed || got == want;
  const std::vector<Tensor> out =
      Executor().run({}, {}, {good, broadcast_like(got, good), broadcast_like(want, good)});
  const std::span<const bool> flags = out[0].values<bool>();
  const std::size_t bad = std::find(flags.begin(), flags.end(), false) - flags.begin();
  if (bad == flags.size()) return true;
  MESSAGE(fmt::format("element {} is {}, expected {}", bad, out[1].to_vector<double>()[bad],
                      out[2].to_vector<double>()[bad]));
  return false;
}

/// Whether the two agree to this many parts of the larger of 1 and `want`.
inline bool close_to(const Expr& got, const Expr& want, double tolerance) {
  return agree(got, want, where(isfinite(want), tolerance * maximum(abs(want), 1), 0));
}

/// Whether the mean of `draws` over their first axis is within 5.5 standard errors of `want`, where that is
/// finite.
inline bool averages(const Expr& draws, const Expr& want) {
  const Expr x = cast(draws, DType::float64), average = mean(x, 0);
  const Expr allowed = 5.5 * stddev(x, 0) / sqrt(size(x, 0)) + 1e-9 * (1 + abs(average));
  return agree(average, where(isfinite(want), want, average), where(isfinite(want), allowed, inf));
}

/// Whether the gradient of the sum of `f` in each parameter matches central differences.
inline bool slopes_match(const std::vector<Tensor>& params, const std::function<Expr(const Exprs&)>& f) {
  const Exprs at = constants(params), slopes = gradients(f(at), at);
  bool all_match = true;
  for (std::size_t i = 0; i < at.size(); ++i) {
    // One direction, with a different length in each element, stands for them all.
    const Expr direction = stop_gradient(at[i] * (1 + Noise(at[i], i).uniform()));
    const auto moved = [&](double step) {
      Exprs nudged = at;
      nudged[i] = (at[i] + step * direction).eval();
      return sum(f(nudged));
    };
    INFO("parameter ", i);
    all_match &= close_to(sum(slopes[i] * direction), (moved(1e-6) - moved(-1e-6)) / 2e-6, 1e-6);
  }
  return all_match;
}

inline void for_each_family(const std::function<void(const FamilyRow&, const Distribution&)>& test) {
  for (const FamilyRow& row : family_rows()) {
    const Distribution d = row.make(constants(row.params));
    INFO(std::string(d.name()), ", row ", &row - family_rows().data());
    CHECK_NOTHROW(test(row, d));
  }
}

inline void for_each_with(Method method,
                          const std::function<void(const FamilyRow&, const Distribution&)>& test) {
  for_each_family([&](const FamilyRow& row, const Distribution& d) {
    if (d.has(method)) test(row, d);
  });
}

/// The numbers along a first axis, in front of the batch.
inline Expr before_batch(const Numbers& values, const Distribution& d) {
  return per_event(values, d.batch_shape().rank());
}

inline Expr levels(const Distribution& d) { return before_batch({0.013, 0.11, 0.37, 0.52, 0.83, 0.991}, d); }

}  // namespace variate::test
