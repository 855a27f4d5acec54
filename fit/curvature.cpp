#include "variate/fit/curvature.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace variate::dense {
namespace {

Matrix with_rows_scaled(Matrix matrix, const Vector& factors) {
  for (Index j = 0; j < matrix.cols(); ++j) {
    for (Index i = 0; i < matrix.rows(); ++i) matrix(i, j) *= factors[i];
  }
  return matrix;
}

}  // namespace

Curvature::Curvature(const Matrix& matrix) : flat(matrix.rows(), 0), units(matrix.rows()) {
  // Rounding leaves about 1e-15 in the scaled matrix, so an eigenvalue above this has three digits.
  constexpr double least_eigenvalue = 1e-12;
  const Index dim = matrix.rows();
  for (Index i = 0; i < dim; ++i) {
    const double diagonal = std::abs(matrix(i, i));
    units[i] = diagonal >= std::numeric_limits<double>::min() ? 1 / std::sqrt(diagonal) : 1;
  }
  const Matrix scaled = with_rows_scaled(with_rows_scaled(matrix, units).transpose(), units);

  // Most are clearly positive definite, and a Cholesky factor takes a tenth of the time of the eigenvectors.
  // The squares of its inverse sum to the reciprocals of the eigenvalues.
  if (const std::optional<Matrix> root = root_of_inverse(scaled);
      root && root->squaredNorm() < 1 / (1000 * least_eigenvalue)) {
    curved = with_rows_scaled(*root, units);
    return;
  }

  const Spectrum spectrum = spectrum_of(scaled);
  const Matrix directions = with_rows_scaled(spectrum.vectors, units);
  const auto is_curved = [](double value) { return std::abs(value) > least_eigenvalue; };
  curved.resize(dim, std::count_if(spectrum.values.begin(), spectrum.values.end(), is_curved));
  flat.resize(dim, dim - curved.cols());
  for (Index j = 0, kept = 0; j < dim; ++j) {
    if (is_curved(spectrum.values[j])) {
      curved.col(kept++) = directions.col(j) / std::sqrt(std::abs(spectrum.values[j]));
    } else {
      flat.col(j - kept) = directions.col(j);
    }
  }
  is_saddle = spectrum.values[0] < -least_eigenvalue;
}

}  // namespace variate::dense
