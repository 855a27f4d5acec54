#include "variate/executor/sizes.h"

#include "variate/core/error.h"
#include "variate/core/op.h"

namespace variate {

std::vector<Type> Sizes::operator()(const Exprs& planned) const {
  std::vector<Type> types;
  types.reserve(planned.size());
  for (const Expr& value : planned) types.push_back((*this)(value));
  return types;
}

void SizeRules::add_declared(const Shape& shape) {
  for (const std::int64_t dim : shape) {
    if (dim != dynamic && is_dynamic(dim)) declared_.insert(std::ranges::upper_bound(declared_, dim), dim);
  }
}

void SizeRules::add_derived(const Expr& planned) {
  const bool only_moves_units =
      planned->op.kind == Kind::reshape && planned.shape().squeezed() == planned->args[0].shape().squeezed();
  if (!only_moves_units) derived_.push_back(planned);
}

bool SizeRules::is_dynamic(const Shape& planned) const {
  return std::any_of(planned.begin(), planned.end(), [&](std::int64_t dim) { return is_dynamic(dim); });
}

std::int64_t SizeRules::bound(const Shape& planned) const {
  constexpr double beyond_any_memory = 0x1p58;
  double product = 1;
  for (const std::int64_t dim : planned)
    product *= static_cast<double>(is_dynamic(dim) ? power_of_two_above(dim) : dim);
  return static_cast<std::int64_t>(std::min(product, beyond_any_memory));
}

inline bool SizeRules::bind(Sizes& sizes, const Shape& planned, const Shape& actual) const {
  const auto bind_dim = [&](std::int64_t was, std::int64_t now) {
    for (const auto& [from, to] : sizes.replacements_) {
      if (from == was || to == now) return from == was && to == now;
    }
    if (!is_dynamic(was)) return was == now;
    if (power_of_two_above(was) != power_of_two_above(now) || !is_dynamic(now)) return false;
    sizes.replacements_.push_back({was, now});
    return true;
  };
  return std::equal(planned.begin(), planned.end(), actual.begin(), bind_dim);
}

bool SizeRules::fit(std::span<const Shape> inputs, Sizes& sizes) const {
  sizes.replacements_.clear();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!bind(sizes, inputs_[i], inputs[i])) return false;
  }
  try {
    return std::ranges::all_of(derived_, [&](const Expr& node) {
      return bind(sizes, node.shape(), node->op.infer(sizes(node->args), node->attrs).shape);
    });
  } catch (const Error&) {
    return false;  // planning afresh reports it, with its place
  }
}

}  // namespace variate
