#include "variate/ops/random.h"

#include <bit>

#include "variate/core/fail.h"
#include "variate/core/program.h"
#include "variate/ops/broadcasting.h"
#include "variate/ops/builtins.h"
#include "variate/ops/draw_op.h"
#include "variate/ops/draw_ops.h"
#include "variate/ops/lane_types.h"
#include "variate/ops/promotion.h"

namespace variate {
namespace {

template <class O>
struct DrawOf : DrawOp {
  DrawOf()
      : DrawOp({O::name, std::string(O::params) + " like?", "shape dtype seed run ordinal"}, O::arity,
               O::cost) {}

  /// Builds the node. A `like` that is not given is made from the attrs "shape" and "dtype".
  Expr call(Exprs args, const Attrs& attrs) const {
    if (args.size() == O::arity) args.push_back(full_or_weak(attrs));
    const Type type = at_place(name(), [&] { return common_real_type(args); });
    convert_all(args, O::typing == op::Typing::wide ? Type{DType::float64} : type);
    return convert(apply(std::move(args), key_attrs(attrs)), type);
  }

  static Expr full_or_weak(const Attrs& attrs) {
    const Shape shape = attrs.integers("shape", Shape{});
    if (!attrs.has("dtype")) return broadcast_to(0.0, shape);
    if (!is_float(attrs.dtype("dtype")))
      fail("{}: the dtype is {}, expected a float", O::name, attrs.dtype("dtype"));
    return full(shape, 0, attrs.dtype("dtype"));
  }

  static Attrs key_attrs(const Attrs& attrs) {
    if (!attrs.has("ordinal")) return DrawKeys(attrs).next();
    Attrs kept;
    for (const char* name : {"ordinal", "seed", "run"}) {
      if (attrs.has(name)) kept.set(name, attrs.integer(name));
    }
    if (Program* program = Program::current()) program->reserve_draw(attrs.integer("ordinal"));
    return kept;
  }

  /// The dtype is fixed as an attr, since the planner keeps only the shape of `like`.
  void prepare(Exprs& args, Attrs& attrs) const override {
    if (!attrs.has("dtype")) attrs.set("dtype", args.back().dtype());
  }
  Type infer(Types args, const Attrs& attrs) const override {
    Type type{attrs.dtype("dtype"), {}, true};
    for (const Type& arg : args) {
      type.shape = broadcast(type.shape, arg.shape);
      type.weak &= arg.weak;
    }
    return type;
  }
  bool differentiable(const Node& /*node*/, std::size_t /*arg*/) const override { return false; }

  void eval(DType dtype, math::Key key, std::int64_t index, const std::byte* const* params,
            std::byte* out) const override {
    with_type(dtype, [&]<class T>(T) {
      if constexpr (op::takes<O, T>) {
        T values[O::arity + 1] = {};
        for (int i = 0; i < O::arity; ++i) values[i] = *reinterpret_cast<const T*>(params[i]);
        *reinterpret_cast<T*>(out) = op::draw_one<O, T>(key, index, values);
      }
    });
  }
};

template <class... Ops>
void register_each_draw(Registry& registry, op::List<Ops...> /*ops*/) {
  (registry.add(
       instance<DrawOf<Ops>>().signature,
       [](const Exprs& args, const Attrs& attrs) { return instance<DrawOf<Ops>>().call(args, attrs); }),
   ...);
}

math::Key as_key(std::uint64_t bits) { return std::bit_cast<math::Key>(bits); }

}  // namespace

RunKey RunKey::in_pass(std::uint64_t pass) const {
  return {generator, std::bit_cast<std::uint64_t>(math::derive(as_key(passes), pass, 0))};
}

DrawKey::DrawKey(const Attrs& attrs) : ordinal_(attrs.integer("ordinal")) {
  if (attrs.has("seed")) seed_ = attrs.integer("seed");
  if (attrs.has("run")) run_ = attrs.integer("run");
}

math::Key DrawKey::in(const RunKey& run) const {
  const math::Key key =
      math::derive(as_key(seed_.value_or(run.generator.seed)), ordinal_, run_.value_or(run.generator.run));
  return run.passes == 0 ? key : math::derive(key, run.passes, 0);
}

template <class O>
Expr Noise::draw(Exprs params) {
  return instance<DrawOf<O>>().call(joined(std::move(params), {like_}), keys_.next());
}

Expr Noise::uniform() { return draw<op::RandomUniform>({}); }
Expr Noise::normal() { return draw<op::RandomNormal>({}); }
Expr Noise::gamma(const Expr& concentration) { return draw<op::RandomGamma>({concentration}); }
Expr Noise::log_gamma(const Expr& concentration) { return draw<op::RandomLogGamma>({concentration}); }
std::pair<Expr, Expr> Noise::gamma_and_log(const Expr& concentration) {
  const Attrs key = keys_.next();
  return {instance<DrawOf<op::RandomGamma>>().call({concentration, like_}, key),
          instance<DrawOf<op::RandomLogGamma>>().call({concentration, like_}, key)};
}
Expr Noise::poisson(const Expr& rate) { return draw<op::RandomPoisson>({rate}); }
Expr Noise::binomial(const Expr& total_count, const Expr& probs) {
  return draw<op::RandomBinomial>({total_count, probs});
}
Expr Noise::von_mises(const Expr& concentration) { return draw<op::RandomVonMises>({concentration}); }

Expr random_uniform(const Shape& shape, DType dtype, DrawKeys keys) {
  return Noise(full(shape, 0, dtype), keys).uniform();
}

Expr random_normal(const Shape& shape, DType dtype, DrawKeys keys) {
  return Noise(full(shape, 0, dtype), keys).normal();
}

Expr random_gamma(const Expr& concentration, DrawKeys keys) {
  return Noise(concentration, keys).gamma(concentration);
}

void register_draws(Registry& registry) { register_each_draw(registry, op::Draws{}); }

}  // namespace variate
