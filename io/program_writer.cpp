#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>

#include "variate/core/fail.h"
#include "variate/core/graph.h"
#include "variate/core/primitives.h"
#include "variate/core/subgraph.h"
#include "variate/fit/parameters.h"
#include "variate/io/files.h"
#include "variate/io/json_tensor.h"
#include "variate/io/npz.h"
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

/// `more` are further members, each after a comma.
std::string type_json(const Type& type, std::string_view more = "") {
  return fmt::format(R"({{"dtype": "{}", "shape": {}{}{}}})", type.dtype, type.shape,
                     type.weak ? R"(, "weak": true)" : "", more);
}

/// A reader rounds to float64 first, so a float32 is written with the digits of a float64.
std::string exact_json(const Tensor& tensor) {
  return io::tensor_to_json(is_float(tensor.dtype()) ? tensor.to(DType::float64) : tensor);
}

std::string typed_tensor_json(const Tensor& tensor) {
  return fmt::format(R"({{"dtype": "{}", "shape": {}, "values": {}}})", tensor.dtype(), tensor.shape(),
                     exact_json(tensor.reshaped({tensor.size()})));
}

class Writer {
 public:
  /// With an `archive`, the parameters' values and other large tensors go there and not in the text.
  explicit Writer(io::NpzContents* archive = nullptr) : archive_(archive) {}

  std::string write(const Program& program) {
    if (program.outputs().empty() && program.updates().empty())
      fail("the program has no outputs to save; name them with add_output");
    Exprs roots;
    for (const Program::Named& output : program.outputs()) roots.push_back(output.value);
    for (const Program::Named& update : program.updates()) roots.push_back(update.value);
    for (const Program::Input& input : program.inputs()) declare("input", input.name, input.value);
    for (const Parameter& parameter : program.parameters()) {
      declare("parameter", parameter.name, parameter.value);
      if (!has_literal_init(parameter)) roots.push_back(parameter.initial);
    }
    const Items arrays = archive_ != nullptr ? store_arrays(program, roots) : Items();
    const Items nodes = nodes_json(roots, names_, 0);

    Items file{member("format", json_string(io::program_format)),
               member("version", std::to_string(io::program_version))};
    const auto add_object = [&](const char* key, const Items& members) {
      if (!members.empty()) file.push_back(member(key, block('{', members, '}', 1)));
    };
    if (program.seed())
      file.push_back(member("seed", std::to_string(static_cast<std::int64_t>(*program.seed()))));
    add_object("inputs", inputs_json(program));
    add_object("parameters", parameters_json(program));
    add_object("arrays", arrays);
    add_object("subgraphs", subgraphs_);
    file.push_back(member("nodes", block('[', nodes, ']', 1)));
    add_object("updates", named_json(program.updates()));
    file.push_back(member("outputs", block('{', named_json(program.outputs()), '}', 1)));
    return block('{', file, '}', 0) + "\n";
  }

 private:
  void declare(const char* role, const std::string& name, const Expr& value) {
    if (io::named_number(name)) fail("{} '{}' would be read as a number; rename it", role, name);
    while (name.starts_with(prefix_)) prefix_ += '%';
    names_[value.node()] = json_string(name);
  }

  bool is_stored(const Parameter& parameter) const {
    return archive_ != nullptr && constant_value(parameter.initial) != nullptr;
  }

  /// Nested lists would lose the shape of an empty tensor.
  bool has_literal_init(const Parameter& parameter) const {
    const Tensor* numbers = initial_numbers(parameter);
    return numbers != nullptr && numbers->size() > 0 && !is_stored(parameter) &&
           (archive_ == nullptr || numbers->size() <= most_in_text);
  }

  Items store_arrays(const Program& program, const Exprs& roots) {
    Items arrays;
    const auto store = [&](const Expr& constant, const std::string& entry) {
      archive_->arrays.emplace_back(entry, *constant_value(constant));
      if (!names_.contains(constant.node()))
        arrays.push_back(add_name(names_, constant) + ": " + json_string(entry));
    };
    for (const Parameter& parameter : program.parameters()) {
      if (is_stored(parameter)) store(parameter.initial, parameter.name);
    }
    for (const Expr& node : topological_order(roots)) {
      const Tensor* numbers = constant_value(node);
      if (numbers != nullptr && numbers->size() > most_in_text && !node.type().weak &&
          !names_.contains(node.node()))
        store(node, fmt::format("{}{}", prefix_, names_.size()));
    }
    return arrays;
  }

  static Items inputs_json(const Program& program) {
    Items inputs;
    for (const Program::Input& input : program.inputs()) {
      const std::string missing =
          input.missing ? ", " + member("missing", exact_json(Tensor(*input.missing))) : "";
      inputs.push_back(member(input.name, type_json(input.value.type(), missing)));
    }
    return inputs;
  }

  Items parameters_json(const Program& program) const {
    Items parameters;
    for (const Parameter& parameter : program.parameters()) {
      std::string more =
          ", " + member("init", has_literal_init(parameter) ? exact_json(*initial_numbers(parameter))
                                                            : names_.at(parameter.initial.node()));
      if (parameter.constraint != Parameter().constraint)
        more += ", " + member("constraint", json_string(parameter.constraint));
      if (!parameter.trainable) more += ", " + member("trainable", "false");
      parameters.push_back(member(parameter.name, type_json(parameter.value.type(), more)));
    }
    return parameters;
  }

  Items named_json(const std::vector<Program::Named>& values) const {
    Items members;
    for (const Program::Named& each : values)
      members.push_back(member(each.name, names_.at(each.value.node())));
    return members;
  }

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

  static constexpr std::int64_t most_in_text = 64;

  io::NpzContents* archive_;
  /// Those of the program's own graph, as JSON strings.
  NodeMap<std::string> names_;
  /// Starts every node's name, and no input's or parameter's.
  std::string prefix_ = "%";
  Items subgraphs_;
  std::unordered_map<const Subgraph*, std::string> subgraph_names_;
};

}  // namespace

std::string program_to_json(const Program& program) { return Writer().write(program); }

void save_program(const std::string& path, const Program& program) {
  at_place(path, [&] {
    if (io::extension_of(path) != ".npz") return io::write_file(path, {program_to_json(program)});
    io::NpzContents archive{io::program_entry, {}, {}};
    archive.text = Writer(&archive).write(program);
    io::write_npz(path, archive);
  });
}

}  // namespace variate
