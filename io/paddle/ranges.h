#pragma once
// Paddle sums over a count's support with an `arange` whose end depends on a feed. No shape in Variate may
// depend on a value, so such a sum becomes a loop that takes one number of the range on each pass.

#include <functional>

#include "variate/core/graph.h"

namespace variate::paddle {

class Ranges {
 public:
  using Reduction = std::function<Expr(const Expr&)>;

  /// A stand-in for the range, of shape [-1]. The first axis of whatever is computed from it runs over it.
  Expr add(double start, const Expr& end, double step, DType dtype);
  /// Takes note of the nodes that were built for an op's results. Throws if one mixes a range's elements.
  void follow(const Exprs& results);
  bool spans(const Expr& value) const { return spanned_.contains(value.node()); }
  /// The sum, or else the maximum, of what `reduction` gives for each element of the range that x spans.
  Expr reduce(const Expr& x, const Reduction& reduction, bool is_sum) const;

 private:
  struct Range {
    Expr stand_in, end;
    double start, step;
  };
  struct Span {
    /// Keeps the key alive.
    Expr value;
    std::size_t range;
  };

  std::vector<Range> ranges_;
  NodeMap<Span> spanned_;
  /// The serial number of the last node that was followed.
  std::uint64_t newest_ = 0;
};

}  // namespace variate::paddle
