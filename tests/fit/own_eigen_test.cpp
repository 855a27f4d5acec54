// As in an application that is built for AVX, Eigen here allocates in another way than by default.
#define EIGEN_MAX_ALIGN_BYTES 64
#include <Eigen/Core>

#include "tests/fit/static_mode.h"

namespace variate::test {
namespace {

TEST_CASE_FIXTURE(StaticMode, "an application's own Eigen does not disturb a fit") {
  Eigen::VectorXd sample(3);
  sample << 1, 2, 6;
  const Eigen::VectorXd copy = sample;
  const Expr loc = create_parameter("loc", {}, DType::float64, 0);
  CHECK(holds(fit(main, -square(loc - Numbers(copy.begin(), copy.end())))["loc"].value, {}, {3}, 1e-12));
}

}  // namespace
}  // namespace variate::test
