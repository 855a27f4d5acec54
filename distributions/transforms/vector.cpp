#include "variate/distributions/transforms/vector.h"

#include "variate/core/fail.h"
#include "variate/distributions/builtins.h"
#include "variate/distributions/matrices.h"
#include "variate/ops/joining.h"
#include "variate/ops/statistics.h"

namespace variate {
namespace {

// Along the last axis.
Expr zero_for_each(const Expr& x) { return full_like(sum(x, -1, true), 0); }
Expr without_last(const Expr& x) { return slice(x, {-1}, {0}, {-1}); }
Expr without_first(const Expr& x) { return slice(x, {-1}, {1}, {std::numeric_limits<std::int64_t>::max()}); }
Expr sum_before(const Expr& x) { return concat({zero_for_each(x), without_last(cumsum(x, -1))}, -1); }
Expr sum_from(const Expr& x) { return cumsum(x, -1, true); }

/// The logarithm of how many shares follow each of the n that are broken off.
Expr log_followers(const Expr& x) { return log(size(x, -1) - iota(x, -1)); }

/// The lower triangle of an n by n matrix, row by row. With a gap of 1 it leaves out the diagonal.
struct Packing {
  static Packing of_vectors(const Expr& x, int gap) {
    Packing packing{gap, gap};
    while (packing.count() < x.shape().back()) ++packing.n;
    if (packing.count() != x.shape().back())
      fail("the value's shape is {}, expected a fixed last size of n (n {} 1) / 2", x.shape(),
           gap == 0 ? '+' : '-');
    return packing;
  }
  static Packing of_matrices(const Expr& y, int gap) {
    const std::int64_t n = y.shape().back();
    if (n < 1 || n != y.shape()[y.rank() - 2])
      fail("the value's shape is {}, expected square matrices of a fixed size", y.shape());
    return {n, gap};
  }

  std::int64_t count() const { return (n - gap) * (n - gap + 1) / 2; }
  /// Where each number of the triangle lies among the matrix's elements.
  std::vector<std::int64_t> positions() const {
    std::vector<std::int64_t> each;
    for (std::int64_t i = 0; i < n; ++i) {
      for (std::int64_t j = 0; j <= i - gap; ++j) each.push_back(i * n + j);
    }
    return each;
  }
  Expr pack(const Expr& y) const {
    return gather(reshape(y, Shape::filled(y.rank() - 2, 0) + Shape{n * n}), positions(), -1);
  }
  /// The other elements are 0.
  Expr unpack(const Expr& x) const {
    std::vector<std::int64_t> sources(n * n, count());
    std::int64_t next = 0;
    for (const std::int64_t position : positions()) sources[position] = next++;
    return gather(concat({x, zero_for_each(x)}, -1), Tensor(sources, {n, n}), -1);
  }

  std::int64_t n;
  int gap;
};

}  // namespace

Expr SoftmaxMap::forward(const Expr& x) { return softmax(x); }

Expr StickBreakingMap::log_shares(const Expr& x) {
  const Expr t = x - log_followers(x), zero = zero_for_each(x);
  return concat({log_sigmoid(t), zero}, -1) + concat({zero, cumsum(log_sigmoid(-t), -1)}, -1);
}

/// What is left of the stick is summed from its end, since 1 less the earlier shares would cancel.
Expr StickBreakingMap::inverse(const Expr& y) {
  const Expr taken = without_last(y);
  return log(taken) - log(without_first(sum_from(y))) + log_followers(taken);
}

void AffineTrilMap::prepare() const { expect_vectors_for("shift", shift, scale_tril); }
Expr AffineTrilMap::linear(const Expr& difference) const {
  return times_vector(tril(scale_tril), difference);
}
Expr AffineTrilMap::inverse(const Expr& y) const {
  return squeeze(solve_lower(scale_tril, as_column(y - shift)), -1);
}
Expr AffineTrilMap::forward_log_det_jacobian(const Expr& /*x*/) const {
  return sum(log(abs(diagonal_of(scale_tril))), -1);
}

Expr LowerCholeskyMap::forward(const Expr& x) {
  expect_square(x);
  return where(diagonal_mask(x), as_column(exp(diagonal_of(x))), tril(x));
}

Expr LowerCholeskyMap::inverse(const Expr& y) {
  expect_square(y);
  return where(diagonal_mask(y), as_column(log(diagonal_of(y))), tril(y));
}

Expr PackedCholeskyMap::forward(const Expr& x) {
  return LowerCholeskyMap::forward(Packing::of_vectors(x, 0).unpack(x));
}
Expr PackedCholeskyMap::inverse(const Expr& y) {
  return Packing::of_matrices(y, 0).pack(LowerCholeskyMap::inverse(y));
}
Expr PackedCholeskyMap::forward_log_det_jacobian(const Expr& x) {
  return sum(diagonal_of(Packing::of_vectors(x, 0).unpack(x)), -1);
}

Expr CholeskyProductMap::forward(const Expr& x) { return times_own_transpose(tril(x)); }
Expr CholeskyProductMap::inverse(const Expr& y) { return cholesky_or_nan(y); }
Expr CholeskyProductMap::forward_log_det_jacobian(const Expr& x) {
  return sum(ln2 + (size(x, -1) - iota(x, -1)) * log(diagonal_of(x)), -1);
}

Expr CorrCholeskyMap::forward(const Expr& x) {
  const Packing packing = Packing::of_vectors(x, 1);
  const Expr left = exp(sum_before(packing.unpack(log_sech2(x))) / 2);
  return where(diagonal_mask(left), 1, packing.unpack(tanh(x))) * left;
}

Expr CorrCholeskyMap::inverse(const Expr& y) {
  const Packing packing = Packing::of_matrices(y, 1);
  const Expr squares = sum_from(square(tril(y))), entry = packing.pack(y),
             before = sqrt(packing.pack(squares));
  const Expr after = sqrt(packing.pack(concat({without_first(squares), zero_for_each(y)}, -1)));
  // atanh(entry / before). Where that ratio nears ±1, its digits are in the length that is left after it.
  return where(abs(entry) < after, atanh(entry / before), sign(entry) * log((before + abs(entry)) / after));
}

/// Each log(1 - tanh²) counts once for its own entry, and a half for every later one left of the diagonal.
Expr CorrCholeskyMap::forward_log_det_jacobian(const Expr& x) {
  const Packing packing = Packing::of_vectors(x, 1);
  std::vector<double> weights;
  for (const std::int64_t at : packing.positions()) {
    const std::int64_t later = at / packing.n - at % packing.n - 1;
    weights.push_back(1 + 0.5 * static_cast<double>(later));
  }
  return sum(literal(weights) * log_sech2(x), -1);
}

void register_vector_transforms(DistributionRegistry& registry) {
  registry.add<SoftmaxTransform, StickBreakingTransform, AffineTrilTransform, LowerCholeskyTransform,
               PackedCholeskyTransform, CholeskyProductTransform, PositiveDefiniteTransform,
               CorrCholeskyTransform>();
}

}  // namespace variate
