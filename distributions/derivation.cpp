#include "variate/distributions/derivation.h"

#include <algorithm>

#include "variate/core/fail.h"
#include "variate/distributions/noted_log.h"
#include "variate/ops/views.h"

namespace variate {

using State = Distribution::State;

State::State(const FamilyDefinition& family, Binding bound) : family(family), binding(std::move(bound)) {
  if (!binding.is_complete()) return;
  at_place(family.schema.name, [&] {
    law = binding.law();
    if (family.equivalent != nullptr) {
      const UncheckedScope scope;  // `with` would otherwise make every part a second time
      equivalent = family.equivalent(law).with(Validation::none);
    }
    if (family.support != nullptr) {
      support = family.support(law);
    } else if (family.fixed_support) {
      support = *family.fixed_support;
    } else if (equivalent) {
      support = equivalent->support();
    } else {
      fail("the law has no support");
    }

    const int rank = support.event_rank();
    like = per_event(binding.like(), rank);
    if (family.like != nullptr) {
      like = widened(like, family.like(law));
    } else if (equivalent) {
      like = widened(like, equivalent->like());
    } else {
      for (const ParamSpec& param : family.schema.params) {
        const Argument& argument = binding.argument(param.name);
        if (rank > 0 && param.constraint.event_rank == rank && argument.is_set())
          like = widened(like, argument.tensor());
      }
    }
    batch_like = sum_event(like, rank);
  });
}

bool is_made_of_others(const FamilyDefinition& family) {
  return std::ranges::any_of(family.schema.params, [](const ParamSpec& param) {
    return param.kind == ParamSpec::Slot::distribution;
  });
}

std::shared_ptr<const State> State::unchecked() const {
  return std::make_shared<const State>(family, binding.with(Validation::none));
}

bool State::owns(Method method) const {
  if (family.has != nullptr && !family.has(law, method)) return false;
  switch (method) {
    case Method::log_prob: return family.log_prob != nullptr;
    case Method::prob: return family.prob != nullptr;
    case Method::cdf: return family.cdf != nullptr || family.tail != nullptr;
    case Method::log_cdf: return family.log_cdf != nullptr || family.tail != nullptr;
    case Method::survival_function: return family.survival_function != nullptr || family.tail != nullptr;
    case Method::log_survival_function:
      return family.log_survival_function != nullptr || family.tail != nullptr;
    case Method::log_prob_between: return family.log_prob_between != nullptr;
    case Method::quantile: return family.quantile != nullptr || family.quantile_at != nullptr;
    case Method::mean: return family.mean != nullptr;
    case Method::variance: return family.variance != nullptr;
    case Method::stddev: return family.stddev != nullptr;
    case Method::mode: return family.mode != nullptr;
    case Method::entropy: return family.entropy != nullptr;
    case Method::covariance: return family.covariance != nullptr;
    case Method::sample: return family.sample != nullptr;
    default: return family.rsample != nullptr;
  }
}

bool State::owns_a_tail() const {
  return owns(Method::cdf) || owns(Method::log_cdf) || owns(Method::survival_function) ||
         owns(Method::log_survival_function);
}

const State* State::lender(Method method) const {
  return equivalent && equivalent->has(method) ? &equivalent->state() : nullptr;
}

bool State::has(Method method) const {
  if (owns(method) || lender(method) != nullptr) return true;
  const bool is_smooth = !support.discrete && (owns(Method::log_prob) || owns(Method::prob) ||
                                               lender(Method::log_prob) != nullptr);
  switch (method) {
    case Method::log_prob:
    case Method::prob: return owns(Method::log_prob) || owns(Method::prob);
    case Method::cdf:
    case Method::log_cdf:
    case Method::survival_function:
    case Method::log_survival_function: return owns_a_tail();
    case Method::log_prob_between: return has(Method::cdf);
    case Method::quantile: return has(Method::cdf) && (is_smooth || support.kind.whole);
    case Method::variance:
    case Method::stddev: return owns(Method::variance) || owns(Method::stddev) || owns(Method::covariance);
    case Method::sample: return owns(Method::rsample) || has(Method::quantile);
    case Method::rsample: return !support.discrete && has(Method::quantile);
    default: return false;
  }
}

void State::expect(Method method) const {
  if (!has(method)) fail<Unavailable>("{}: {} is not available", family.schema.name, name_of(method));
}

Expr State::formula_argument(const Expr& x) const {
  if (!support.indices || support.event_rank() > 0) return x;
  return cast(where(x >= 0 && x <= support.high, x, 0), DType::int64);
}

Expr State::log_prob(const Expr& x) const {
  if (!owns(Method::log_prob) && !owns(Method::prob)) return lender(Method::log_prob)->log_prob(x);
  const Expr at = formula_argument(x);
  Expr inside = owns(Method::log_prob) ? family.log_prob(law, at) : log(family.prob(law, at));
  if (family.masks_itself) return inside;
  Expr plain = masked(support.excludes(x), -infinity,
                      support.indices ? where(isnan(x), not_a_number, inside) : inside);
  const Expr t = family.log_prob_at_log != nullptr ? noted_log(x) : Expr();
  return t.defined() ? where(!keeps_its_log(x) && isfinite(t), family.log_prob_at_log(law, t), plain) : plain;
}

Expr State::prob(const Expr& x) const {
  if (!owns(Method::prob)) {
    return owns(Method::log_prob) ? exp(log_prob(x)) : lender(Method::prob)->prob(x);
  }
  Expr inside = family.prob(law, formula_argument(x));
  if (family.masks_itself) return inside;
  return masked(support.excludes(x), 0, support.indices ? where(isnan(x), not_a_number, inside) : inside);
}

Expr State::statistic(Method method) const {
  if (owns(method)) {
    switch (method) {
      case Method::mean: return family.mean(law);
      case Method::variance: return family.variance(law);
      case Method::stddev: return family.stddev(law);
      case Method::mode: return family.mode(law);
      case Method::entropy: return family.entropy(law);
      default: return family.covariance(law);
    }
  }
  if (method == Method::variance && owns(Method::stddev)) return square(family.stddev(law));
  if (method == Method::variance && owns(Method::covariance))
    return diagonal(family.covariance(law), 0, -2, -1);
  if (method == Method::stddev && (owns(Method::variance) || owns(Method::covariance))) {
    return sqrt(statistic(Method::variance));
  }
  return lender(method)->statistic(method);
}

Expr State::sample(Noise& noise) const {
  if (owns(Method::sample)) return family.sample(law, noise);
  if (owns(Method::rsample)) return family.rsample(law, noise);
  if (const State* other = lender(Method::sample)) return other->sample(noise);
  return quantile(noise.uniform());
}

Expr State::rsample(Noise& noise) const {
  if (owns(Method::rsample)) return family.rsample(law, noise);
  if (const State* other = lender(Method::rsample)) return other->rsample(noise);
  if (owns(Method::sample) && has(Method::cdf)) return with_implicit_gradient(family.sample(law, noise));
  return quantile(noise.uniform());
}

}  // namespace variate
