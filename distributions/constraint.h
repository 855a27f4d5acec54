#pragma once
// The sets that parameters and draws lie in.

#include <span>
#include <string_view>

#include "variate/distributions/formula.h"

namespace variate {

class Transform;

/// A range for each element, and perhaps a condition on whole vectors or matrices. NaN is in no set.
struct Constraint {
  /// Where the elements of x are in range, and where the joint condition holds. Both masks broadcast to x.
  Expr in_range(const Expr& x) const;
  /// One flag for each vector or matrix of x, or each element if the event rank is 0.
  Expr holds(const Expr& x) const;
  /// The transform from unconstrained numbers onto the set. Throws for a discrete set.
  Transform onto() const;

  /// The same for each element of a vector (rank 1) or a matrix (rank 2).
  constexpr Constraint of_rank(int rank) const {
    Constraint wider = *this;
    wider.event_rank = rank;
    return wider;
  }

  /// The same for a vector parameter that may also be one number for all its elements.
  constexpr Constraint or_scalar() const {
    Constraint wider = *this;
    wider.takes_scalar = true;
    return wider;
  }

  const char* name = "";
  /// The range, in words that follow "expected".
  const char* expected = "finite";
  double low = -infinity, high = infinity;
  bool has_low = false, has_high = false;
  bool whole = false;
  int event_rank = 0;
  /// Gives a mask that broadcasts to x.
  Expr (*joint)(const Expr& x) = nullptr;
  const char* joint_expected = nullptr;
  /// The name of the transform onto a set with a joint condition, and perhaps of a second that follows it.
  const char* transform = nullptr;
  const char* second_transform = nullptr;
  bool takes_scalar = false;
};

// The joint conditions. Those that ask for an equality allow for float32's rounding.
Expr is_nonzero(const Expr& x);
Expr sums_to_one(const Expr& x);
Expr has_positive_entry(const Expr& x);
Expr has_finite_entry(const Expr& x);
Expr is_positive_definite(const Expr& x);
Expr is_invertible_lower(const Expr& x);
Expr is_cholesky_factor(const Expr& x);
Expr is_correlation_factor(const Expr& x);

inline constexpr Constraint real{.name = "real"};
inline constexpr Constraint nonzero{.name = "nonzero", .joint = is_nonzero, .joint_expected = "not 0"};
/// With both infinities, as logits may have.
inline constexpr Constraint extended_real{
    .name = "extended_real", .expected = "a number", .has_low = true, .has_high = true};
inline constexpr Constraint positive{.name = "positive", .expected = "positive", .low = 0};
/// With infinity. As a support, it spares the test for an infinite value.
inline constexpr Constraint extended_positive{
    .name = "extended_positive", .expected = "positive", .low = 0, .has_high = true};
inline constexpr Constraint nonnegative{
    .name = "nonnegative", .expected = "0 or more", .low = 0, .has_low = true};
inline constexpr Constraint unit_interval{.name = "unit_interval",
                                          .expected = "from 0 to 1",
                                          .low = 0,
                                          .high = 1,
                                          .has_low = true,
                                          .has_high = true};
inline constexpr Constraint open_unit_interval{
    .name = "open_unit_interval", .expected = "above 0 and below 1", .low = 0, .high = 1};

inline constexpr Constraint nonnegative_integer{.name = "nonnegative_integer",
                                                .expected = "a whole number, 0 or more",
                                                .low = 0,
                                                .has_low = true,
                                                .whole = true};
inline constexpr Constraint zero_or_one{.name = "zero_or_one",
                                        .expected = "0 or 1",
                                        .low = 0,
                                        .high = 1,
                                        .has_low = true,
                                        .has_high = true,
                                        .whole = true};

inline constexpr Constraint real_vector{.name = "real_vector", .event_rank = 1};
inline constexpr Constraint positive_vector{
    .name = "positive_vector", .expected = "positive", .low = 0, .event_rank = 1};
inline constexpr Constraint simplex{.name = "simplex",
                                    .expected = "from 0 to 1",
                                    .low = 0,
                                    .high = 1,
                                    .has_low = true,
                                    .has_high = true,
                                    .event_rank = 1,
                                    .joint = sums_to_one,
                                    .joint_expected = "a row that sums to 1",
                                    .transform = "StickBreakingTransform"};
inline constexpr Constraint one_hot_vector{.name = "one_hot_vector",
                                           .expected = "0 or 1",
                                           .low = 0,
                                           .high = 1,
                                           .has_low = true,
                                           .has_high = true,
                                           .whole = true,
                                           .event_rank = 1,
                                           .joint = sums_to_one,
                                           .joint_expected = "a row with a single 1"};
/// Probabilities before they are normalised.
inline constexpr Constraint weight_vector{.name = "weight_vector",
                                          .expected = "0 or more",
                                          .low = 0,
                                          .has_low = true,
                                          .event_rank = 1,
                                          .joint = has_positive_entry,
                                          .joint_expected = "a row with a positive entry",
                                          .transform = "ExpTransform"};
/// Their logarithms, of which -inf masks a class.
inline constexpr Constraint logit_vector{.name = "logit_vector",
                                         .expected = "finite or -inf",
                                         .has_low = true,
                                         .event_rank = 1,
                                         .joint = has_finite_entry,
                                         .joint_expected = "a row with a finite entry",
                                         .transform = "ChainTransform"};

inline constexpr Constraint real_matrix{.name = "real_matrix", .event_rank = 2};
inline constexpr Constraint positive_definite{.name = "positive_definite",
                                              .event_rank = 2,
                                              .joint = is_positive_definite,
                                              .joint_expected = "a symmetric, positive-definite matrix",
                                              .transform = "PackedCholeskyTransform",
                                              .second_transform = "CholeskyProductTransform"};
inline constexpr Constraint invertible_lower_triangular{
    .name = "invertible_lower_triangular",
    .event_rank = 2,
    .joint = is_invertible_lower,
    .joint_expected = "a lower-triangular matrix with no 0 on its diagonal"};
inline constexpr Constraint lower_cholesky{
    .name = "lower_cholesky",
    .event_rank = 2,
    .joint = is_cholesky_factor,
    .joint_expected = "a lower-triangular matrix with a positive diagonal",
    .transform = "PackedCholeskyTransform"};
inline constexpr Constraint correlation_cholesky{.name = "correlation_cholesky",
                                                 .event_rank = 2,
                                                 .joint = is_correlation_factor,
                                                 .joint_expected = "a Cholesky factor with rows of length 1",
                                                 .transform = "CorrCholeskyTransform"};

/// The constraint above that has this name. Throws if there is none.
const Constraint& constraint_named(std::string_view name);

}  // namespace variate
