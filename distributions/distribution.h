#pragma once

#include <map>
#include <optional>

#include "variate/core/caller.h"
#include "variate/distributions/binding.h"
#include "variate/distributions/support.h"

namespace variate {

enum class Method {
  log_prob,
  prob,
  cdf,
  log_cdf,
  survival_function,
  log_survival_function,
  log_prob_between,
  quantile,
  mean,
  variance,
  stddev,
  mode,
  entropy,
  covariance,
  sample,
  rsample,
};
inline constexpr int method_count = static_cast<int>(Method::rsample) + 1;
std::string_view name_of(Method method);

/// The other side: `cdf` for `survival_function`, `log_survival_function` for `log_cdf`, and back.
Method opposite_tail(Method tail);
/// What a tail is below the whole support (0 for `cdf`), or above it.
double tail_below_support(Method tail);
inline double tail_above_support(Method tail) { return tail_below_support(opposite_tail(tail)); }

/// A batch of distributions of any family: a cheap handle to an immutable object.
///
/// Each method builds nodes. `overrides` gives parameters that were left unset, or replaces them for one
/// call.
class Distribution {
 public:
  /// Stands for "no distribution".
  Distribution() = default;
  Distribution(const FamilyDefinition& family, Binding binding);

  Expr log_prob(const Expr& value, const NamedArguments& overrides = {},
                Caller caller = Caller::here()) const;
  Expr prob(const Expr& value, const NamedArguments& overrides = {}, Caller caller = Caller::here()) const;
  /// Paddle's other name for `prob`.
  Expr probs(const Expr& value, Caller caller = Caller::here()) const { return prob(value, {}, caller); }
  Expr cdf(const Expr& value, const NamedArguments& overrides = {}, Caller caller = Caller::here()) const;
  Expr log_cdf(const Expr& value, const NamedArguments& overrides = {}, Caller caller = Caller::here()) const;
  Expr survival_function(const Expr& value, const NamedArguments& overrides = {},
                         Caller caller = Caller::here()) const;
  Expr log_survival_function(const Expr& value, const NamedArguments& overrides = {},
                             Caller caller = Caller::here()) const;
  /// Any of the four above.
  Expr tail(Method which, const Expr& value) const;
  /// log P(low < X <= high). Either end may be infinite.
  Expr log_prob_between(const Expr& low, const Expr& high, const NamedArguments& overrides = {},
                        Caller caller = Caller::here()) const;
  /// The least x at which the cdf reaches p. NaN unless p is from 0 to 1.
  Expr quantile(const Expr& p, const NamedArguments& overrides = {}, Caller caller = Caller::here()) const;
  /// The same at a level that p alone would round, such as `Level::of(1e-30).flipped()`.
  Expr quantile_at(const Level& level) const;

  Expr mean(const NamedArguments& overrides = {}, Caller caller = Caller::here()) const;
  Expr variance(const NamedArguments& overrides = {}, Caller caller = Caller::here()) const;
  Expr stddev(const NamedArguments& overrides = {}, Caller caller = Caller::here()) const;
  Expr mode(const NamedArguments& overrides = {}, Caller caller = Caller::here()) const;
  Expr entropy(const NamedArguments& overrides = {}, Caller caller = Caller::here()) const;
  /// Of a family whose events are vectors.
  Expr covariance(const NamedArguments& overrides = {}, Caller caller = Caller::here()) const;

  /// KL(this ‖ other).
  Expr kl_divergence(const Distribution& other, const NamedArguments& overrides = {},
                     Caller caller = Caller::here()) const;
  /// Against a registered family, such as `kl_divergence("Normal", {0.0, 1.0})`.
  Expr kl_divergence(std::string_view family, const std::vector<Argument>& arguments,
                     const NamedArguments& overrides = {}, Caller caller = Caller::here()) const;
  Expr cross_entropy(const Distribution& other, const NamedArguments& overrides = {},
                     Caller caller = Caller::here()) const;
  Expr cross_entropy(std::string_view family, const std::vector<Argument>& arguments,
                     const NamedArguments& overrides = {}, Caller caller = Caller::here()) const;

  /// Draws of `shape` + batch + event, with no gradient. `keys` may be a seed or a Generator.
  Expr sample(const Shape& shape = {}, std::optional<DrawKeys> keys = {},
              const NamedArguments& overrides = {}, Caller caller = Caller::here()) const;
  /// The same, but differentiable in the parameters.
  Expr rsample(const Shape& shape = {}, std::optional<DrawKeys> keys = {},
               const NamedArguments& overrides = {}, Caller caller = Caller::here()) const;
  /// For a family built on this one: a draw of the shape of `noise`, which `like()` must broadcast to.
  Expr sample_with(Noise& noise) const;
  Expr rsample_with(Noise& noise) const;

  /// Whether the family has the method, as a formula or derived from others.
  bool has(Method method) const;
  /// The family's name.
  std::string_view name() const { return binding().schema().name; }
  /// The dtype of the parameters: float64 if all are literals.
  DType dtype() const { return binding().like().dtype(); }
  std::optional<std::uint64_t> seed() const { return binding().options().seed; }
  bool validate_args() const { return binding().options().validation == Validation::error; }
  /// The parameters that are set.
  NamedArguments parameters() const { return binding().arguments(); }
  const Argument& parameter(std::string_view name) const { return binding().argument(name); }
  const Support& support() const;
  /// For each tensor parameter that is set, and under "value" for a value if one is given, where it is valid.
  std::map<std::string, Expr> validate(const Expr& value = {}) const;

  /// A dimension that the feed sets is -1.
  Shape batch_shape() const { return batch_like().shape(); }
  Shape event_shape() const { return like().shape().from(like().rank() - event_rank()); }
  /// The shapes as int64 vectors, computed at run time.
  Expr batch_shape_tensor() const;
  Expr event_shape_tensor() const;
  int event_rank() const { return support().event_rank(); }
  bool is_scalar_batch() const { return batch_shape().empty(); }
  bool is_scalar_event() const { return event_rank() == 0; }
  /// Never to be computed: they lend the dtype, and the shape of one draw or of the batch.
  const Expr& like() const;
  const Expr& batch_like() const;

  /// The same family with some parameters or options replaced.
  Distribution copy(const NamedArguments& overrides = {}, Caller caller = Caller::here()) const;
  Distribution with(Validation validation) const;
  /// The distribution that the family is defined by, as LogNormal is by a TransformedDistribution.
  std::optional<Distribution> equivalent() const;

  const FamilyDefinition& family() const;
  const Binding& binding() const;

  struct State;

 private:
  friend struct State;
  /// Throws if a parameter is missing.
  const State& state() const;

  std::shared_ptr<const State> state_;
};

/// KL(p ‖ q). Throws if no formula is known for the pair; see `register_kl`.
Expr kl_divergence(const Distribution& p, const Distribution& q, Caller caller = Caller::here());
/// Whether a formula is known for the pair of families, or for those that define them.
bool has_kl_divergence(const Distribution& p, const Distribution& q);

}  // namespace variate
