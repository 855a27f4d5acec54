#pragma once
// The tables that the generic tests walk. A registered family or transform that has no row fails them.

#include <functional>
#include <vector>

#include "variate/distributions/distribution.h"
#include "variate/distributions/transform.h"

namespace variate::test {

/// Float64 numbers in a shape; by default, a vector.
inline Tensor numbers(const std::vector<double>& values) { return values; }
inline Tensor numbers(const std::vector<double>& values, const Shape& shape) { return {values, shape}; }
inline Tensor number(double value) { return Tensor(value); }

/// One member of a family, or a small batch of them, at everyday parameters.
///
/// The tests give `make` the parameters in either dtype, differentiate by them, nudge each element and set
/// them to NaN. What cannot be nudged belongs inside `make`: a count as a literal, the mask of a triangular
/// matrix.
struct FamilyRow {
  std::vector<Tensor> params;
  std::function<Distribution(const Exprs& p)> make;
  /// `rsample` is biased on purpose, as a straight-through draw is.
  bool biased_gradient = false;
  /// The mean and the variance are those of an angle, not averages of the draws.
  bool circular = false;
};

/// A transform, and points inside its domain: a few events along a first axis.
struct TransformRow {
  std::vector<Tensor> params;
  std::function<Transform(const Exprs& p)> make;
  Tensor x;
};

std::vector<FamilyRow>& family_rows();
std::vector<TransformRow>& transform_rows();

/// Each file in rows/ adds its rows with one constant of these types.
struct FamilyRows {
  FamilyRows(std::initializer_list<FamilyRow> rows) { family_rows().insert(family_rows().end(), rows); }
};
struct TransformRows {
  TransformRows(std::initializer_list<TransformRow> rows) {
    transform_rows().insert(transform_rows().end(), rows);
  }
};

inline std::vector<FamilyRow>& family_rows() {
  static std::vector<FamilyRow> rows;
  return rows;
}

inline std::vector<TransformRow>& transform_rows() {
  static std::vector<TransformRow> rows;
  return rows;
}

}  // namespace variate::test
