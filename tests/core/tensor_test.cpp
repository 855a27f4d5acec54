#include "tests/support/checks.h"
#include "variate/eigen.h"

namespace variate::test {
namespace {

TEST_CASE("a view shares the caller's memory, and a constant does not") {
  std::vector<float> memory{1, 2, 3};
  const Tensor view = Tensor::view(memory.data(), {3});
  const Expr constant = view;
  memory[0] = 7;
  CHECK(holds(view, {3}, {7, 2, 3}));
  CHECK(holds(constant, {3}, {1, 2, 3}));
  CHECK(error_of([&] { Tensor::view(std::as_const(memory).data(), {3}).data<float>(); }) ==
        "the tensor is a read-only view");
}

TEST_CASE("a conversion rounds floats and refuses what does not fit") {
  CHECK(Tensor(0.1).item<float>() == 0.1F);
  CHECK(Tensor(3.0).item<std::int32_t>() == 3);
  CHECK(error_of([] { Tensor(Numbers{1, 2.5}).to(DType::int64); }) == "2.5 at [1] does not fit int64");
  CHECK(error_of([] { Tensor(1e300).to(DType::float32); }) == "1e+300 does not fit float32");
  CHECK(error_of([] { Tensor(std::int64_t{1} << 31).to(DType::int32); }) == "2147483648 does not fit int32");
  CHECK(error_of([] { Tensor(2).to(DType::boolean); }) == "2 does not fit bool");
}

TEST_CASE("a shape past the limits is refused before anything is allocated") {
  CHECK(error_of([] {
          Tensor(DType::float32, {1 << 30, 1 << 30});
        }) == "shape [1073741824, 1073741824] has more than 2^56 elements");
  CHECK(error_of([] { Shape::filled(13, 1); }) == "a tensor can have at most 12 dimensions");
  CHECK(error_of([] { Tensor(Numbers{1, 2}, {3}); }) == "a tensor of shape [3] has 3 elements, not 2");
}

TEST_CASE("Eigen's matrices go in and out in either storage order") {
  Eigen::MatrixXd by_columns(2, 3);
  by_columns << 1, 2, 3, 4, 5, 6;
  CHECK(holds(from_eigen(by_columns), {2, 3}, {1, 2, 3, 4, 5, 6}));
  CHECK(holds(from_eigen(by_columns.row(1).array() * 2), {3}, {8, 10, 12}));

  RowMajorMatrix<double> by_rows = by_columns;
  const Tensor view = view_of(by_rows);
  CHECK(view.values<double>().data() == by_rows.data());
  const Tensor product = matmul(view, view, false, true).eval();
  CHECK(as_eigen<double>(product).isApprox(by_columns * by_columns.transpose()));
}

}  // namespace
}  // namespace variate::test
