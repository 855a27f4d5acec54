#pragma once

#include "variate/core/generator.h"
#include "variate/core/op.h"
#include "variate/ops/math/philox.h"

namespace variate {

/// What a run contributes to the key of each of its draws.
struct RunKey {
  Generator generator;
  /// The passes of the enclosing loops, folded into one number; 0 outside any loop.
  std::uint64_t passes = 0;

  /// The key of one pass of a loop's body.
  RunKey in_pass(std::uint64_t pass) const;
};

/// What a node contributes, from the attrs that DrawKeys gave it.
class DrawKey {
 public:
  explicit DrawKey(const Attrs& attrs);
  math::Key in(const RunKey& run) const;

 private:
  std::uint64_t ordinal_;
  std::optional<std::uint64_t> seed_, run_;
};

/// The graph's side of a draw's struct. Its operands are the parameters, and a last argument lends its shape
/// and dtype. A back end finds its kernel by name.
class DrawOp : public Op {
 public:
  DrawOp(Signature signature, std::size_t arity, int cost)
      : Op(std::move(signature), Kind::draw, arity), cost(cost) {}

  /// One element, by scalar code.
  virtual void eval(DType dtype, math::Key key, std::int64_t index, const std::byte* const* params,
                    std::byte* out) const = 0;

  const int cost;
};

}  // namespace variate
