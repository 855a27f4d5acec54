#include "variate/executor/sharding/exchanges.h"

#include "variate/core/graph.h"
#include "variate/core/subgraph.h"

namespace variate::sharding {
namespace {

struct AllReduce : Op {
  AllReduce() : Op({"all_reduce", "part"}, Kind::lowered) {}
  Type infer(Types args, const Attrs& /*attrs*/) const override { return args[0]; }
};

struct AllGather : Op {
  AllGather() : Op({"all_gather", "part", "axis first whole"}, Kind::lowered) {}
  Type infer(Types args, const Attrs& attrs) const override {
    Type type = args[0];
    type.shape[static_cast<int>(attrs.integer("axis"))] = attrs.integer("whole");
    return type;
  }
};

}  // namespace

Expr all_reduce(const Expr& part) { return build<AllReduce>({part}); }

Expr all_gather(const Expr& part, int axis, std::int64_t first, std::int64_t whole) {
  return build<AllGather>({part}, {{"axis", std::int64_t{axis}}, {"first", first}, {"whole", whole}});
}

bool is_all_reduce(const Expr& value) { return &value->op == &instance<AllReduce>(); }
bool is_all_gather(const Expr& value) { return &value->op == &instance<AllGather>(); }

bool communicates(const Expr& value) {
  if (value->op.kind != Kind::loop) return is_all_reduce(value) || is_all_gather(value);
  return std::ranges::any_of(value->attrs, [](const Attrs::Entry& attr) {
    const auto* part = std::get_if<std::shared_ptr<const Subgraph>>(&attr.second);
    return part != nullptr && std::ranges::any_of(topological_order((*part)->results), communicates);
  });
}

void place_part(const Node& gather, const std::byte* part, std::byte* whole) {
  const Shape& shape = gather.type.shape;
  const auto axis = static_cast<int>(gather.attrs.integer("axis"));
  const std::int64_t row = shape.from(axis + 1).size() * size_of(gather.type.dtype);
  const std::int64_t run = gather.args[0].shape()[axis] * row, first = gather.attrs.integer("first");
  for (std::int64_t block = 0, blocks = shape.head(axis).size(); block < blocks; ++block)
    std::copy_n(part + block * run, run, whole + (block * shape[axis] + first) * row);
}

}  // namespace variate::sharding
