// What a Binding makes of its parameters' constraints: checks that end a run, or masks.

#include "variate/core/fail.h"
#include "variate/distributions/binding.h"
#include "variate/ops/checks.h"

namespace variate {

Conditions Binding::conditions() const {
  Conditions all;
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    const ParamSpec& param = schema_->params[i];
    if (param.kind != ParamSpec::Slot::tensor || !arguments_[i].is_set()) continue;
    const Constraint& constraint = param.constraint;
    const Expr& x = arguments_[i].tensor();
    all.push_back({param.name, constraint.in_range(x), constraint.expected});
    if (constraint.joint == nullptr) continue;
    all.push_back(
        {param.name, at_place(param.name, [&] { return constraint.joint(x); }), constraint.joint_expected});
  }
  if (is_complete() && schema_->conditions != nullptr) {
    for (const Condition& condition : schema_->conditions(law_.get())) all.push_back(condition);
  }
  return all;
}

std::map<std::string, Expr> Binding::masks() const {
  std::map<std::string, Expr> masks;
  for (const Condition& condition : conditions()) {
    const std::size_t i = index_of(condition.param);
    const Expr holds =
        all_event(widened(condition.holds, arguments_[i].tensor()), schema_->params[i].constraint.event_rank);
    Expr& mask = masks[condition.param];
    mask = mask.defined() ? mask && holds : holds;
  }
  return masks;
}

void Binding::make_checks() {
  if (options_.validation == Validation::error) {
    for (const Condition& condition : conditions()) {
      const std::string subject = fmt::format("{}: {}", schema_->name, condition.param);
      checks_.push_back(
          require(condition.holds, argument(condition.param).tensor(), subject, condition.expected));
    }
  } else if (options_.validation == Validation::nan) {
    for (const auto& [name, mask] : masks()) valid_ = valid_.defined() ? valid_ && mask : mask;
  }
}

Expr Binding::checked(const Expr& result, int event_rank) const {
  if (!valid_.defined()) return after(result, checks_);
  const Expr valid = per_event(valid_, event_rank);
  // A factor, where a choice would give the gradient 0 and not NaN. Positions have no NaN, and get -1.
  const Expr marked =
      is_float(result.dtype()) ? result * where(valid, 1.0, not_a_number) : where(valid, result, -1);
  return after(with_notes_of(marked, result), checks_);
}

}  // namespace variate
