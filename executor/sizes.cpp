#include "variate/executor/sizes.h"

#include <bit>

#include "variate/core/error.h"
#include "variate/core/op.h"

namespace variate {
namespace {

std::int64_t power_of_two_above(std::int64_t dim) { return std::bit_ceil(static_cast<std::uint64_t>(dim)); }

}  // namespace

std::int64_t Sizes::operator()(std::int64_t planned) const {
  for (const auto& [from, to] : replacements_) {
    if (from == planned) return to;
  }
  return planned;
}

Shape Sizes::operator()(Shape planned) const {
  for (std::int64_t& dim : planned) dim = (*this)(dim);
  return planned;
}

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

bool SizeRules::is_dynamic(std::int64_t planned) const {
  return !std::ranges::binary_search(declared_, planned);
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

bool SizeRules::bind(Sizes& sizes, const Shape& planned, const Shape& actual) const {
  for (int axis = 0; axis < planned.rank(); ++axis) {
    const std::pair replacement(planned[axis], actual[axis]);
    if (!is_dynamic(planned[axis]) || !is_dynamic(actual[axis])) {
      if (planned[axis] != actual[axis]) return false;
      continue;
    }
    const auto known = std::ranges::find_if(sizes.replacements_, [&](const auto& other) {
      return other.first == replacement.first || other.second == replacement.second;
    });
    if (known != sizes.replacements_.end()) {
      if (*known != replacement) return false;
    } else {
      if (power_of_two_above(planned[axis]) != power_of_two_above(actual[axis])) return false;
      sizes.replacements_.push_back(replacement);
    }
  }
  return true;
}

std::optional<Sizes> SizeRules::fit(std::span<const Shape> inputs) const {
  Sizes sizes;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!bind(sizes, inputs_[i], inputs[i])) return {};
  }
  try {
    for (const Expr& node : derived_) {
      if (!bind(sizes, node.shape(), node->op.infer(sizes(node->args), node->attrs).shape)) return {};
    }
  } catch (const Error&) {
    return {};  // planning afresh reports it, with its place
  }
  return sizes;
}

}  // namespace variate
