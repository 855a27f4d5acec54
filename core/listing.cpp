#include "variate/core/listing.h"

#include <fmt/ranges.h>

#include <map>

#include "variate/core/fail.h"
#include "variate/core/graph.h"
#include "variate/core/primitives.h"
#include "variate/core/subgraph.h"

namespace variate {
namespace {

/// Escapes what a terminal would act on.
std::string quoted(std::string_view text) { return fmt::format("{:?}", text); }

std::string type_text(const Type& type) { return fmt::format("{}{}", type.dtype, type.shape); }

std::string numbers_text(const Tensor& tensor) {
  constexpr std::size_t most_shown = 6;
  std::string text;
  with_type(tensor.dtype(), [&]<class T>(T) {
    const std::span<const T> all = tensor.values<T>(), first = all.first(std::min(all.size(), most_shown));
    text = fmt::format("{}{}", fmt::join(first, ", "), all.size() > most_shown ? ", ..." : "");
  });
  return tensor.shape().empty() ? text : "[" + text + "]";
}

/// The value of a scalar constant, also where it is converted to meet a tensor. Null for any other node.
const Tensor* single_number(const Expr& value) {
  if (value.rank() > 0) return nullptr;
  return constant_value(value->op.name().starts_with("to_float") ? value->args[0] : value);
}

/// Numbers subgraphs as it meets them.
struct AttrWriter {
  std::string operator()(const Attrs::Entry& attr) {
    const auto write = [&]<class T>(const T& value) -> std::string {
      if constexpr (std::is_same_v<T, std::string>) {
        return quoted(value);
      } else if constexpr (std::is_same_v<T, Tensor>) {
        return numbers_text(value);
      } else if constexpr (std::is_same_v<T, std::shared_ptr<const Subgraph>>) {
        const auto [found, is_new] = numbers.emplace(value.get(), subgraphs.size());
        if (is_new) subgraphs.push_back(value.get());
        return fmt::format("@{}", found->second);
      } else {
        return fmt::format("{}", value);
      }
    };
    return attr.first + "=" + std::visit(write, attr.second);
  }

  std::vector<const Subgraph*> subgraphs;
  std::unordered_map<const Subgraph*, std::size_t> numbers;
};

std::string types_text(const Expr& value) {
  std::vector<std::string> types;
  for (const Type& type : value->results) types.push_back(type_text(type));
  return types.empty() ? type_text(value.type()) : fmt::to_string(fmt::join(types, ", "));
}

Exprs roots_of(const Program& program, Exprs fetches) {
  for (const Program::Named& output : program.outputs()) fetches.push_back(output.value);
  for (const Program::Named& update : program.updates()) fetches.push_back(update.value);
  return fetches;
}

class Listing {
 public:
  std::string write(const Program& program, const Exprs& fetches) {
    if (program.seed()) line("seed {}", *program.seed());
    for (const Program::Input& input : program.inputs())
      line("input {} : {}", names_[input.value.node()] = shown(input.name), type_text(input.value.type()));
    for (const Parameter& parameter : program.parameters()) {
      line("parameter {} : {}{}{}", names_[parameter.value.node()] = shown(parameter.name),
           type_text(parameter.value.type()),
           parameter.constraint == "real" ? "" : ", " + parameter.constraint,
           parameter.trainable ? "" : ", not trainable");
    }
    write_nodes(roots_of(program, fetches));
    for (const Program::Named& update : program.updates())
      line("update {} = {}", shown(update.name), name_of(update.value));
    for (const Program::Named& output : program.outputs())
      line("output {} = {}", shown(output.name), name_of(output.value));
    for (const Expr& fetch : fetches) line("fetch {}", name_of(fetch));
    // Writing one may add others.
    for (std::size_t i = 0; i < attr_text_.subgraphs.size(); ++i) write_subgraph(i);
    return std::move(text_);
  }

 private:
  template <class... Values>
  void line(fmt::format_string<Values...> form, Values&&... values) {
    text_ += margin_ + fmt::format(form, std::forward<Values>(values)...) + "\n";
  }

  const std::string& name_of(const Expr& value) const { return names_.at(value.node()); }
  const std::string& number(const Expr& value) { return names_[value.node()] = fmt::format("%{}", count_++); }

  std::string names_of(const Exprs& values) const {
    std::vector<std::string_view> names;
    for (const Expr& value : values) names.emplace_back(name_of(value));
    return fmt::to_string(fmt::join(names, ", "));
  }

