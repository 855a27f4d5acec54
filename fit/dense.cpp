#include "variate/fit/dense.h"

#include <Eigen/Eigenvalues>

namespace variate::dense {

Matrix product(const Matrix& a, const Matrix& b) {
  Matrix result(a.rows(), b.cols());
  result.noalias() = a * b;
  return result;
}

Vector times(const Matrix& a, const Vector& x) {
  Vector result = Vector::Zero(a.rows());
  for (Index j = 0; j < a.cols(); ++j) result += x[j] * a.col(j);
  return result;
}

Vector transpose_times(const Matrix& a, const Vector& x) {
  Vector result(a.cols());
  for (Index j = 0; j < a.cols(); ++j) result[j] = a.col(j).dot(x);
  return result;
}

// Cholesky's elimination, with the same steps taken on the columns of the identity.
std::optional<Matrix> root_of_inverse(Matrix symmetric) {
  const Index n = symmetric.rows();
  Matrix root = Matrix::Identity(n, n);
  for (Index j = 0; j < n; ++j) {
    for (Index k = 0; k < j; ++k) {
      const double share = symmetric(j, k);
      symmetric.col(j).segment(j, n - j) -= share * symmetric.col(k).segment(j, n - j);
      root.col(j).segment(0, k + 1) -= share * root.col(k).segment(0, k + 1);
    }
    if (!(symmetric(j, j) > 0)) return {};
    const double pivot = std::sqrt(symmetric(j, j));
    symmetric.col(j) /= pivot;
    root.col(j) /= pivot;
  }
  return root;
}

// The solver can take the matrix itself, but compiles several kinds of blocked product to undo the
// reflections.
Spectrum spectrum_of(const Matrix& symmetric) {
  const Index n = symmetric.rows();
  const double scale = std::max(symmetric.cwiseAbs().maxCoeff(), 1.0);
  const Eigen::Tridiagonalization<Matrix> reduced(symmetric / scale);
  Eigen::SelfAdjointEigenSolver<Matrix> solver;
  solver.computeFromTridiagonal(reduced.diagonal(), reduced.subDiagonal());
  Matrix vectors = solver.eigenvectors();
  const Vector weights = reduced.householderCoefficients();
  for (Index k = n - 1; k-- > 0;) {
    Vector normal = reduced.packedMatrix().col(k).tail(n - k - 1);
    normal[0] = 1;
    for (Index j = 0; j < n; ++j) {
      auto column = vectors.col(j).segment(k + 1, normal.size());
      column -= weights[k] * column.dot(normal) * normal;
    }
  }
  return {scale * solver.eigenvalues(), vectors};
}

}  // namespace variate::dense
