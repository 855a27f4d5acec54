#include "variate/distributions/families/truncated.h"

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
  window_ = Window::of(base, before_, high);
  const Expr log_mass = window_.unless_plain(
      before_, high, [&](const Expr& from, const Expr& to) { return base.log_prob_between(from, to); });
  log_mass_ = window_.log_mass(log_mass);
  has_mass_ = where(window_.is_plain, 0, log_mass) > -infinity;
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

Expr TruncatedLaw::tail(Method which, const Expr& x) const {
  const Window left = Window::of(base, before_, x), right = Window::of(base, x, high);
  const Expr are_plain = left.is_plain && right.is_plain;
  const Expr &part = (is_lower(which) ? left : right).mass, &rest = (is_lower(which) ? right : left).mass;
  const Expr rise = base.log_prob_between(before_, x) - base.log_prob_between(x, high);
  const Expr log_odds = is_lower(which) ? rise : -rise;
  if (is_logarithm(which)) return where(are_plain, log_share(part, rest), log_sigmoid(log_odds));

  Expr mass = sigmoid(log_odds);
  if (const Support ends = support(); !ends.discrete && base.has(Method::log_prob)) {
    mass = with_slope_at_end(which, mass, x, {ends.low, true, exp(log_prob(ends.low))});
    mass = with_slope_at_end(which, mass, x, {ends.high, false, exp(log_prob(ends.high))});
  }
  return where(are_plain, part / (part + rest), mass);
}

Expr TruncatedLaw::is_plain(const Level& at) const {
  const Cut cut = cut_at(at);
  return window_.is_plain && cut.below * cut.above > least_substantial(at.p.dtype());
}

Expr TruncatedLaw::through_base(const Level& at) const {
  const Level exact = Level::of_logs(logaddexp(base.log_cdf(before_), at.log_p + log_mass_),
                                     logaddexp(base.log_survival_function(high), at.log_q + log_mass_));
  const auto [p, q] = cut_at(at);
  const Level in_base = Level::either(is_plain(at), {p, q, log_share(p, q), log_share(q, p)}, exact);
  // The way there and back may round past an end.
  const Support ends = support();
  return clip(with_type_of(base.quantile_at(in_base), in_base.p.type()), ends.low, ends.high);
}

Expr TruncatedLaw::quantile(const Level& at) const {
  // Within a sliver of the nearer end, the distance from it is the mass over the density halfway.
  const Expr is_low = at.p < 0.5, share = where(is_low, at.p, at.q);
  const auto at_end = [&](const auto& of) { return where(is_low, of(low), of(high)); };
  const Expr end = where(is_low, low, high);
  const Expr log_density = at_end([&](const Expr& x) { return base.log_prob(x); });
  const Expr step =
      where(is_low, share, -share) * at_end([&](const Expr& x) { return exp(log_mass_ - base.log_prob(x)); });
  const Expr rise = base.log_prob(end + step / 2) - log_density;
  const Expr by_logarithms = at_end([&](const Expr& x) {
    return exp(log_mass_ - minimum(base.log_cdf(x), base.log_survival_function(x)));
  });
  const Expr end_tail = where(is_low, minimum(window_.low.below, window_.low.above),
                              minimum(window_.high.below, window_.high.above));
  const Expr window_over_tail = where(is_plain(at), window_.mass / end_tail, by_logarithms);
  const double sliver = sliver_width(step.dtype());
  return where(share * window_over_tail < sliver && abs(rise) < sliver, end + step * (1 - rise),
               through_base(at));
}

}  // namespace variate
