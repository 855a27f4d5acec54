#include "variate/core/listing.h"

#include <fmt/ranges.h>

#include "variate/core/fail.h"
#include "variate/core/graph.h"
#include "variate/core/primitives.h"
#include "variate/core/subgraph.h"

namespace variate {
namespace {

/// Escapes what a terminal would act on.
std::string quoted(std::string_view text) { return fmt::format("{:?}", text); }

/// A name stands bare if it needs no escape, and cannot be taken for a node's.
std::string shown(std::string_view name) {
  const std::string escaped = quoted(name);
  return escaped.size() == name.size() + 2 && !name.starts_with('%') ? std::string(name) : escaped;
}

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
    Exprs roots = fetches;
    for (const Program::Named& output : program.outputs()) roots.push_back(output.value);
    for (const Program::Named& update : program.updates()) roots.push_back(update.value);
    write_nodes(roots);
    for (const Program::Named& update : program.updates())
      line("update {} = {}", shown(update.name), name_of(update.value));
    for (const Program::Named& output : program.outputs())
      line("output {} = {}", shown(output.name), name_of(output.value));
    for (const Expr& fetch : fetches) line("fetch {}", name_of(fetch));
    // Writing one may add others.
    for (std::size_t i = 0; i < subgraphs_.size(); ++i) write_subgraph(i);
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
    for (const Attrs::Entry& attr : value->attrs)
      call += fmt::format("{}{}={}", call.empty() ? "" : ", ", attr.first, attr_text(attr.second));
    std::vector<std::string> types;
    for (const Type& type : value->results) types.push_back(type_text(type));
    if (types.empty()) types.push_back(type_text(value.type()));
    line("{} = {}({}) : {}", number(value), value->op.name(), call, fmt::join(types, ", "));
  }

  std::string attr_text(const Attr& attr) {
    const auto write = [&]<class T>(const T& value) -> std::string {
      if constexpr (std::is_same_v<T, std::string>) {
        return quoted(value);
      } else if constexpr (std::is_same_v<T, Tensor>) {
        return numbers_text(value);
      } else if constexpr (std::is_same_v<T, std::shared_ptr<const Subgraph>>) {
        const auto [found, is_new] = subgraph_numbers_.emplace(value.get(), subgraphs_.size());
        if (is_new) subgraphs_.push_back(value.get());
        return fmt::format("@{}", found->second);
      } else {
        return fmt::format("{}", value);
      }
    };
    return std::visit(write, attr);
  }

  void write_subgraph(std::size_t index) {
    const Subgraph& subgraph = *subgraphs_[index];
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
  std::vector<const Subgraph*> subgraphs_;
  std::unordered_map<const Subgraph*, std::size_t> subgraph_numbers_;
};

}  // namespace

std::string to_string(const Program& program, const Exprs& fetches) {
  return Listing().write(program, fetches);
}

}  // namespace variate
