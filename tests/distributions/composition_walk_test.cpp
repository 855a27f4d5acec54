// Every scalar family works as the base of a truncation, a mixture and a decreasing transform.

#include "tests/distributions/walk.h"

namespace variate::test {
namespace {

void for_each_base(const std::function<void(const FamilyRow&, const Distribution&)>& test) {
  for_each_with(Method::quantile, [&](const FamilyRow& row, const Distribution& d) {
    if (d.support().discrete == d.support().kind.whole) test(row, d);
  });
}

}  // namespace

TEST_CASE("any scalar family can be truncated, in its middle or far out") {
  for_each_base([](const FamilyRow&, const Distribution& base) {
    const bool discrete = base.support().discrete;
    const Expr unbounded = base.support().highest() == inf;
    const Expr far = where(unbounded, base.quantile_at(Level::of(1e-30).flipped()), base.quantile(0.5));
    for (const Exprs& window : {Exprs{base.quantile(0.2), base.quantile(0.9)}, Exprs{far, inf}}) {
      const Expr low = as_real(window[0]).eval(), high = as_real(window[1]).eval();
      const Truncated d(base, low, high);
      const Expr p = levels(d), x = d.quantile(p).eval();
      const Expr above = base.survival_function(discrete ? low - 1 : low);
      const Expr mass = above - base.survival_function(high);
      CHECK(close_to(d.prob(x) * mass / base.prob(x), 1, 1e-9));
      CHECK(close_to(d.cdf(x), (above - base.survival_function(x)) / mass, 1e-9));
      CHECK((discrete ? all(d.cdf(x) >= p && d.cdf(x - 1) < p).eval().item<bool>()
                      : close_to(d.cdf(x), p, 1e-9)));
    }
  });
}

TEST_CASE("a mixture of one family's batch has a quantile, and its implicit gradient") {
  for_each_base([](const FamilyRow& row, const Distribution& parts) {
    if (parts.is_scalar_batch()) return;
    const Categorical weights(arange(0, static_cast<double>(parts.batch_shape().back()), 1, DType::float64));
    const MixtureSameFamily d(weights, parts);
    const Expr p = levels(d), x = d.quantile(p).eval();
    if (d.support().discrete) {
      CHECK(all(d.cdf(x) >= p && d.cdf(x - 1) < p).eval().item<bool>());
      return;
    }
    CHECK(close_to(d.cdf(x) / p, 1, 1e-10));
    CHECK(slopes_match(
        row.params, [&](const Exprs& at) { return MixtureSameFamily(weights, row.make(at)).quantile(p); }));
  });
}

TEST_CASE("negating any scalar family swaps its tails") {
  for_each_base([](const FamilyRow&, const Distribution& base) {
    const TransformedDistribution d(base, {AffineTransform(0, -1)});
    const Expr p = levels(base), x = as_real(base.quantile(1 - p)).eval();
    CHECK(close_to(d.quantile(p), -x, 1e-10));
    CHECK(close_to(d.log_prob(-x), base.log_prob(x), 1e-14));
    CHECK(close_to(d.log_cdf(-x), base.log_survival_function(base.support().discrete ? x - 1 : x), 1e-14));
  });
}

}  // namespace variate::test
