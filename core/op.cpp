#include "variate/core/op.h"

#include "variate/core/fail.h"

namespace variate {

Expr Op::apply(Exprs args, Attrs attrs) const {
  return at_place(name(), [&] {
    signature.check_count(args.size());
    for (const Expr& arg : args) {
      if (!arg->results.empty() && kind != Kind::result) fail("an argument has several results; pick one");
    }
    prepare(args, attrs);
    const std::vector<Type> types = types_of(args);
    const Type type = infer(types, attrs);
    type.shape.size();  // refuses a negative or oversized shape
    std::vector<Type> results = infer_results(types, attrs);
    return Expr(
        std::make_shared<const Node>(*this, std::move(args), std::move(attrs), type, std::move(results)));
  });
}

Exprs Op::grad(const Backward& /*backward*/) const {
  fail<Unavailable>("the gradient of {} is not available", name());
}

std::vector<Type> types_of(const Exprs& values) {
  std::vector<Type> types;
  types.reserve(values.size());
  for (const Expr& value : values) types.push_back(value.type());
  return types;
}

}  // namespace variate
