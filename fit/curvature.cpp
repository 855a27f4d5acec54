#include "variate/fit/curvature.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <vector>

namespace variate {

Curvature::Curvature(const Eigen::MatrixXd& matrix) {
  // Rounding leaves about 1e-15 in the scaled matrix, so an eigenvalue above this has three digits.
  constexpr double least_eigenvalue = 1e-12;
  const Eigen::ArrayXd diagonal = matrix.diagonal().array().abs();
  units = (diagonal >= std::numeric_limits<double>::min()).select(diagonal.rsqrt(), 1);
  const Eigen::MatrixXd scaled = units.asDiagonal() * matrix * units.asDiagonal();

  // Most are clearly positive definite, and a Cholesky factor takes a tenth of the time of the eigenvectors.
  const Eigen::LLT<Eigen::MatrixXd> factor(scaled);
  if (factor.info() == Eigen::Success && factor.rcond() > 1000 * least_eigenvalue) {
    curved =
        units.asDiagonal() * factor.matrixU().solve(Eigen::MatrixXd::Identity(units.size(), units.size()));
    flat.resize(units.size(), 0);
    return;
  }

  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(scaled);
  const Eigen::VectorXd& values = solver.eigenvalues();
  const Eigen::MatrixXd directions = units.asDiagonal() * solver.eigenvectors();

  std::vector<Eigen::Index> kept, lost;
  for (Eigen::Index i = 0; i < values.size(); ++i)
    (std::abs(values[i]) > least_eigenvalue ? kept : lost).push_back(i);
  curved = directions(Eigen::all, kept) * values(kept).array().abs().rsqrt().matrix().asDiagonal();
  flat = directions(Eigen::all, lost);
  is_saddle = values[0] < -least_eigenvalue;
}

}  // namespace variate
