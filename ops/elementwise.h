#pragma once
// What an elementwise op's struct builds on. Like every header that holds an `eval`, it includes nothing
// from the standard library, so that a device compiler can take it as it is.

namespace variate {

namespace math {}
class Expr;

/// A slope that is not available. A run that needs it is refused, by this name.
Expr no_gradient(const char* what);

}  // namespace variate

namespace variate::op {

using namespace math;

/// The dtypes that an op takes and gives.
enum class Typing {
  real,        ///< floats to a float; integers and booleans are converted first
  wide,        ///< as `real`, but always evaluated in float64
  number,      ///< floats or integers to the same dtype
  comparison,  ///< floats or integers to bool
  predicate,   ///< floats to bool
  logic,       ///< bools to bool
  conversion,  ///< any dtype to the type that `eval` returns
  choice,      ///< a bool, then two values of any one dtype, to that dtype
};

/// An op adds `name`, an `eval` that is generic over scalars and SIMD packs, and a `grad`.
///
/// `grad(g, arguments..., y)` builds nodes from the incoming gradient, the arguments and the result.
/// `g * slope` and `g / slope` are 0 wherever g is, whatever the slope. An op with no `grad` is flat.
///
/// A cheap op may name a cheaper one as `UnlessNan`, whose result stands wherever it is not NaN.
template <int Arity, Typing Types = Typing::real>
struct Elementwise {
  static constexpr int arity = Arity;
  static constexpr Typing typing = Types;
  /// The arguments' names in a program file.
  static constexpr const char* params = Arity == 1 ? "x" : "x y";
  /// Roughly the time of one `eval`, counted in additions. It decides when threads pay.
  static constexpr int cost = 1;
};

/// One gradient for each argument, in order. An empty entry means none.
template <class E>
struct Slopes {
  E first{}, second{}, third{}, fourth{};
};

/// The base of an op O that is the highest derivative on offer: a run that needs its gradient is refused.
template <class O, class Base>
struct LastDerivative : Base {
  template <class G, class E, class... Rest>
  static Slopes<E> grad(G g, E first, Rest... rest) {
    // The refusal depends on every argument, so that yet higher orders meet it too and are not taken for 0.
    const E refused = g * (no_gradient(O::name) * (first + ... + rest));
    return {refused, refused, refused, refused};
  }
};

template <class... Ops>
struct List {};

}  // namespace variate::op
