// KL between two different continuous scalar families, from one identity. With m the mean of p,
//
//   KL(p ‖ q) = -entropy(p) - log q(m) + gap,   gap = log q(m) - E log q(x).
//
// The terms of log q that are linear in x drop out of this Jensen gap, so nothing large cancels, and what is
// left needs only a statistic or two of p. The KL is infinite unless q's support holds p's.

#include <limits>

#include "variate/distributions/builtins.h"
#include "variate/distributions/families/beta.h"
#include "variate/distributions/families/cauchy.h"
#include "variate/distributions/families/continuous_bernoulli.h"
#include "variate/distributions/families/exponential.h"
#include "variate/distributions/families/fisher_snedecor.h"
#include "variate/distributions/families/gamma.h"
#include "variate/distributions/families/generalized_pareto.h"
#include "variate/distributions/families/gumbel.h"
#include "variate/distributions/families/half_cauchy.h"
#include "variate/distributions/families/half_normal.h"
#include "variate/distributions/families/inverse_gamma.h"
#include "variate/distributions/families/kumaraswamy.h"
#include "variate/distributions/families/laplace.h"
#include "variate/distributions/families/log_normal.h"
#include "variate/distributions/families/logistic.h"
#include "variate/distributions/families/normal.h"
#include "variate/distributions/families/pareto.h"
#include "variate/distributions/families/student_t.h"
#include "variate/distributions/families/uniform.h"
#include "variate/distributions/families/weibull.h"

namespace variate {
namespace {

struct Range {
  double low, high;
};
constexpr Range line{-infinity, infinity}, half_line{0, infinity}, unit{0, 1};

/// A family as p. A statistic that has no closed form is null.
struct Source {
  using Statistic = Expr (*)(const Distribution& p);
  using Function = Expr (*)(const Distribution& p, const Expr& at);

