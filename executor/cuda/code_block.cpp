#include "variate/executor/cuda/code_block.h"

#include <fmt/ranges.h>

#include <cmath>

#include "variate/core/fail.h"
#include "variate/executor/cuda/device/protocol.h"
#include "variate/ops/patterns.h"

namespace variate::cuda {

std::string Table::add(Argument argument) {
  code_.arguments.push_back(std::move(argument));
  return fmt::format("table[{}]", code_.arguments.size() - 1);
}

std::string Table::address(BufferId buffer) {
  std::string& entry = addresses_[buffer];
  return entry.empty() ? entry = add(buffer) : entry;
}

std::string Table::dim(std::int64_t planned) {
  std::string& entry = dims_[planned];
  return entry.empty() ? entry = add([planned](const Sizes& sizes) { return sizes(planned); }) : entry;
}

std::string Table::temporary(std::int64_t bytes) {
  const Temporary place{temporaries_.take(bytes).offset};
  code_.temporary_bytes = std::max(code_.temporary_bytes, temporaries_.size());
  return add(place);
}

void Table::start_step(const Step& step) {
  temporaries_ = Arena();
  for (const Member& member : step.members) {
    const Value& value = plan.values[member.value];
    const bool is_indexed = is_gather(value.node) || is_scatter(value.node);
    if (!is_indexed && value.kind() != Kind::check && value.kind() != Kind::rows) continue;
    const Shape visited = visited_shape(*value.node.node());
    if (plan.sizes.bound(visited) > std::int64_t{1} << device::FaultRecord::position_bits)
      fail("{} over {} has more elements than a GPU can check", value.node->op.name(), visited);
    fault_sites_[member.value] = code_.fault_sites.size();
    code_.fault_sites.push_back(member.value);
  }
}

std::string CodeBlock::declare(const std::string& type, const std::string& name, const std::string& from) {
  if (names_.insert(name).second) declarations_ += fmt::format("const {} {}({});\n", type, name, from);
  return name;
}

std::string CodeBlock::word(const std::string& entry) {
  const std::size_t digits = entry.find('[') + 1;
  return declare("Index", "n" + entry.substr(digits, entry.size() - digits - 1), entry);
}

std::string CodeBlock::size(const Shape& planned) {
  std::int64_t fixed = 1;
  std::vector<std::string> factors;
  for (const std::int64_t dim : planned) {
    if (table.plan.sizes.is_dynamic(dim)) {
      factors.push_back(word(table.dim(dim)));
    } else {
      fixed *= dim;
    }
  }
  if (fixed != 1 || factors.empty()) factors.push_back(std::to_string(fixed));
  return factors.size() == 1 ? factors[0] : fmt::format("({})", fmt::join(factors, " * "));
}

std::string CodeBlock::number(Number number) { return word(table.add(std::move(number))); }

std::string CodeBlock::input(ValueId id) {
  return declare(fmt::format("Input<{}>", type_name(table.plan.values[id].node.dtype())),
                 fmt::format("in{}", id), table.address(id));
}

std::string CodeBlock::output(ValueId id) {
  return declare(fmt::format("Output<{}>", type_name(table.plan.values[id].node.dtype())),
                 fmt::format("out{}", id), table.address(id));
}

std::string CodeBlock::position(const std::string& index, const AxisList& axes) {
  std::string sum = "0";
  Shape inner;
  for (std::size_t axis = axes.size(); axis-- > 0; inner = axes[axis].dims + inner) {
    if (axes[axis].stride == "0") continue;
    std::string coordinate = inner.empty() ? index : fmt::format("{} / {}", index, size(inner));
    if (axis > 0) coordinate += " % " + size(axes[axis].dims);
    sum = plus(times(coordinate, axes[axis].stride), sum);
  }
  return sum;
}

const char* type_name(DType dtype) {
  switch (dtype) {
    case DType::float32: return "float";
    case DType::float64: return "double";
    case DType::int32: return "int";
    case DType::int64: return "long";
    default: return "bool";
  }
}

std::string literal_text(const Tensor& value) {
  const char* type = type_name(value.dtype());
  if (!is_float(value.dtype())) {
    const auto whole = value.item<std::int64_t>();
    return fmt::format("{}({}{}UL)", type, whole < 0 ? "-" : "",
                       whole < 0 ? 0 - std::uint64_t(whole) : whole);
  }
  const auto x = value.item<double>();
  if (std::isfinite(x)) return fmt::format("{}({:#})", type, x);
  return fmt::format("{}({}math::{})", type, std::signbit(x) ? "-" : "",
                     std::isnan(x) ? "not_a_number" : "infinity");
}

std::string times(const std::string& a, const std::string& b) {
  return a == "0" || b == "1" ? a : b == "0" || a == "1" ? b : a + " * " + b;
}

std::string plus(const std::string& a, const std::string& b) {
  return a == "0" ? b : b == "0" ? a : a + " + " + b;
}

Shape size_key(const Shape& planned, const SizeRules& sizes) {
  Shape fixed, dims;
  for (const std::int64_t dim : planned) (sizes.is_dynamic(dim) ? dims : fixed).push_back(dim);
  std::sort(dims.begin(), dims.end());
  // Negated, the product cannot be taken for a dynamic dimension.
  if (fixed.size() != 1) dims.push_back(-fixed.size());
  return dims;
}

}  // namespace variate::cuda
