#pragma once
// Programs that between them reach all the code that the CUDA back end can generate. Each holds many
// computations, since compiling takes most of a test's time.

#include <random>

#include "variate/variate.h"

namespace variate::test {

class Case {
 public:
  /// A new input of numbers from `low` to `high`, with its feed. Its dimensions of 100 or more are dynamic.
  Expr input(const Shape& shape, DType dtype = DType::float64, double low = -2, double high = 2);
  void fetch(const Exprs& values) { fetches = joined(fetches, values); }
  /// Also fetches the slopes of a sum of the value.
  void fetch_with_slopes(const Expr& value, const Exprs& inputs);

  Program program;
  Feeds feeds;
  Exprs fetches;

 private:
  std::mt19937_64 random_{7};
};

/// Every elementwise op that takes this dtype, and for a float every draw.
Case every_lanewise_op(DType dtype);
/// Every method of accumulating, with teams of each kind.
Case reductions();
Case gathers_and_scatters();
/// Every RowsOp but the product.
Case row_ops();
/// In kernels and by cuBLAS.
Case products();

}  // namespace variate::test
