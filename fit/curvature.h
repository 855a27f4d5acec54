#pragma once

#include "variate/fit/dense.h"

namespace variate::dense {

/// A symmetric matrix, minus a Hessian, split into conjugate directions. It is first scaled to a unit
/// diagonal, so nothing here depends on the units of the coordinates.
struct Curvature {
  explicit Curvature(const Matrix& matrix);

  /// Directions, in columns, each as long as makes the curvature along it 1 or -1. Flat ones are left out.
  Matrix curved;
  /// The directions along which the curvature is lost in rounding, of length 1 after the scaling.
  Matrix flat;
  /// Whether the first of `curved` bends the wrong way for a maximum.
  bool is_saddle = false;
  /// The length of one scaled unit, in each coordinate.
  Vector units;
};

}  // namespace variate::dense
