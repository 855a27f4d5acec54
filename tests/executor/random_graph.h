#pragma once

#include <random>

#include "variate/variate.h"

namespace variate::test {

/// A random Program of broadcasts, reductions, views and elementwise ops, all made from one seed.
/// Every fifth seed adds loops and branches.
class RandomGraph {
 public:
  enum class Values {
    /// Small whole numbers, NaN and infinities, through ops that keep them whole: every order of
    /// evaluation gives the same result, so steps and ties are safe to use.
    whole,
    /// Real numbers, NaN and infinities, through continuous ops and draws.
    real,
    /// Finite real numbers through differentiable ops.
    smooth,
  };

  RandomGraph(std::uint64_t seed, Values values, DType dtype, std::int64_t max_elements);

  /// Fresh feeds. `growth` is added to every dimension that is dynamic and above 1.
  Feeds feeds(std::int64_t growth = 0);

  Program program;
  Exprs inputs, outputs;

 private:
  /// A value, and its twin on inputs of static shape, which shows whether an op can take it.
  struct Pair {
    Expr value, twin;
  };
  using Step = std::function<Expr(const Expr&, const Expr&, const Expr&)>;

  std::int64_t below(std::int64_t limit) { return static_cast<std::int64_t>(random_() % limit); }
  template <class T>
  T one_of(const std::vector<T>& choices) {
    return choices[below(std::ssize(choices))];
  }
  const Pair& recent();
  void add_input(const Shape& dims);
  Step random_step(const Shape& shape);
  Step elementwise_step();
  Step reduction_step(int rank);
  Step layout_step(const Shape& shape);
  Step control_step(int rank, int depth);
  Step bounded(const Step& step);

  std::mt19937_64 random_;
  Values values_;
  DType dtype_;
  bool has_control_;
  std::vector<Shape> input_shapes_;
  std::vector<Pair> pool_;
};

/// VARIATE_GRAPHS multiplies the number of graphs, for a longer search.
std::uint64_t graphs(std::uint64_t usual);

/// Where the two differ by more than `tolerance` times the largest finite value, or 1; empty if nowhere.
std::string difference(const Tensor& got, const Tensor& want, double tolerance);

}  // namespace variate::test
