// What must hold for every transform, whatever its formulas.

#include <Eigen/LU>
#include <set>

#include "tests/distributions/walk.h"

namespace variate::test {
namespace {

void for_each_transform(const std::function<void(const TransformRow&, const Transform&)>& test) {
  for (const TransformRow& row : transform_rows()) {
    const Transform t = row.make(constants(row.params));
    INFO(std::string(t.name()), ", row ", &row - transform_rows().data());
    CHECK_NOTHROW(test(row, t));
  }
}

/// log |det| of the Jacobian of the whole of `t.forward(x)`, which must have as many elements as x.
double log_det_by_autodiff(const Transform& t, const Expr& x) {
  const Expr y = reshape(t.forward(x), {dynamic});
  const std::int64_t count = y.shape()[0];
  Eigen::MatrixXd jacobian(count, count);
  for (std::int64_t i = 0; i < count; ++i) {
    const Numbers row = values_of(gradients(slice(y, {0}, {i}, {i + 1}), {x})[0]);
    std::copy(row.begin(), row.end(), jacobian.col(i).data());
  }
  return std::log(std::abs(jacobian.determinant()));
}

}  // namespace

TEST_CASE("every registered transform has a row") {
  std::set<std::string> with_rows;
  for_each_transform([&](const TransformRow&, const Transform& t) { with_rows.emplace(t.name()); });
  for (const auto& named : distribution_registry().entries()) {
    if (named.second.role == DistributionRegistry::Role::transform)
      CHECK_MESSAGE(with_rows.contains(named.first), named.first);
  }
}

TEST_CASE("every transform maps into its codomain, in either dtype") {
  for_each_transform([](const TransformRow& row, const Transform& t) {
    CHECK(all(t.codomain().contains(t.forward(row.x))).eval().item<bool>());
    const Expr single = row.make(constants(row.params, DType::float32)).forward(row.x.to(DType::float32));
    CHECK(single.dtype() == DType::float32);
    CHECK(close_to(cast(single, DType::float64), t.forward(row.x), 1e-5));
    CHECK(slopes_match(row.params, [&](const Exprs& p) { return square(row.make(p).forward(row.x)); }));
  });
}

TEST_CASE("a one-to-one transform's inverse undoes it, and exactly on its own output") {
  for_each_transform([](const TransformRow& row, const Transform& t) {
    if (!t.is_bijective()) return;
    const Expr x = row.x, y = t.forward(x), copy = y.eval();
    CHECK(agree(t.inverse(y), x, 0));
    CHECK(close_to(t.inverse(copy), x, 1e-11));
    CHECK(close_to(t.inverse_log_det_jacobian(copy), -t.forward_log_det_jacobian(x), 1e-11));
    CHECK(t.forward_log_det_jacobian(x).rank() == y.rank() - t.codomain().event_rank());
  });
}

TEST_CASE("log-determinants, directions and linear parts match the Jacobian") {
  for_each_transform([](const TransformRow& row, const Transform& t) {
    const Expr x = row.x, y = t.forward(x);
    // Between sets of different dimension the Jacobian is not square; their own tests cover those.
    if (t.is_bijective() && x.shape().size() == y.shape().size() && !t.codomain().joint &&
        !t.domain().joint) {
      CHECK(close_to(sum(t.forward_log_det_jacobian(x)), log_det_by_autodiff(t, x), 1e-11));
    }
    if (t.is_monotone()) CHECK(agree(as_real(t.increasing()), as_real(gradients(y, {x})[0] > 0), 0));
    if (t.is_affine()) CHECK(close_to(t.linear(x), t.forward(2 * x) - y, 1e-13));
  });
}

}  // namespace variate::test
