#pragma once
// Turns an elementwise op's struct into a graph op. Source files that define such ops include this.

#include "variate/core/primitives.h"
#include "variate/core/registry.h"
#include "variate/ops/arithmetic.h"
#include "variate/ops/kinds.h"
#include "variate/ops/lane_types.h"
#include "variate/ops/logic.h"

namespace variate {

/// The gradient that comes into a rule. Multiplying or dividing it keeps its zeros, even against infinity
/// and NaN, which is what makes the dead branch of a `where` add nothing.
struct Cotangent : Expr {
  explicit Cotangent(Expr g) : Expr(std::move(g)) {}
  friend Cotangent operator-(const Cotangent& g) { return Cotangent(negative(g)); }
  friend Cotangent operator*(const Cotangent& g, const Expr& x) { return Cotangent(strong_multiply(g, x)); }
  friend Cotangent operator*(const Expr& x, const Cotangent& g) { return g * x; }
  friend Cotangent operator/(const Cotangent& g, const Expr& x) { return Cotangent(strong_divide(g, x)); }
};

template <class O>
class ElementwiseOf final : public ElementwiseOp {
 public:
  ElementwiseOf()
      : ElementwiseOp({O::name, O::params, O::typing == op::Typing::conversion ? "weak" : ""}, O::typing,
                      O::cost) {}

  void eval(DType lane, const std::byte* const* args, std::byte* out) const override {
    with_type(lane, [&]<class T>(T) {
      if constexpr (op::takes<O, T>)
        *reinterpret_cast<op::ResultOf<O, T>*>(out) = eval_as<T>(args, Indices());
    });
  }

  bool differentiable(const Node& /*node*/, std::size_t /*arg*/) const override {
    return O::typing == op::Typing::conversion || has_grad(Indices());
  }

 private:
  using Indices = std::make_index_sequence<O::arity>;

  template <class T, std::size_t... I>
  static auto eval_as(const std::byte* const* args, std::index_sequence<I...> /*indices*/) {
    return O::eval(*reinterpret_cast<const op::ArgumentOf<O, T, I>*>(args[I])...);
  }

  template <std::size_t... I>
  static constexpr bool has_grad(std::index_sequence<I...> /*indices*/) {
    return requires(const Backward& b) { O::grad(Cotangent(b.g()), b.arg(I)..., b.y); };
  }

  op::Slopes<Expr> slopes(const Backward& b) const override {
    if constexpr (has_grad(Indices())) {
      return [&]<std::size_t... I>(std::index_sequence<I...>) {
        return O::grad(Cotangent(b.g()), b.arg(I)..., b.y);
      }
      (Indices());
    } else {
      return {};
    }
  }

  DType result_dtype(DType lane) const override {
    return with_type(lane, [&]<class T>(T) {
      if constexpr (op::takes<O, T>) {
        return dtype_of<op::ResultOf<O, T>>;
      } else {
        return lane;
      }
    });
  }
};

template <class O, class... Args>
Expr apply(const Args&... args) {
  return instance<ElementwiseOf<O>>().call({Expr(args)...});
}

template <class O>
bool is(const Expr& x) {
  return &x->op == &instance<ElementwiseOf<O>>();
}

template <class... Ops>
void register_elementwise(Registry& registry, op::List<Ops...> /*ops*/) {
  for (const ElementwiseOp* op : {static_cast<const ElementwiseOp*>(&instance<ElementwiseOf<Ops>>())...}) {
    registry.add(op->signature, [op](const Exprs& args, const Attrs& attrs) {
      return attrs.has("weak") ? op->apply(args, attrs) : op->call(args);
    });
  }
}

/// Registers a function that builds several nodes, and takes no attrs.
template <class... Args>
void register_composite(Registry& registry, Signature signature, Expr (*function)(const Args&...)) {
  registry.add(std::move(signature), [function](const Exprs& args, const Attrs&) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) { return function(args[I]...); }
    (std::index_sequence_for<Args...>());
  });
}

}  // namespace variate
