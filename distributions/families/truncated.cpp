#include "variate/distributions/families/truncated.h"

#include <cmath>

#include "variate/core/fail.h"
#include "variate/distributions/derivation.h"

namespace variate {

void TruncatedLaw::prepare() {
  const Support& whole = base.support();
  if (!base.is_scalar_event() || !base.has(Method::cdf) || whole.discrete != whole.kind.whole)
    fail("the base is {}, expected a continuous or counting family with a cdf", base.name());
  // Each truncation of a truncation multiplies the size of the graph by about ten.
  const std::string& inner = base.binding().key();
  int depth = 1;
  for (std::size_t at = 0; (at = inner.find("Truncated(", at)) != std::string::npos; ++at) ++depth;
  if (depth > 3) fail("truncations nest more than 3 deep; give one the narrowest ends");
  before_ = whole.discrete ? ceil(low) - 1 : low;
  log_mass_ = base.log_prob_between(before_, high);
}

Support TruncatedLaw::support() const {
  const Expr first = maximum(low, base.support().lowest()), last = minimum(high, base.support().highest());
  return base.support().discrete ? whole_between(ceil(first), floor(last)) : between(first, last);
}

// Where the base has to search for its quantile anyway, a search on the window's own tails is exact.
bool TruncatedLaw::has(Method method) const {
  if (method == Method::sample) return base.support().discrete;
  if (method != Method::quantile) return true;
  return !base.support().discrete && (base.family().quantile_at != nullptr || base.equivalent());
}

Expr TruncatedLaw::through_base(const Level& at) const {
  const Level in_base = Level::of_logs(logaddexp(base.log_cdf(before_), at.log_p + log_mass_),
                                       logaddexp(base.log_survival_function(high), at.log_q + log_mass_));
  // The way there and back may round past an end.
  const Support ends = support();
  return clip(with_type_of(base.quantile_at(in_base), in_base.p.type()), ends.low, ends.high);
}

Expr TruncatedLaw::quantile(const Level& at) const {
  // Within a sliver of the nearer end, the distance from it is the mass over the density halfway.
  const Expr is_low = at.p < 0.5, share = where(is_low, at.p, at.q);
  const auto at_end = [&](const auto& of) { return where(is_low, of(low), of(high)); };
  const Expr end = where(is_low, low, high),
             log_density = at_end([&](const Expr&x) { return base.log_prob(x); });
  const Expr step =
      where(is_low, share, -share) * at_end([&](const Expr& x) { return exp(log_mass_ - base.log_prob(x)); });
  const Expr rise = base.log_prob(end + step / 2) - log_density;
  const Expr window_over_tail = at_end([&](const Expr& x) {
    return exp(log_mass_ - minimum(base.log_cdf(x), base.log_survival_function(x)));
  });
  const double sliver = sliver_width(step.dtype());
  return where(share * window_over_tail < sliver && abs(rise) < sliver, end + step * (1 - rise),
               through_base(at));
}

}  // namespace variate
