#pragma once

#include "variate/distributions/families/discrete.h"

namespace variate {

/// The chance p of success in one trial and the chance q of failure, from either `probs` or `logits`.
/// Each form comes straight from the one that was given.
struct Chance : Level {
  static Chance of(const Expr& probs, const Expr& logits);
  /// The same with `change` applied to the tensor that was given.
  Chance changed(Expr (*change)(const Expr&)) const;
  /// The chance of failure.
  Chance opposite() const;

  /// Where p is not 0, though it may round to that.
  Expr is_possible() const { return logits.defined() ? logits > -infinity : p > 0; }
  /// p / q, and its logarithm.
  Expr odds() const { return logits.defined() ? exp(logits) : p / q; }
  Expr log_odds() const { return logits.defined() ? logits : logit(p); }

  /// Of one trial.
  Expr entropy() const { return 0 - (strong_multiply(p, log_p) + strong_multiply(q, log_q)); }
  Expr kl_divergence(const Chance& other) const {
    return divergence_term(p, other.p, log_p, other.log_p) + divergence_term(q, other.q, log_q, other.log_q);
  }

  /// log P(k successes in n trials).
  Expr log_mass(const Expr& k, const Expr& n) const;
  /// log I_p(a, b): the chance that `a` successes come before `b` failures.
  Expr log_race(const Expr& a, const Expr& b) const;

  /// Undefined if `probs` was given.
  Expr logits{};
};

}  // namespace variate
