#pragma once

#include "variate/distributions/family.h"
#include "variate/distributions/noted_log.h"
#include "variate/distributions/standard_gamma.h"
#include "variate/ops/gamma.h"
#include "variate/ops/incomplete.h"

namespace variate {

/// x / (x + k) is Beta(df1 / 2, df2 / 2), for k = df2 / df1.
struct FisherSnedecorLaw {
  Expr df1, df2;
  static constexpr auto name = "FisherSnedecor";
  static constexpr auto support = nonnegative;
  static constexpr std::array params{Param{"df1", &FisherSnedecorLaw::df1, positive},
                                     Param{"df2", &FisherSnedecorLaw::df2, positive}};

  Expr log_prob(const Expr& x) const {
    // The larger share's logarithm is close to 0, and would lose its digits as a difference of two.
    const Expr is_low = x < k(), log_odds = log(x) - log(k()),
               log_larger = -log1p(where(is_low, x / k(), k() / x));
    const Expr log_share = log_larger + where(is_low, log_odds, 0),
               log_rest = log_larger - where(is_low, 0, log_odds);
    return log_beta_density(a(), b(), x / (x + k()), k() / (x + k()), log_share, log_rest) +
           (2 * log_rest - log(k()));
  }
  Expr log_prob_at_log(const Expr& t) const {
    const Expr log_odds = t - log(k()), log_rest = log_sigmoid(-log_odds);
    return log_beta_density(a(), b(), sigmoid(log_odds), sigmoid(-log_odds), log_sigmoid(log_odds),
                            log_rest) +
           (2 * log_rest - log(k()));
  }
  Expr log_cdf(const Expr& x) const { return log_betainc(a(), b(), x, k()); }
  Expr log_survival_function(const Expr& x) const { return log_betainc(b(), a(), k(), x); }
  Expr quantile(const Level& at) const { return exp(log(k()) + logit_beta_quantile(a(), b(), at)); }
  Expr rsample(Noise& noise) const {
    const Expr t = log(k()) + logit_beta_rsample(noise, a(), b());
    return with_log(exp(t), t);
  }
  Expr mean() const { return where(df2 > 2, 1 + 2 / (df2 - 2), infinity); }
  Expr mode() const { return where(df1 < 2, 0, (df1 - 2) / df1 / (1 + 2 / df2)); }
  Expr variance() const {
    return where(df2 > 4, 2 * square(mean()) * (1 + (df2 - 2) / df1) / (df2 - 4), infinity);
  }
  Expr entropy() const { return beta_entropy(a(), b()) + log(k()) + 2 * digamma_difference(b(), a()); }

 private:
  Expr a() const { return df1 / 2; }
  Expr b() const { return df2 / 2; }
  Expr k() const { return df2 / df1; }
};
using FisherSnedecor = Family<FisherSnedecorLaw>;

}  // namespace variate
