#pragma once
// The dense linear algebra of a fit. Eigen's products and decompositions are slow to compile, so each is
// instantiated once, behind a plain function.

// Under names of their own: an application may compile these libraries with other flags, which change how
// they allocate, and the linker would mix its copies of their functions with ours.
#define Eigen variate_eigen
#define LBFGSpp variate_lbfgs

#include <Eigen/Core>
#include <cassert>  // which LBFGS++ uses, and Eigen 5 no longer brings
#include <optional>

namespace variate::dense {

using Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

Matrix product(const Matrix& a, const Matrix& b);
/// a x, and aᵀ x.
Vector times(const Matrix& a, const Vector& x);
Vector transpose_times(const Matrix& a, const Vector& x);

/// The upper-triangular B with B Bᵀ the inverse of a symmetric matrix. Nothing unless it is positive
/// definite.
std::optional<Matrix> root_of_inverse(Matrix symmetric);

struct Spectrum {
  /// Ascending.
  Vector values;
  /// In columns.
  Matrix vectors;
};
Spectrum spectrum_of(const Matrix& symmetric);

}  // namespace variate::dense
