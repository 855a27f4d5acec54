#include "variate/executor/cuda/lanewise_code.h"

#include <cxxabi.h>

#include <cstdlib>
#include <typeinfo>

#include "variate/core/fail.h"
#include "variate/core/primitives.h"
#include "variate/executor/cuda/device/protocol.h"
#include "variate/executor/cuda/row_code.h"
#include "variate/executor/cuda/strided_code.h"
#include "variate/ops/draw_ops.h"
#include "variate/ops/lanewise.h"
#include "variate/ops/patterns.h"

namespace variate::cuda {
namespace {

using device::block_threads;
using Structs = std::map<std::string, const std::type_info*>;

template <class O>
void add_structs(Structs& structs, O /*op*/) {
  structs[O::name] = &typeid(O);
}

template <class... Ops>
void add_structs(Structs& structs, op::List<Ops...> /*ops*/) {
  (add_structs(structs, Ops{}), ...);
}

/// The op's struct, such as "op::Add".
std::string struct_of(const Op& op) {
  static const Structs structs = [] {
    Structs all;
    add_structs(all, op::List<op::Basic, op::Functions, op::Draws>{});
    return all;
  }();
  const auto found = structs.find(op.name());
  if (found == structs.end()) fail("the op '{}' has no code for a GPU", op.name());
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(found->second->name(), nullptr, nullptr, nullptr), std::free);
  return name.get() + std::string_view("variate::").size();
}

class LanewiseWriter {
 public:
  LanewiseWriter(CodeBlock& block, const Tiling& tiling, const Tiling::Phase& phase,
                 std::map<ValueId, Accumulation>& accumulations)
      : block_(block),
        plan_(block.table.plan),
        tiling_(tiling),
        phase_(phase),
        accumulations_(accumulations) {
    const std::int64_t width = plan_.sizes.bound(tiling.width(phase.visited));
    if (tiling.tile_rows * width > 2 * std::int64_t{block_threads}) at_once_ = elements_at_once(plan_, phase);
    // Four neighbouring elements of a plain draw share their random bits, which one thread then makes once.
    const auto is_plain_draw = [&](const Member* member) {
      return plan_.values[member->value].kind() == Kind::draw && member->sources.empty();
    };
    const bool starts_aligned = tiling.tile_rows % 4 == 0 || tiling.rows.empty();
    takes_neighbours_ = at_once_ == 4 && starts_aligned && std::ranges::any_of(phase.members, is_plain_draw);
  }

  void write() {
    for (const Member* member : phase_.members) {
      const bool is_written = tiling_.is_written(*member) && !member->crosses_rows;
      if (is_written || !tiling_.is_reread(member->value)) compute(*member);
      if (is_written) body_ += fmt::format("{}[i] = v{};\n", tiling_.result(block_, *member), member->value);
    }
    if (body_.empty()) return;
    const std::string range = tiling_.range(block_, phase_.visited);
    if (at_once_ == 1) return block_.add("for_each_in({}, [&](Index i) {{\n{}{}}});", range, loads_, body_);
    block_.add("const auto range = {};", range);
    block_.add("for (Index base = range.begin + {}; base < range.end; base += {}) {{",
               takes_neighbours_ ? "threadIdx.x * 4" : "threadIdx.x", at_once_ * block_threads);
    block_.add("{}#pragma unroll\nfor (int u = 0; u < {}; ++u) {{", loads_, at_once_);
    block_.add("const Index i = {};\nif (i >= range.end) break;\n{}}}\n}}",
               takes_neighbours_ ? "base + u" : "base + u * block_threads", body_);
  }

 private:
  void compute(const Member& member) {
    const ValueId id = member.value;
    if (!computed_.insert(id).second) return;
    const Node& node = *plan_.values[id].node.node();
    switch (node.op.kind) {
      case Kind::elementwise: return define(id, call(node, elements(member)));
      case Kind::draw: return define(id, draw(member, node));
      case Kind::read: return define(id, read(member, node));
      case Kind::check: return check(member);
      case Kind::accumulate: return accumulate(member, node);
      default:
        body_ +=
            write_row_element({block_, id, node, tiling_.operands(block_, member)}, fmt::format("v{}", id));
    }
  }

  void define(ValueId id, const std::string& value) {
    body_ += fmt::format("const {} v{} = {};\n", type_name(plan_.values[id].node.dtype()), id, value);
  }

