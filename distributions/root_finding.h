#pragma once
// Solving monotone equations, element by element, inside the graph.

#include <functional>

#include "variate/core/expr.h"

namespace variate {

/// An increasing function's value and slope at a point.
struct Tangent {
  Expr value, slope;
};
using Curve = std::function<Tangent(const Expr& x)>;

/// Where to look: between two ends that may be infinite, starting from `guess`, which has the result's dtype
/// and shape.
struct Search {
  Expr low, high, guess;
};

/// The x at which the curve is 0, with no gradient. Newton's steps are kept inside a bracket, which is
/// halved in the order of the floats whenever they fail to converge: about 75 passes at worst. Once the value
/// is within `tolerance` of 0, one more step ends the search.
Expr find_root(const Curve& curve, const Search& search, const Expr& tolerance);

/// The least whole number at which `reached` holds. It must hold from there on.
Expr find_first(const std::function<Expr(const Expr& k)>& reached, const Search& search);

/// `root`, with the derivatives, to any order, that keep the curve's value unchanged as the tensors that it
/// is built from change.
Expr as_implicit_function(const Expr& root, const Curve& curve);

}  // namespace variate
