#pragma once

#include "variate/ops/elementwise.h"

namespace variate::op {

/// The base of an op O that is the highest derivative on offer: a run that needs its gradient is refused.
template <class O, class Base>
struct LastDerivative : Base {
  template <class G, class E, class... Rest>
  static Slopes<E> grad(G g, E first, Rest... rest) {
    // The refusal depends on every argument, so that yet higher orders meet it too and are not taken for 0.
    const E refused = g * (no_gradient(Name<E>{}) * (first + ... + rest));
    return {refused, refused, refused, refused};
  }

 private:
  /// The op's name, in a type that lets argument-dependent lookup find `no_gradient` beside E.
  template <class E>
  struct Name {
    operator const char*() const { return O::name; }
  };
};

}  // namespace variate::op
