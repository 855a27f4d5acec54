#pragma once
// The gamma function's relatives, and the pieces from which densities, entropies and divergences are built
// without the cancellation of their textbook forms.

#include "variate/core/expr.h"

namespace variate {

/// log |Γ(x)|.
Expr lgamma(const Expr& x);
/// log Γ(1 + x) for x >= -1, which keeps the digits of a small x.
Expr lgamma1p(const Expr& x);
/// ψ(x), the derivative of lgamma.
Expr digamma(const Expr& x);
/// ψ'(x).
Expr trigamma(const Expr& x);
/// The nth derivative of ψ, for a whole n from 0 to 170. NaN for any other n.
Expr polygamma(const Expr& x, const Expr& n);
/// log B(a, b) for positive a and b of any sizes.
Expr lbeta(const Expr& a, const Expr& b);

/// lgamma(x + d) - lgamma(x) for x > 0 and x + d > 0, accurate when d is small beside x.
Expr lgamma_difference(const Expr& x, const Expr& d);
/// ψ(x + d) - ψ(x) for x > 0 and x + d > 0, accurate when d is small beside x.
Expr digamma_difference(const Expr& x, const Expr& d);
/// The same for ψ'.
Expr trigamma_difference(const Expr& x, const Expr& d);
/// ψ(x) - log x for x > 0.
Expr digamma_minus_log(const Expr& x);
/// lgamma(x) - ((x - 1/2) log x - x + log √(2π)) for x > 0.
Expr stirling_remainder(const Expr& x);
/// log(1 + x) - x.
Expr log1pmx(const Expr& x);
/// log(x / y) for x, y >= 0, with all its digits near x = y and where the quotient is out of range.
Expr log_quotient(const Expr& x, const Expr& y);
/// x log(x / m) + m - x for x, m >= 0, which is also KL(Poisson(x) ‖ Poisson(m)).
Expr deviance(const Expr& x, const Expr& m);

// The densities and masses below keep their digits at any size of parameter, and have the right values and
// one-sided gradients at the ends of the support. They do not mask values outside it.
// Those with `log_` arguments are for callers that know a logarithm better than its number, as from logits.

/// (a - 1) log x - x - lgamma(a): Gamma(a, 1) at x.
Expr log_gamma_density(const Expr& a, const Expr& x);
Expr log_gamma_density(const Expr& a, const Expr& x, const Expr& log_x);
/// k log(rate) - rate - log k!
Expr log_poisson_mass(const Expr& k, const Expr& rate);
Expr log_poisson_mass(const Expr& k, const Expr& rate, const Expr& log_rate);
/// (a - 1) log x + (b - 1) log y - lbeta(a, b), where y is 1 - x: Beta(a, b) at x.
/// NegativeBinomial(r, p) at k is log_beta_density(k + 1, r, p, q) + log q - log(k + r).
Expr log_beta_density(const Expr& a, const Expr& b, const Expr& x, const Expr& y);
Expr log_beta_density(const Expr& a, const Expr& b, const Expr& x, const Expr& y, const Expr& log_x,
                      const Expr& log_y);
/// log C(n, k) + k log p + (n - k) log q, where q is 1 - p.
/// Multinomial(n, p) at k is the sum of log_poisson_mass(k, n p), less log_poisson_mass(n, n).
Expr log_binomial_mass(const Expr& k, const Expr& n, const Expr& p, const Expr& q);
Expr log_binomial_mass(const Expr& k, const Expr& n, const Expr& p, const Expr& q, const Expr& log_p,
                       const Expr& log_q);

/// The entropy of Gamma(a, 1).
/// Dirichlet's is the sum of gamma_entropy(a), less gamma_entropy(n) + (K - 1) ψ(n), for K shapes that sum to
/// n.
Expr gamma_entropy(const Expr& a);
/// The entropy of Beta(a, b).
Expr beta_entropy(const Expr& a, const Expr& b);
/// KL(Gamma(a, 1) ‖ Gamma(c, 1)) = lgamma(c) - lgamma(a) - (c - a) ψ(a).
/// Dirichlet's KL is the sum of these over the shapes, less that of the shapes' sums.
Expr lgamma_divergence(const Expr& a, const Expr& c);
/// KL(Gamma(a, rate) ‖ Gamma(c, other_rate)).
Expr gamma_kl(const Expr& a, const Expr& rate, const Expr& c, const Expr& other_rate);
/// KL(Beta(a, b) ‖ Beta(c, d)).
Expr beta_kl(const Expr& a, const Expr& b, const Expr& c, const Expr& d);

}  // namespace variate
