#include "variate/distributions/families/chance.h"

#include <cmath>

#include "variate/ops/gamma.h"
#include "variate/ops/incomplete.h"

namespace variate {

Chance Chance::of(const Expr& probs, const Expr& logits) {
  if (probs.defined()) return {Level::of(probs)};
  return {{sigmoid(logits), sigmoid(-logits), log_sigmoid(logits), log_sigmoid(-logits)}, logits};
}

Chance Chance::changed(Expr (*change)(const Expr&)) const {
  return logits.defined() ? of({}, change(logits)) : of(change(p), {});
}

Chance Chance::opposite() const { return {flipped(), logits.defined() ? -logits : logits}; }

Expr Chance::log_mass(const Expr& k, const Expr& n) const {
  // p and q enter only through their sum, so the whole slope comes from the logarithms.
  const Expr inside = log_binomial_mass(k, n, stop_gradient(p), stop_gradient(q), log_p, log_q);
  // At the two ends the result may be tiny, and must keep its relative accuracy.
  return where(k == 0, strong_multiply(n, log_q), where(k == n, n * log_p, inside));
}

Expr Chance::log_race(const Expr& a, const Expr& b) const {
  Expr plain = log_betainc(a, b, p, q);
  if (!logits.defined()) return plain;
  // Far out, p or q would underflow, and the first term of the series is exact to rounding.
  const double far = std::log(largest_finite(logits.dtype())) / 2;
  return where(logits < -far, a * log_p - log(a) - lbeta(a, b),
               where(logits > far, log1mexp(b * log_q - log(b) - lbeta(a, b)), plain));
}

}  // namespace variate
