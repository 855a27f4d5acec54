#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>

#include "variate/core/fail.h"
#include "variate/core/graph.h"
#include "variate/core/subgraph.h"
#include "variate/io/files.h"
#include "variate/io/json_tensor.h"
#include "variate/io/program_file.h"
#include "variate/io/program_format.h"
#include "variate/ops/builtins.h"

namespace variate {
namespace {

using io::json_string;
using Items = std::vector<std::string>;

/// A list or an object with an item on each line.
std::string block(char open, const Items& items, char close, int depth) {
  if (items.empty()) return {open, close};
  const std::string margin = "\n" + std::string(2 * depth, ' '), inner = margin + "  ";
  return fmt::format("{}{}{}{}{}", open, inner, fmt::join(items, "," + inner), margin, close);
}

std::string member(std::string_view key, std::string_view value) {
  return fmt::format("{}: {}", json_string(key), value);
}

std::string type_json(const Type& type) {
  return fmt::format(R"({{"dtype": "{}", "shape": {}{}}})", type.dtype, type.shape,
                     type.weak ? R"(, "weak": true)" : "");
}

std::string typed_tensor_json(const Tensor& tensor) {
  // A reader rounds to float64 first, so a float32 is written with the digits of a float64.
  const Tensor exact = is_float(tensor.dtype()) ? tensor.to(DType::float64) : tensor;
  return fmt::format(R"({{"dtype": "{}", "shape": {}, "values": {}}})", tensor.dtype(), tensor.shape(),
                     io::tensor_to_json(exact.reshaped({exact.size()})));
}

class Writer {
 public:
  std::string write(const Program& program) {
    NodeMap<std::string> names;
    Items inputs, outputs;
    for (const Program::Named& input : program.inputs()) {
      if (io::named_number(input.name)) fail("input '{}' would be read as a number; rename it", input.name);
      while (input.name.starts_with(prefix_)) prefix_ += '%';
      names[input.value.node()] = json_string(input.name);
      inputs.push_back(member(input.name, type_json(input.value.type())));
    }
    Exprs roots;
    for (const Program::Named& output : program.outputs()) roots.push_back(output.value);
    if (roots.empty()) fail("the program has no outputs to save; name them with add_output");
    const Items nodes = nodes_json(roots, names, 0);
    for (const Program::Named& output : program.outputs()) {
      outputs.push_back(member(output.name, names.at(output.value.node())));
    }

    Items file{member("format", json_string(io::program_format)),
               member("version", std::to_string(io::program_version)),
               member("inputs", block('{', inputs, '}', 1))};
    if (!subgraphs_.empty()) file.push_back(member("subgraphs", block('{', subgraphs_, '}', 1)));
    file.push_back(member("nodes", block('[', nodes, ']', 1)));
    file.push_back(member("outputs", block('{', outputs, '}', 1)));
    return block('{', file, '}', 0) + "\n";
  }

 private:
  const std::string& add_name(NodeMap<std::string>& names, const Expr& value) const {
    return names.emplace(value.node(), fmt::format(R"("{}{}")", prefix_, names.size())).first->second;
  }

  /// Writes what `roots` depend on and `names` does not hold yet, in the order in which it was built.
  Items nodes_json(const Exprs& roots, NodeMap<std::string>& names, int depth) {
    Exprs order = topological_order(roots);
    std::sort(order.begin(), order.end(), [](const Expr& a, const Expr& b) { return a->serial < b->serial; });
    Items nodes;
    for (const Expr& value : order) {
      if (names.contains(value.node())) continue;
      const std::string body =
          at_place(origin_of(*value.node()), [&] { return call_json(value, names, depth); });
      nodes.push_back(fmt::format(R"({{"name": {}, {}}})", add_name(names, value), body));
    }
    return nodes;
  }

  std::string call_json(const Expr& value, const NodeMap<std::string>& names, int depth) {
    const std::string& op = value->op.name();
    if (value->op.kind == Kind::input)
      fail("'{}' is not an input of this program", value->attrs.text("name"));
    if (op_registry().find(op) == nullptr)
      fail("the op '{}' is not in op_registry(), so no file can name it", op);
    Items args, attrs;
    for (const Expr& arg : value->args) args.push_back(names.at(arg.node()));
    for (const Attrs::Entry& entry : value->attrs)
      attrs.push_back(member(entry.first, attr_json(entry.second, depth)));

    std::string text = member("op", json_string(op));
    const auto out = std::back_inserter(text);
    if (!args.empty()) fmt::format_to(out, R"(, "args": [{}])", fmt::join(args, ", "));
    if (!attrs.empty()) fmt::format_to(out, R"(, "attrs": {{{}}})", fmt::join(attrs, ", "));
    if (value->origin) fmt::format_to(out, R"(, "origin": {})", json_string(*value->origin));
    return text;
  }

  std::string attr_json(const Attr& attr, int depth) {
    const auto write = [&]<class T>(const T& value) -> std::string {
      if constexpr (std::is_arithmetic_v<T>) {
        return io::tensor_to_json(Tensor(value));
      } else if constexpr (std::is_same_v<T, Shape>) {
        return to_string(value);
      } else if constexpr (std::is_same_v<T, DType>) {
        return json_string(name_of(value));
      } else if constexpr (std::is_same_v<T, std::string>) {
        return io::named_number(value) ? fmt::format(R"({{"text": "{}"}})", value) : json_string(value);
      } else if constexpr (std::is_same_v<T, Tensor>) {
        return typed_tensor_json(value);
      } else {
        return fmt::format(R"({{"subgraph": "{}"}})", subgraph_name(*value, depth + 1));
      }
    };
    return std::visit(write, attr);
  }

  /// Writes a subgraph the first time that it is met, after those that it holds.
  std::string subgraph_name(const Subgraph& subgraph, int depth) {
    if (const auto found = subgraph_names_.find(&subgraph); found != subgraph_names_.end())
      return found->second;
    if (depth > io::deepest_subgraph) fail("subgraphs nest more than {} deep", io::deepest_subgraph);
    NodeMap<std::string> names;
    Items params, results;
    for (const Expr& param : subgraph.params)
      params.push_back(add_name(names, param) + ": " + type_json(param.type()));
    const Items nodes = nodes_json(subgraph.results, names, depth);
    for (const Expr& result : subgraph.results) results.push_back(names.at(result.node()));

    const Items parts{member("params", block('{', params, '}', 3)),
                      member("nodes", block('[', nodes, ']', 3)),
                      member("results", fmt::format("[{}]", fmt::join(results, ", ")))};
    const std::string name = fmt::format("subgraph{}", subgraphs_.size());
    subgraphs_.push_back(member(name, block('{', parts, '}', 2)));
    return subgraph_names_[&subgraph] = name;
  }

  /// Starts every node's name, and no input's.
  std::string prefix_ = "%";
  Items subgraphs_;
  std::unordered_map<const Subgraph*, std::string> subgraph_names_;
};

}  // namespace

std::string program_to_json(const Program& program) { return Writer().write(program); }

void save_program(const std::string& path, const Program& program) {
  at_place(path, [&] { io::write_file(path, {program_to_json(program)}); });
}

}  // namespace variate
