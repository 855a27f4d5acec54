// A family defined outside the library, then used in a mixture, a truncation and a KL.

#include <variate/variate.h>

#include <cmath>
#include <cstdio>
#include <vector>

using namespace variate;

/// The length of a vector of two independent Normal(0, scale) numbers.
struct RayleighLaw {
  Expr scale;
  static constexpr auto name = "Rayleigh";
  static constexpr auto support = nonnegative;
  static constexpr std::array params{Param{"scale", &RayleighLaw::scale, positive}};

  Expr log_prob(const Expr& x) const { return log(x / square(scale)) + log_survival_function(x); }
  Expr log_survival_function(const Expr& x) const { return -square(x / scale) / 2; }
  Expr mean() const { return scale * std::sqrt(pi / 2); }
  Expr variance() const { return (2 - pi / 2) * square(scale); }
  Expr kl_divergence(const RayleighLaw& q) const {
    const Expr r = square(scale / q.scale);
    return r - 1 - log(r);
  }
};
using Rayleigh = Family<RayleighLaw>;

int main() {
  const auto show = [](const char* what, const Expr& x) {
    std::printf("%-22s %.6f\n", what, x.eval().item<double>());
  };
  const Expr scale = Tensor(2.0);
  const Rayleigh wind(scale);
  // The law has no quantile: this one is found by a search, and differentiated implicitly.
  show("median", wind.quantile(0.5));
  show("d median / d scale", gradients(wind.quantile(0.5), {scale})[0]);

  const MixtureSameFamily seasons(Categorical({"probs", std::vector{0.7, 0.3}}),
                                  Rayleigh(std::vector{2.0, 5.0}));
  show("mixture mean", seasons.mean());
  show("mixture 99% point", seasons.quantile(0.99));
  show("median of a storm", Truncated(wind, 100, infinity).quantile(0.5));
  show("KL", kl_divergence(wind, Rayleigh(5)));
}
