// The public methods: each checks and converts its arguments, and gives its result the batch's dtype, shape
// and checks.

#include "variate/distributions/distribution.h"

#include <array>
#include <random>

#include "variate/core/fail.h"
#include "variate/distributions/derivation.h"
#include "variate/ops/joining.h"

namespace variate {
namespace {

using State = Distribution::State;

bool gives_indices(const State& d, Method method) {
  return d.support.indices &&
         (method == Method::sample || method == Method::mode || method == Method::quantile);
}

/// The last `event_rank` axes of `result` follow the batch.
Expr finish(const State& d, const Expr& result, const Type& type, int event_rank = 0) {
  return d.binding.checked(widened(with_type_of(result, type), per_event(d.batch_like, event_rank)),
                           event_rank);
}

/// The same for a result that lies in the support.
Expr finish_point(const State& d, Method method, const Expr& x, const Type& type) {
  if (!gives_indices(d, method)) return finish(d, widened(x, d.like), type, d.support.event_rank());
  const Expr index = is_float(x.dtype()) ? where(isnan(x), -1, x) : x;
  return finish(d, widened(index, d.like), {DType::int64}, d.support.event_rank());
}

/// `value` in the dtype that the method computes in. Positions stay exact, in float64.
Expr as_argument(const State& d, const Expr& value, const Type& type) {
  at_place(d.family.schema.name, [&] {
    const int rank = d.support.event_rank();
    const Shape event = d.like.shape().tail(rank);
    if (value.rank() < rank || !may_match(event, value.shape().tail(rank))) {
      fail("the value's shape is {}, expected it to end in the event shape {}", value.shape(), event);
    }
    at_place("the value and the batch", [&] { broadcast(value.shape(), d.like.shape()); });
  });
  return d.support.indices && !is_float(value.dtype()) ? as_real(value) : with_type_of(value, type);
}

template <class Formula>
Expr at_value(const State& d, Method method, const Expr& value, Formula formula) {
  d.expect(method);
  const Type type = d.binding.type_with({value});
  const Expr x = as_argument(d, value, type);
  return finish(d, widened(formula(x), sum_event(x, d.support.event_rank())), type);
}

Expr statistic(const State& d, Method method) {
  d.expect(method);
  const Expr value = d.statistic(method);
  if (method == Method::entropy) return finish(d, value, d.like.type());
  if (method == Method::covariance) return finish(d, value, d.like.type(), 2);
  return finish_point(d, method, value, d.like.type());
}

/// With a seed of its own, a distribution gives each of its draws a seed made from that and the draw's
/// number.
DrawKeys default_keys(const Options& options) {
  if (!options.seed) return {};
  const std::uint64_t seed = *options.seed, draw = (*options.draws)++;
  std::seed_seq words{seed, seed >> 32, draw, draw >> 32};
  return std::mt19937_64(words)();
}

Noise noise_for(const State& d, const Shape& shape, const std::optional<DrawKeys>& keys) {
  if (std::any_of(shape.begin(), shape.end(), [](std::int64_t dim) { return dim < 0; })) {
    fail("{}: the sample shape is {}, expected sizes of 0 or more", d.family.schema.name, shape);
  }
  const Expr like =
      shape.empty() ? d.like : broadcast_to(d.like, shape + Shape::filled(d.like.rank(), dynamic));
  return Noise(like, keys ? *keys : default_keys(d.binding.options()));
}

Expr draw(const State& d, Method method, Noise& noise) {
  d.expect(method);
  const Expr like = noise.like();
  const Expr x = method == Method::sample ? d.sample(noise) : d.rsample(noise);
  noise.set_like(like);
  return finish_point(d, method, x, d.binding.type_with({like}));
}

Expr shape_tensor(const Expr& like, int first, int last) {
  if (first == last) return std::vector<std::int64_t>();
  Exprs dims;
  for (int axis = first; axis < last; ++axis) dims.push_back(cast(size(like, axis), DType::int64));
  return stack(dims);
}

}  // namespace

std::string_view name_of(Method method) {
  static constexpr std::array<std::string_view, method_count> names{"log_prob",
                                                                    "prob",
                                                                    "cdf",
                                                                    "log_cdf",
                                                                    "survival_function",
                                                                    "log_survival_function",
                                                                    "log_prob_between",
                                                                    "quantile",
                                                                    "mean",
                                                                    "variance",
                                                                    "stddev",
                                                                    "mode",
                                                                    "entropy",
                                                                    "covariance",
                                                                    "sample",
                                                                    "rsample"};
  return names[static_cast<int>(method)];
}

Distribution::Distribution(const FamilyDefinition& family, Binding binding)
    : state_(std::make_shared<const State>(family, std::move(binding))) {}

const Binding& Distribution::binding() const {
  if (state_ == nullptr) fail("the Distribution is empty");
  return state_->binding;
}

const State& Distribution::state() const {
  binding().law();
  return *state_;
}

const FamilyDefinition& Distribution::family() const {
  binding();
  return state_->family;
}

Distribution Distribution::copy(const NamedArguments& overrides, Caller caller) const {
  const CallerScope scope(caller);
  return overrides.empty() ? *this : Distribution(family(), binding().with(overrides));
}

Distribution Distribution::with(Validation validation) const {
  return binding().options().validation == validation ? *this
                                                      : Distribution(family(), binding().with(validation));
}

bool Distribution::has(Method method) const { return state().has(method); }
const Support& Distribution::support() const { return state().support; }
const Expr& Distribution::like() const { return state().like; }
const Expr& Distribution::batch_like() const { return state().batch_like; }
std::optional<Distribution> Distribution::equivalent() const { return state().equivalent; }
Expr Distribution::batch_shape_tensor() const { return shape_tensor(like(), 0, batch_like().rank()); }
Expr Distribution::event_shape_tensor() const {
  return shape_tensor(like(), batch_like().rank(), like().rank());
}

std::map<std::string, Expr> Distribution::validate(const Expr& value) const {
  std::map<std::string, Expr> masks = binding().masks();
  if (!value.defined()) return masks;
  const std::optional<Constraint>& fixed = family().fixed_support;
  masks["value"] = (fixed ? Support(*fixed) : with(Validation::none).support()).contains(value);
  return masks;
}

Expr Distribution::log_prob(const Expr& value, const NamedArguments& overrides, Caller caller) const {
  const CallerScope scope(caller);
  const Distribution d = copy(overrides);
  return at_value(d.state(), Method::log_prob, value, [&](const Expr& x) { return d.state().log_prob(x); });
}

Expr Distribution::prob(const Expr& value, const NamedArguments& overrides, Caller caller) const {
  const CallerScope scope(caller);
  const Distribution d = copy(overrides);
  return at_value(d.state(), Method::prob, value, [&](const Expr& x) { return d.state().prob(x); });
}

Expr Distribution::tail(Method which, const Expr& value) const {
  if (which < Method::cdf || which > Method::log_survival_function) fail("{} is not a tail", name_of(which));
  return at_value(state(), which, value, [&](const Expr& x) { return state().tail(which, x); });
}

Expr Distribution::cdf(const Expr& value, const NamedArguments& overrides, Caller caller) const {
  const CallerScope scope(caller);
  return copy(overrides).tail(Method::cdf, value);
}
Expr Distribution::log_cdf(const Expr& value, const NamedArguments& overrides, Caller caller) const {
  const CallerScope scope(caller);
  return copy(overrides).tail(Method::log_cdf, value);
}
Expr Distribution::survival_function(const Expr& value, const NamedArguments& overrides,
                                     Caller caller) const {
  const CallerScope scope(caller);
  return copy(overrides).tail(Method::survival_function, value);
}
Expr Distribution::log_survival_function(const Expr& value, const NamedArguments& overrides,
                                         Caller caller) const {
  const CallerScope scope(caller);
  return copy(overrides).tail(Method::log_survival_function, value);
}

Expr Distribution::log_prob_between(const Expr& low, const Expr& high, const NamedArguments& overrides,
                                    Caller caller) const {
  const CallerScope scope(caller);
  const Distribution given = copy(overrides);
  const State& d = given.state();
  d.expect(Method::log_prob_between);
  const Type type = d.binding.type_with({low, high});
  return finish(d, d.log_prob_between(as_argument(d, low, type), as_argument(d, high, type)), type);
}

Expr Distribution::quantile(const Expr& p, const NamedArguments& overrides, Caller caller) const {
  const CallerScope scope(caller);
  const Distribution given = copy(overrides);
  const State& d = given.state();
  d.expect(Method::quantile);
  const Type type = d.binding.type_with({p});
  const Expr level = as_argument(d, with_type_of(p, type), type);
  return finish_point(d, Method::quantile, where(level >= 0 && level <= 1, d.quantile(level), not_a_number),
                      type);
}

Expr Distribution::quantile_at(const Level& level) const {
  const State& d = state();
  d.expect(Method::quantile);
  const Type type = d.binding.type_with({level.p, level.q, level.log_p, level.log_q});
  const auto typed = [&](const Expr& form) { return as_argument(d, with_type_of(form, type), type); };
  const Expr x = d.quantile_at({typed(level.p), typed(level.q), typed(level.log_p), typed(level.log_q)});
  return finish_point(d, Method::quantile, x, type);
}

Expr Distribution::mean(const NamedArguments& overrides, Caller caller) const {
  const CallerScope scope(caller);
  return statistic(copy(overrides).state(), Method::mean);
}
Expr Distribution::variance(const NamedArguments& overrides, Caller caller) const {
  const CallerScope scope(caller);
  return statistic(copy(overrides).state(), Method::variance);
}
Expr Distribution::stddev(const NamedArguments& overrides, Caller caller) const {
  const CallerScope scope(caller);
  return statistic(copy(overrides).state(), Method::stddev);
}
Expr Distribution::mode(const NamedArguments& overrides, Caller caller) const {
  const CallerScope scope(caller);
  return statistic(copy(overrides).state(), Method::mode);
}
Expr Distribution::entropy(const NamedArguments& overrides, Caller caller) const {
  const CallerScope scope(caller);
  return statistic(copy(overrides).state(), Method::entropy);
}
Expr Distribution::covariance(const NamedArguments& overrides, Caller caller) const {
  const CallerScope scope(caller);
  return statistic(copy(overrides).state(), Method::covariance);
}

Expr Distribution::sample_with(Noise& noise) const {
  return stop_gradient(draw(state(), Method::sample, noise));
}
Expr Distribution::rsample_with(Noise& noise) const { return draw(state(), Method::rsample, noise); }

Expr Distribution::sample(const Shape& shape, std::optional<DrawKeys> keys, const NamedArguments& overrides,
                          Caller caller) const {
  const CallerScope scope(caller);
  const Distribution d = copy(overrides);
  Noise noise = noise_for(d.state(), shape, keys);
  return d.sample_with(noise);
}

Expr Distribution::rsample(const Shape& shape, std::optional<DrawKeys> keys, const NamedArguments& overrides,
                           Caller caller) const {
  const CallerScope scope(caller);
  const Distribution d = copy(overrides);
  Noise noise = noise_for(d.state(), shape, keys);
  return d.rsample_with(noise);
}

}  // namespace variate