  void write_nodes(const Exprs& roots) {
    Exprs order = topological_order(roots, [&](const Expr& value) { return names_.contains(value.node()); });
    std::sort(order.begin(), order.end(), [](const Expr& a, const Expr& b) { return a->serial < b->serial; });
    std::string_view origin;
    for (const Expr& value : order) {
      if (names_.contains(value.node())) continue;
      if (const Tensor* numbers = single_number(value)) {
        names_[value.node()] = numbers_text(*numbers);
        continue;
      }
      if (const std::string_view own = origin_of(*value.node()); own != origin && !own.empty())
        line("# {}", shown(origin = own));
      write_node(value);
    }
  }

  void write_node(const Expr& value) {
    std::string call = names_of(value->args);
    for (const Attrs::Entry& attr : value->attrs) call += (call.empty() ? "" : ", ") + attr_text_(attr);
    line("{} = {}({}) : {}", number(value), value->op.name(), call, types_text(value));
  }

  void write_subgraph(std::size_t index) {
    const Subgraph& subgraph = *attr_text_.subgraphs[index];
    names_.clear();
    std::vector<std::string> params;
    for (const Expr& param : subgraph.params)
      params.push_back(number(param) + " : " + type_text(param.type()));
    text_ += fmt::format("\nsubgraph @{}({})\n", index, fmt::join(params, ", "));
    margin_ = "  ";
    write_nodes(subgraph.results);
    line("return {}", names_of(subgraph.results));
  }

  std::string text_, margin_;
  NodeMap<std::string> names_;
  std::int64_t count_ = 0;
  AttrWriter attr_text_;
};

/// Graphviz acts on backslashes and on HTML's entities, and refuses a very long string.
std::string dot_label(const std::vector<std::string>& lines) {
  constexpr std::size_t longest = 2000;
  std::string label;
  for (const std::string& line : lines) {
    if (!label.empty()) label += "\\n";
    for (const char c : line) {
      const bool continues_letter = (c & 0xC0) == 0x80;
      if (label.size() > longest && !continues_letter) return fmt::format("label=\"{}...\"", label);
      if (c == '"' || c == '\\') label += '\\';
      label += c;
      if (c == '&') label += "amp;";
    }
  }
  return fmt::format("label=\"{}\"", label);
}

class Drawing {
 public:
  std::string write(const Program& program, const Exprs& fetches) {
    for (const Expr& value : topological_order(roots_of(program, fetches), single_number)) {
      if (single_number(value) == nullptr) write_node(value);
    }
    for (const Program::Named& output : program.outputs())
      write_end("output " + shown(output.name), output.value);
    for (const Program::Named& update : program.updates())
      write_end("update " + shown(update.name), update.value);
    for (const Expr& fetch : fetches) write_end("fetch", fetch);

    std::string text = "digraph program {\n  node [shape=box];\n";
    int count = 0;
    for (const auto& [origin, nodes] : frames_) {
      text += origin.empty() ? nodes
                             : fmt::format("  subgraph cluster{} {{\n  {};\n{}  }}\n", count++,
                                           dot_label({shown(origin)}), nodes);
    }
    return text + edges_ + "}\n";
  }

 private:
  void write_node(const Expr& value) {
    if (value->op.kind == Kind::input) {
      ids_[value.node()] =
          add("", {shown(value->attrs.text("name")), types_text(value)}, ", shape=ellipse", {});
      return;
    }
    std::vector<std::string> args;
    for (const Expr& arg : value->args)
      args.push_back(single_number(arg) != nullptr ? numbers_text(*single_number(arg)) : "_");
    for (const Attrs::Entry& attr : value->attrs) args.push_back(attr_text_(attr));
    const std::string call = fmt::format("{}({})", value->op.name(), fmt::join(args, ", "));
    ids_[value.node()] = add(origin_of(*value.node()), {call, types_text(value)}, "", value->args);
  }

  void write_end(std::string text, const Expr& value) {
    if (const Tensor* number = single_number(value)) text += " = " + numbers_text(*number);
    add("", {text}, ", style=bold", {value});
  }

  int add(std::string_view origin, const std::vector<std::string>& lines, std::string_view style,
          const Exprs& args) {
    frames_[origin] += fmt::format("  n{} [{}{}];\n", count_, dot_label(lines), style);
    for (const Expr& arg : args) {
      if (single_number(arg) == nullptr)
        edges_ += fmt::format("  n{} -> n{};\n", ids_.at(arg.node()), count_);
    }
    return count_++;
  }

  std::map<std::string_view, std::string> frames_;
  std::string edges_;
  NodeMap<int> ids_;
  int count_ = 0;
  AttrWriter attr_text_;
};

}  // namespace

std::string shown(std::string_view name) {
  const std::string escaped = quoted(name);
  return escaped.size() == name.size() + 2 && !name.starts_with('%') ? std::string(name) : escaped;
}

std::string to_dot(const Program& program, const Exprs& fetches) { return Drawing().write(program, fetches); }

std::string to_string(const Program& program, const Exprs& fetches) {
  return Listing().write(program, fetches);
}

}  // namespace variate