  /// The operand's element that goes with element i.
  std::string element(const Member& member, std::size_t operand) {
    const ValueId id = plan_.values[member.value].operands[operand];
    if (tiling_.is_in_register(member, operand)) {
      compute(tiling_.member(id));
      return fmt::format("v{}", id);
    }
    const Expr& source = plan_.values[id].node;
    const bool is_one = source.shape().size() == 1;
    if (const Tensor* value = constant_value(source); value != nullptr && is_one) return literal_text(*value);
    const std::string tensor = tiling_.operand(block_, member, operand), type = type_name(source.dtype());
    if (is_one) return block_.declare(type, tensor + "_only", tensor + "[0]");
    if (member.is_local(operand)) return tensor + "[i]";
    if (at_once_ == 1) {
      if (loaded_.insert(id).second) loads_ += fmt::format("const {} x{} = {}[i];\n", type, id, tensor);
      return fmt::format("x{}", id);
    }
    if (loaded_.insert(id).second) {
      loads_ += fmt::format("const Loaded<{}, {}> x{}({}, base, {}, range.end);\n", type, at_once_, id,
                            tensor, takes_neighbours_ ? "1" : "block_threads");
    }
    return fmt::format("x{}[u]", id);
  }

  std::string elements(const Member& member) {
    std::string list;
    for (std::size_t i = 0; i < member.sources.size(); ++i) list += (i == 0 ? "" : ", ") + element(member, i);
    return list;
  }

  static std::string call(const Node& node, const std::string& args) {
    constexpr int most_inlined_cost = 100;
    if (static_cast<const ElementwiseOp&>(node.op).cost <= most_inlined_cost)
      return fmt::format("{}::eval({})", struct_of(node.op), args);
    return fmt::format("eval_apart<{}>({})", struct_of(node.op), args);
  }

  std::string draw(const Member& member, const Node& node) {
    const char* type = type_name(node.type.dtype);
    const std::string key = block_.declare("unsigned long long", fmt::format("key{}", member.value),
                                           block_.table.add(DrawKey(node.attrs)));
    if (takes_neighbours_ && member.sources.empty()) {
      loads_ += fmt::format("const Drawn<{}, {}> x{}({{{}}}, base);\n", struct_of(node.op), type,
                            member.value, key);
      return fmt::format("x{}[u]", member.value);
    }
    std::string params = "nullptr";
    if (!member.sources.empty()) {
      const std::string list = elements(member);
      params = fmt::format("params{}", member.value);
      body_ += fmt::format("const {} {}[] = {{{}}};\n", type, params, list);
    }
    return fmt::format("op::draw_one<{}, {}>({{{}}}, i, {})", struct_of(node.op), type, key, params);
  }

  std::string checked_index(const Member& member, const Node& node) {
    std::string name = fmt::format("j{}", member.value);
    const std::string index = element(member, 1);
    body_ += StridedCode(block_, node).check_index(member.value, index, name);
    return name;
  }

  std::string read(const Member& member, const Node& node) {
    const StridedCode layout(block_, node);
    if (!has_index(node) && node.args[0].shape().size() == 1) return element(member, 0);
    const std::string source = tiling_.operand(block_, member, 0);
    if (!has_index(node)) return fmt::format("{}[{}]", source, layout.partner());
    const std::string index = checked_index(member, node);
    return fmt::format("{} == {} ? 0 : {}[{}]", index, layout.index_limit(), source,
                       plus(layout.partner(), times(index, layout.index_stride())));
  }

  void check(const Member& member) {
    const std::string good = element(member, 0), number = element(member, 1);
    body_ += fmt::format("if (!{}) note_fault(fault, {}, i, {});\n", good,
                         block_.table.fault_site(member.value), number);
  }

  void accumulate(const Member& member, const Node& node) {
    Accumulation& accumulation = accumulations_.at(member.value);
    if (!accumulation.needs_elements()) return;
    const std::string term = element(member, 0);
    const std::string index = has_index(node) ? checked_index(member, node) : "";
    body_ += accumulation.write_element(block_, term, index);
  }

  CodeBlock& block_;
  const Plan& plan_;
  const Tiling& tiling_;
  const Tiling::Phase& phase_;
  std::map<ValueId, Accumulation>& accumulations_;
  int at_once_ = 1;
  bool takes_neighbours_ = false;
  std::set<ValueId> computed_, loaded_;
  /// What a thread does for several elements, and then for each.
  std::string loads_, body_;
};

}  // namespace

void write_lanewise(CodeBlock& block, const Tiling& tiling, const Tiling::Phase& phase,
                    std::map<ValueId, Accumulation>& accumulations) {
  if (phase.visited.size() > 0) LanewiseWriter(block, tiling, phase, accumulations).write();
}

}  // namespace variate::cuda