  const FamilyDefinition& family;
  /// Every member's support reaches at least this low and this high.
  Range reach;
  /// log m - E log x, and the same for 1 - x.
  Statistic log_gap = nullptr, flipped_log_gap = nullptr;
  /// log E e^(t (x - m)), for t < 0.
  Function cumulant = nullptr;
  /// E |x - c|.
  Function distance = nullptr;
};

/// A family as q.
struct Target {
  const FamilyDefinition& family;
  /// No member's support goes beyond this.
  Range bounds;
  Expr (*gap)(const Source& source, const Distribution& p, const Distribution& q);
  /// Whether the source has the statistics that `gap` reads.
  bool (*can_read)(const Source& source) = [](const Source&) { return true; };
};

template <class Law>
const Law& law(const Distribution& d) {
  return *static_cast<const Law*>(d.binding().law());
}

Expr uniform_log_gap(const Expr& low, const Expr& high) {
  const Expr m = low / 2 + high / 2;
  return (deviance(low, m) - deviance(high, m)) / (high - low);
}

Expr beta_log_gap(const Expr& a, const Expr& b) { return digamma_minus_log(a + b) - digamma_minus_log(a); }

Expr gamma_cumulant(const Expr& concentration, const Expr& rate, const Expr& t) {
  return -concentration * log1pmx(-t / rate);
}

std::vector<Source> sources() {
  using P = const Distribution&;
  return {
      {.family = Normal::definition(),
       .reach = line,
       .cumulant = [](P p, const Expr& t) { return square(p.stddev() * t) / 2; },
       .distance =
           [](P p, const Expr& c) {
             const Expr z = law<NormalLaw>(p).z(c);
             return p.stddev() * (2 * ndtr_slope(z) + z * erf(math::sqrt_half * z));
           }},
      {.family = Uniform::definition(),
       .reach = {infinity, -infinity},
       .log_gap = [](P p) { return uniform_log_gap(p.support().low, p.support().high); },
       .flipped_log_gap = [](P p) { return uniform_log_gap(1 - p.support().high, 1 - p.support().low); },
       .cumulant =
           [](P p, const Expr& t) {
             const Expr fall = t * law<UniformLaw>(p).width();
             return log(expm1_over(fall, 1.0)) - fall / 2;
           }},
      {.family = Exponential::definition(),
       .reach = half_line,
       .log_gap = [](P) { return Expr(math::euler_gamma); },
       .cumulant = [](P p, const Expr& t) { return gamma_cumulant(1.0, law<ExponentialLaw>(p).rate, t); }},
      {.family = Gamma::definition(),
       .reach = half_line,
       .log_gap = [](P p) { return -digamma_minus_log(law<GammaLaw>(p).concentration); },
       .cumulant =
           [](P p, const Expr& t) {
             return gamma_cumulant(law<GammaLaw>(p).concentration, law<GammaLaw>(p).rate, t);
           }},
      {.family = Beta::definition(),
       .reach = unit,
       .log_gap = [](P p) { return beta_log_gap(law<BetaLaw>(p).alpha, law<BetaLaw>(p).beta); }},
      {.family = Pareto::definition(),
       .reach = {infinity, infinity},
       .log_gap = [](P p) { return -log1pmx(-1 / law<ParetoLaw>(p).alpha); }},
      {.family = LogNormal::definition(),
       .reach = half_line,
       .log_gap = [](P p) { return square(law<LogNormalLaw>(p).scale) / 2; }},
      {Laplace::definition(), line},
      {Gumbel::definition(), line},
      {Logistic::definition(), line},
      {StudentT::definition(), line},
      {Cauchy::definition(), line},
      {InverseGamma::definition(), half_line},
      {HalfNormal::definition(), half_line},
      {HalfCauchy::definition(), half_line},
      {Weibull::definition(), half_line},
      {FisherSnedecor::definition(), half_line},
      {GeneralizedPareto::definition(), {infinity, -infinity}},
      {Kumaraswamy::definition(), unit},
      {ContinuousBernoulli::definition(), unit},
  };
}

// The gap of each target.

Expr no_gap(const Source& /*source*/, const Distribution& /*p*/, const Distribution& /*q*/) { return 0.0; }

template <class Law>
Expr quadratic_gap(const Source& /*source*/, const Distribution& p, const Distribution& q) {
  return square(p.stddev() / law<Law>(q).scale) / 2;
}

Expr gamma_gap(const Source& source, const Distribution& p, const Distribution& q) {
  return (law<GammaLaw>(q).concentration - 1) * source.log_gap(p);
}

Expr beta_gap(const Source& source, const Distribution& p, const Distribution& q) {
  return (law<BetaLaw>(q).alpha - 1) * source.log_gap(p) +
         (law<BetaLaw>(q).beta - 1) * source.flipped_log_gap(p);
}

Expr pareto_gap(const Source& source, const Distribution& p, const Distribution& q) {
  return -(law<ParetoLaw>(q).alpha + 1) * source.log_gap(p);
}

Expr gumbel_gap(const Source& source, const Distribution& p, const Distribution& q) {
  const Expr cumulant = source.cumulant(p, -1 / law<GumbelLaw>(q).scale);
  return exp(law<GumbelLaw>(q).t(p.mean()) + cumulant) * -expm1(-cumulant);
}

Expr laplace_gap(const Source& source, const Distribution& p, const Distribution& q) {
  return (source.distance(p, q.mean()) - abs(p.mean() - q.mean())) / law<LaplaceLaw>(q).scale;
}

std::vector<Target> targets() {
  using Limits = std::numeric_limits<double>;
  const auto has_log_gap = [](const Source& s) { return s.log_gap != nullptr; };
  return {
      {Uniform::definition(), {Limits::lowest(), Limits::max()}, no_gap},
      {Exponential::definition(), half_line, no_gap},
      {ContinuousBernoulli::definition(), unit, no_gap},
      {Normal::definition(), line, quadratic_gap<NormalLaw>},
      {HalfNormal::definition(), half_line, quadratic_gap<HalfNormalLaw>},
      {Gamma::definition(), half_line, gamma_gap, has_log_gap},
      {Pareto::definition(), {Limits::denorm_min(), infinity}, pareto_gap, has_log_gap},
      {Beta::definition(), unit, beta_gap, [](const Source& s) { return s.flipped_log_gap != nullptr; }},
      {Gumbel::definition(), line, gumbel_gap, [](const Source& s) { return s.cumulant != nullptr; }},
      {Laplace::definition(), line, laplace_gap, [](const Source& s) { return s.distance != nullptr; }},
  };
}

// Every target that can hold a p with no finite mean has light tails, so that KL is infinite too.
Expr divergence(const Source& source, const Target& target, const Distribution& p, const Distribution& q) {
  const Expr m = p.mean();
  const Expr is_held =
      q.support().lowest() <= p.support().lowest() && p.support().highest() <= q.support().highest();
  return where(is_held && isfinite(m), target.gap(source, p, q) - q.log_prob(m) - p.entropy(), infinity);
}

}  // namespace

void register_continuous_divergences(DistributionRegistry& registry) {
  for (const Source& source : sources()) {
    for (const Target& target : targets()) {
      if (&source.family == &target.family) continue;
      if (source.reach.low < target.bounds.low || source.reach.high > target.bounds.high) {
        registry.add_kl(source.family, target.family,
                        [](const Distribution&, const Distribution&) { return Expr(infinity); });
      } else if (target.can_read(source)) {
        registry.add_kl(source.family, target.family,
                        [source, target](const Distribution& p, const Distribution& q) {
                          return divergence(source, target, p, q);
                        });
      }
    }
  }
}

}  // namespace variate
