// What the walk over all transforms cannot tell.

#include "tests/distributions/walk.h"

namespace variate::test {
namespace {

/// log |det J| from the vector x to these elements of y, which are as many, as half that of J Jᵀ.
Expr log_det_onto(const Expr& y, const Expr& x, const std::vector<std::int64_t>& elements) {
  Exprs rows;
  for (const std::int64_t element : elements)
    rows.push_back(gradients(gather(reshape(y, {dynamic}), element), {x})[0]);
  return sum(log(diagonal(cholesky(matmul(stack(rows), stack(rows), false, true)))));
}

}  // namespace

TEST_CASE(
    "each joint constraint has a one-to-one transform onto it, with the log-determinant of its free "
    "elements") {
  const Expr x = Numbers{-1.5, 0.25, 1, 0.7, -0.1, 0.4};
  const std::vector<std::pair<Constraint, std::vector<std::int64_t>>> sets{
      {simplex, {0, 1, 2, 3, 4, 5}},
      {lower_cholesky, {0, 3, 4, 6, 7, 8}},
      {positive_definite, {0, 3, 4, 6, 7, 8}},
      {correlation_cholesky, {4, 8, 9, 12, 13, 14}}};
  for (const auto& set : sets) {
    INFO(std::string(set.first.name));
    const Transform t = set.first.onto();
    const Expr y = t.forward(x);
    CHECK(set.first.holds(y).eval().item<bool>());
    CHECK(close_to(t.forward_log_det_jacobian(x), log_det_onto(y, x, set.second), 1e-11));
    CHECK(close_to(t.inverse(y.eval()), x, 1e-12));
  }
}

TEST_CASE("the transforms onto vectors and matrices have their usual layout") {
  CHECK(holds(StickBreakingTransform().forward(Numbers{0, 0, 0}), {4}, {0.25, 0.25, 0.25, 0.25}));
  CHECK(holds(CorrCholeskyTransform().forward(atanh(Numbers{0.6, 0.8, -0.6})), {3, 3},
              {1, 0, 0, 0.6, 0.8, 0, 0.8, -0.36, 0.48}));
  CHECK(holds(PackedCholeskyTransform().forward(Numbers{0, 5, ln2}), {2, 2}, {1, 0, 5, 2}));
  const Expr x = array({0, 9, 5, ln2}, {2, 2}), y = PositiveDefiniteTransform().forward(x);
  CHECK(holds(LowerCholeskyTransform().forward(x), {2, 2}, {1, 0, 5, 2}));
  CHECK(holds(y, {2, 2}, {1, 5, 5, 29}));
  CHECK(holds(PositiveDefiniteTransform().inverse(y), {2, 2}, {0, 0, 5, ln2}));
}

TEST_CASE("inverses keep their digits far out") {
  const Expr x = Numbers{40, -50, 30};
  for (const Transform& t :
       std::vector<Transform>{StickBreakingTransform(), CorrCholeskyTransform(), SoftplusTransform()}) {
    INFO(std::string(t.name()));
    CHECK(close_to(t.inverse(t.forward(x).eval()), x, 1e-14));
  }
  CHECK(holds(SoftplusTransform().inverse(1000), {}, {1000}));
}

TEST_CASE("a negative power swaps the tails, and an inverted cdf draws from its distribution") {
  const Expr y = Numbers{1e-3, 2, 1e4};
  const TransformedDistribution powered(LogNormal(1, 0.5), {PowerTransform(-2)});
  CHECK(close_to(powered.log_prob(y), LogNormal(-2, 1).log_prob(y), 1e-14));
  CHECK(close_to(powered.log_survival_function(y), LogNormal(-2, 1).log_survival_function(y), 1e-14));
  CHECK(holds(powered.cdf(Numbers{-1, 0, inf}), {3}, {0, 0, 1}));

  const Laplace target(1, 2000);
  const TransformedDistribution pulled(Uniform(0, 1),
                                       {InvertTransform(CumulativeDistributionTransform(target))});
  CHECK(close_to(pulled.log_prob(y), target.log_prob(y), 1e-14));
  CHECK(close_to(pulled.quantile(0.1), target.quantile(0.1), 1e-14));
}

TEST_CASE("each piece of a stack keeps its own support and direction") {
  const std::vector<Transform> parts{ExpTransform(), AffineTransform(1, -2)};
  const Normal base(Numbers{0, 0}, 1);
  const TransformedDistribution d(base, {StackTransform(parts, -1)});
  const Expr y = array({2, -3, -1, 4}, {2, 2}), first = Numbers{2, -1}, second = Numbers{-3, 4};
  CHECK(close_to(d.log_prob(y), stack({LogNormal(0, 1).log_prob(first), Normal(1, 2).log_prob(second)}, -1),
                 1e-14));
  CHECK(close_to(d.cdf(y), stack({LogNormal(0, 1).cdf(first), Normal(1, 2).cdf(second)}, -1), 1e-14));
  const TransformedDistribution from_front(base, {StackTransform(parts)});
  CHECK(close_to(from_front.log_prob(Numbers{-1, 4}), d.log_prob(Numbers{-1, 4}), 0));
}

TEST_CASE("a triangular affine map of standard noise is a MultivariateNormal") {
  const Expr shift = Numbers{1, -1}, factor = array({1, 0, 2, 3}, {2, 2}), y = Numbers{0.3, 2};
  const TransformedDistribution d(Normal(0, 1), {AffineTrilTransform(shift, -factor)},
                                  {"event_shape", Shape{2}});
  const MultivariateNormal same(shift, {"scale_tril", factor});
  CHECK((close_to(d.log_prob(y), same.log_prob(y), 1e-14) && close_to(d.entropy(), same.entropy(), 1e-14)));
  CHECK(holds(d.covariance(), {2, 2}, {1, 2, 2, 13}));
}

TEST_CASE("a transform refuses a shape that it cannot take") {
  const Expr four = Numbers{1, 2, 3, 4};
  CHECK(error_of([&] { CorrCholeskyTransform().forward(four); }) ==
        "CorrCholeskyTransform: the value's shape is [4], expected a fixed last size of n (n - 1) / 2");
  CHECK(error_of([&] {
          ReshapeTransform(Shape{2}, Shape{2, 1}).forward(four);
        }) == "ReshapeTransform: the value's shape is [4], expected it to end in [2]");
  CHECK(error_of([&] {
          CatTransform({ExpTransform(), TanhTransform()}, 0, Shape{1, 2}).forward(four);
        }) == "CatTransform: the value's shape is [4], expected a size of 3 along axis 0");
  CHECK(error_of([&] { AbsTransform().forward_log_det_jacobian(four); }) ==
        "AbsTransform: forward_log_det_jacobian is not available");
}

}  // namespace variate::test
