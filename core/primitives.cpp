#include "variate/core/primitives.h"

#include "variate/core/fail.h"
#include "variate/core/registry.h"

namespace variate {
namespace {

struct Input : Op {
  Input() : Op({"input", "", "name dtype shape weak"}, Kind::input) {}
  Type infer(Types /*args*/, const Attrs& attrs) const override {
    return {attrs.dtype("dtype"), attrs.integers("shape"), attrs.flag("weak")};
  }
};

struct ShapeOnly : Op {
  ShapeOnly() : Op({"shape_only", "", "shape"}, Kind::shape) {}
  Type infer(Types /*args*/, const Attrs& attrs) const override {
    return {DType::boolean, attrs.integers("shape")};
  }
};

/// A literal keeps whole numbers as integers, so that they can meet an integer tensor exactly.
struct Constant : Op {
  Constant() : Op({"constant", "", "value weak"}, Kind::constant) {}
  Type infer(Types /*args*/, const Attrs& attrs) const override {
    const Tensor& value = attrs.tensor("value");
    const bool weak = attrs.flag("weak");
    return {weak ? DType::float64 : value.dtype(), value.shape(), weak};
  }
};

/// Autodiff handles this op itself, since the gradient belongs to one result of the argument.
struct Result : Op {
  Result() : Op({"result", "x", "index dtype shape weak"}, Kind::result) {}
  Type infer(Types /*args*/, const Attrs& attrs) const override {
    return {attrs.dtype("dtype"), attrs.integers("shape"), attrs.flag("weak")};
  }
  void prepare(Exprs& args, Attrs& attrs) const override {
    const std::int64_t index = attrs.integer("index", 0), count = std::ssize(args[0]->results);
    if (index < 0 || index >= count) fail("there is no result {} among {}", index, count);
    const Type& type = args[0]->results[index];
    attrs = {{"index", index}, {"dtype", type.dtype}, {"shape", type.shape}, {"weak", type.weak}};
  }
};

/// The base of the ops that pass their first argument on, and matter only to autodiff or to pruning.
struct PassThrough : Op {
  explicit PassThrough(Signature signature) : Op(std::move(signature), Kind::lowered, 1) {}
  Type infer(Types args, const Attrs& /*attrs*/) const override { return args[0]; }
  Exprs grad(const Backward& b) const override { return {b.g()}; }
};

struct After : PassThrough {
  After() : PassThrough({"after", "x others..."}) {}
};

struct ImageOf : PassThrough {
  ImageOf() : PassThrough({"image_of", "y sources...", "function"}) {}
  void prepare(Exprs& /*args*/, Attrs& attrs) const override { attrs.text("function"); }
};

struct StopGradient : PassThrough {
  StopGradient() : PassThrough({"stop_gradient", "x"}) {}
  bool differentiable(const Node& /*node*/, std::size_t /*arg*/) const override { return false; }
};

struct SameValue : PassThrough {
  SameValue() : PassThrough({"same_value", "known formula"}) {}
  Type infer(Types args, const Attrs& /*attrs*/) const override {
    const Shape &a = args[0].shape, &b = args[1].shape;
    if (!may_match(args[0], args[1])) {
      fail("{}{} and {}{} cannot be the same value", args[0].dtype, a, args[1].dtype, b);
    }
    return args[0];
  }
  bool differentiable(const Node& /*node*/, std::size_t /*arg*/) const override { return true; }
  Exprs grad(const Backward& b) const override { return b.wanted[0] ? Exprs{b.g()} : Exprs{Expr(), b.g()}; }
};

template <class O>
bool is(const Expr& x) {
  return &x->op == &instance<O>();
}

/// Nodes never change, so a constant must not share its elements with the caller.
Tensor detached(Tensor value) { return value.is_sole_owner() ? std::move(value) : value.clone(); }

}  // namespace

Expr::Expr(Tensor value) : Expr(build<Constant>({}, {{"value", detached(std::move(value))}})) {}

Expr literal(Tensor numbers) {
  if (numbers.dtype() == DType::boolean) return {std::move(numbers)};
  return build<Constant>({}, {{"value", detached(std::move(numbers))}, {"weak", true}});
}

template <Element T>
Expr Expr::from_number(T number) {
  return literal(Tensor(number));
}
template Expr Expr::from_number(bool);
template Expr Expr::from_number(std::int64_t);
template Expr Expr::from_number(double);

Expr placeholder(const Type& type, std::string name) {
  return build<Input>(
      {}, {{"name", std::move(name)}, {"dtype", type.dtype}, {"shape", type.shape}, {"weak", type.weak}});
}

Expr shape_only(const Shape& shape) { return build<ShapeOnly>({}, {{"shape", shape}}); }

const Tensor* constant_value(const Expr& x) {
  return x->op.kind == Kind::constant ? &x->attrs.tensor("value") : nullptr;
}

Expr result(const Expr& node, std::size_t index) {
  return build<Result>({node}, {{"index", static_cast<std::int64_t>(index)}});
}

Exprs results(const Expr& node) {
  Exprs each;
  for (std::size_t i = 0; i < node->results.size(); ++i) each.push_back(result(node, i));
  return each;
}

Expr after(const Expr& x, const Exprs& others) {
  if (others.empty()) return x;
  return build<After>(joined({x}, others));
}

Expr stop_gradient(const Expr& x) { return build<StopGradient>({x}); }

Expr same_value(const Expr& known, const Expr& formula) { return build<SameValue>({known, formula}); }

Expr image_of(const Expr& y, const std::string& function, const Exprs& sources) {
  return build<ImageOf>(joined({y}, sources), {{"function", function}});
}

Exprs sources_of(const Expr& y, const std::string& function) {
  bool stopped = false;
  for (Expr at = y; dynamic_cast<const PassThrough*>(&at->op) != nullptr; at = Expr(at->args[0])) {
    stopped |= is<StopGradient>(at);
    if (!is<ImageOf>(at) || at->attrs.text("function") != function) continue;
    Exprs sources(at->args.begin() + 1, at->args.end());
    if (stopped && !sources.empty()) sources[0] = stop_gradient(sources[0]);
    return sources;
  }
  return {};
}

bool is_image(const Expr& y) {
  for (const Node* at = y.node(); dynamic_cast<const PassThrough*>(&at->op) != nullptr;
       at = at->args[0].node()) {
    if (&at->op == &instance<ImageOf>()) return true;
  }
  return false;
}

Expr with_notes_of(const Expr& y, const Expr& original) {
  if (y.node() == original.node()) return y;
  Expr noted = y;
  for (const Node* at = original.node(); dynamic_cast<const PassThrough*>(&at->op) != nullptr;
       at = at->args[0].node()) {
    if (&at->op != &instance<ImageOf>()) continue;
    const std::string& function = at->attrs.text("function");
    noted = image_of(noted, function, sources_of(original, function));
  }
  return noted;
}

void register_primitives(Registry& registry) {
  registry.add<Constant, Result, After, ImageOf, StopGradient, SameValue>();
}

}  // namespace variate
