#pragma once
// What lets one plan serve many sizes. A plan is made at the sizes of its first feeds, but depends only on
// which dimensions are 0, 1 or equal, and on the power of two at or above each. So it stays valid when
// every dynamic size is replaced by another that keeps those facts.

#include <algorithm>
#include <bit>
#include <span>
#include <utility>
#include <vector>

#include "variate/core/expr.h"

namespace variate {

inline std::int64_t power_of_two_above(std::int64_t dim) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(dim)));
}

/// The sizes of one run, as replacements for those that the plan was made at.
class Sizes {
 public:
  std::int64_t operator()(std::int64_t planned) const {
    for (const auto& [from, to] : replacements_) {
      if (from == planned) return to;
    }
    return planned;
  }
  Shape operator()(Shape planned) const {
    for (std::int64_t& dim : planned) dim = (*this)(dim);
    return planned;
  }
  Type operator()(const Expr& planned) const { return {planned.dtype(), (*this)(planned.shape())}; }
  std::vector<Type> operator()(const Exprs& planned) const;

 private:
  friend class SizeRules;
  std::vector<std::pair<std::int64_t, std::int64_t>> replacements_;
};

class SizeRules {
 public:
  /// Notes the dimensions that a node was declared with, which no feed can change.
  void add_declared(const Shape& shape);
  void add_input(const Shape& planned) { inputs_.push_back(planned); }
  /// Notes a node whose shape rule must be run again for new sizes.
  void add_derived(const Expr& planned);

  /// Sets `sizes` for inputs of these shapes. False if they need another plan.
  bool fit(std::span<const Shape> inputs, Sizes& sizes) const;

  bool is_dynamic(std::int64_t planned) const {
    return planned > declared_.back() || !std::binary_search(declared_.begin(), declared_.end(), planned);
  }
  bool is_dynamic(const Shape& planned) const;
  /// The most elements that a tensor of this planned shape can have in any run of the plan.
  std::int64_t bound(const Shape& planned) const;

 private:
  bool bind(Sizes& sizes, const Shape& planned, const Shape& actual) const;

  /// Sorted.
  std::vector<std::int64_t> declared_{0, 1};
  std::vector<Shape> inputs_;
  Exprs derived_;
};

}  // namespace variate
