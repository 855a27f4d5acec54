#include "variate/io/node_reader.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "variate/core/autodiff.h"
#include "variate/core/fail.h"
#include "variate/distributions/registry.h"
#include "variate/io/json_tensor.h"
#include "variate/ops/builtins.h"

namespace variate::io {
namespace {

const std::string& text_at(const Json& object, const char* key) {
  const Json& value = object.at(key);
  return at_place(
      key, [&]() -> auto& { return value.text(); });
}

/// A tensor with a dtype and a shape of its own, as the writer saves it.
Tensor typed_tensor(const Json& json) {
  json.allow_keys({"dtype", "shape", "values"});
  const DType dtype = dtype_named(text_at(json, "dtype"));
  const Tensor values = tensor_from_json(json.at("values")).to(dtype);
  const Json* shape = json.find("shape");
  return shape != nullptr ? values.reshaped(shape_from_json(*shape)) : values;
}

/// A node has a list of names if it gives several values.
Names names_of_node(const Json& node) {
  const auto* list = node.at("name").as<Json::List>();
  if (list == nullptr) return {text_at(node, "name")};
  Names names;
  for (const Json& name : *list) names.push_back(at_place("name", [&] { return name.text(); }));
  return names;
}

std::string param_place(const Signature& signature, std::size_t index) {
  return fmt::format("{}: argument '{}'", signature.name,
                     signature.params[std::min(index, signature.params.size() - 1)]);
}

}  // namespace

void NodeReader::define(const std::string& name, Argument value) {
  if (name.empty()) fail("the name is empty");
  if (named_number(name)) fail("'{}' is a number, so it cannot be a name", name);
  if (!values_.emplace(name, std::move(value)).second) fail("the name {} is already taken", excerpt(name));
}

void NodeReader::read(const Json& nodes) {
  static const Names keys{"name", "op", "args", "attrs", "origin", "doc"};
  nodes_ = &at_place(
      "nodes", [&]() -> auto& { return nodes.list(); });
  values_.reserve(values_.size() + nodes_->size());
  std::shared_ptr<const std::string> origin;
  for (const Json& node : *nodes_) {
    const auto position = [&] { return fmt::format("nodes[{}]", &node - nodes_->data()); };
    const Names names = at_lazy_place(position, [&] {
      if (node.find("name") == nullptr) node.allow_keys(keys);
      return names_of_node(node);
    });
    const std::string place = fmt::format("node '{}'", fmt::join(names, "', '"));
    at_place(place, [&] {
      node.allow_keys(keys);
      const std::string& label = node.find("origin") != nullptr ? text_at(node, "origin") : place;
      if (!origin || *origin != label) origin = std::make_shared<const std::string>(label);
      const OriginScope scope(origin);
      read_node(node, names);
    });
  }
}

void NodeReader::read_node(const Json& node, const Names& names) {
  std::vector<Argument> values;
  if (has_blocks(node)) {
    if (node.find("attrs") != nullptr) fail("{} takes no attrs", text_at(node, "op"));
    const Json& args = node.at("args");
    const Exprs each = text_at(node, "op") == "cond" ? read_cond(args) : read_while_loop(args);
    values.assign(each.begin(), each.end());
  } else {
    const std::optional<Expr> slope = shared_gradient(node);
    values.push_back(slope ? Argument(*slope) : build(node));
  }
  if (names.size() != values.size())
    fail("\"name\" has {} for {} values; list one name for each", names.size(), values.size());
  for (std::size_t i = 0; i < names.size(); ++i) define(names[i], std::move(values[i]));
}

Expr NodeReader::tensor(const std::string& name) const {
  const Argument& value = named(name);
  if (!value.is_tensor()) fail("'{}' is {}, expected a tensor", name, value.kind());
  if (!value.tensor()->results.empty()) fail("'{}' has several results; pick one with \"result\"", name);
  return value.tensor();
}

/// Consecutive gradients of one target share one backward sweep, where each alone would repeat most of it.
std::optional<Expr> NodeReader::shared_gradient(const Json& node) {
  // The target and the source of a well-formed `grad` node; none for any other, which `build` judges.
  const auto operands = [&](const Json& next) {
    Exprs found;
    const Json* op = next.as<Json::Object>() != nullptr ? next.find("op") : nullptr;
    if (op == nullptr || !is_name(*op) || op->text() != "grad" || next.find("attrs") != nullptr) return found;
    const Json* args = next.find("args");
    if (args == nullptr || args->as<Json::List>() == nullptr || args->list().size() != 2) return found;
    for (const Json& arg : args->list()) {
      const Argument* value = is_name(arg) ? find(arg.text()) : nullptr;
      if (value == nullptr || !value->is_tensor() || !is_float(value->tensor().dtype())) return Exprs{};
      found.push_back(value->tensor());
    }
    return found;
  };
  if (gradients_ahead_.empty()) {
    const Exprs first = operands(node);
    if (first.empty()) return {};
    Exprs sources;
    for (const Json* next = &node; next != nodes_->data() + nodes_->size(); ++next) {
      const Exprs pair = operands(*next);
      if (pair.empty() || pair[0].node() != first[0].node()) break;
      sources.push_back(pair[1]);
    }
    gradients_ahead_ = gradients(first[0], {sources.rbegin(), sources.rend()});
  }
  const Expr slope = gradients_ahead_.back();
  gradients_ahead_.pop_back();
  return slope;
}

Argument NodeReader::build(const Json& node) {
  const std::string& op = text_at(node, "op");
  const Registry::Entry* tensor_op = op_registry().find(op);
  const DistributionRegistry::Entry* other = distribution_registry().find(op);
  if (tensor_op == nullptr && other == nullptr) {
    fail_unknown("op", op, keys_of(op_registry().entries(), distribution_registry().entries()));
  }
  const bool is_tensor_op = other == nullptr || (tensor_op != nullptr && takes_only_tensors(node));
  const Signature& signature = is_tensor_op ? tensor_op->signature : other->signature;
  // A number too many for a family must not pass for one of its options.
  const bool is_class = !is_tensor_op && other->role != DistributionRegistry::Role::method;
  const auto positions = is_class ? NodeCall::Positions::params : NodeCall::Positions::params_then_attrs;
  const NodeCall call = at_place(op, [&] { return NodeCall(signature, node, positions); });
  const Attrs attrs = at_place(op, [&] { return attrs_of(call); });

  Exprs tensors;
  Arguments arguments;
  for (std::size_t i = 0; i < call.params.size(); ++i) {
    if (call.params[i] == nullptr) continue;
    const auto place = [&] { return param_place(signature, i); };
    at_lazy_place(place, [&] {
      if (!is_tensor_op)
        return arguments.named.push_back({signature.params.at(i), argument(*call.params[i])});
      if (is_list_of_names(*call.params[i]))
        fail("got a list of names, expected a tensor; join them with stack");
      tensors.resize(i);
      tensors.push_back(argument(*call.params[i]).tensor());
    });
  }
  return is_tensor_op ? Argument((*tensor_op)(tensors, attrs)) : (*other)(arguments, attrs);
}

bool NodeReader::takes_only_tensors(const Json& node) const {
  const auto is_tensor = [&](const Json& json) { return !is_name(json) || named(json.text()).is_tensor(); };
  const Json* args = node.find("args");
  if (args == nullptr) return true;
  if (const auto* list = args->as<Json::List>()) return std::all_of(list->begin(), list->end(), is_tensor);
  return std::all_of(args->object().begin(), args->object().end(),
                     [&](const Json::Member& member) { return is_tensor(member.value); });
}

Attrs NodeReader::attrs_of(const NodeCall& call) {
  Attrs attrs;
  for (std::size_t i = 0; i < call.attrs.size(); ++i) {
    if (call.attrs[i] == nullptr) continue;
    const std::string& name = call.signature.attrs[i];
    const auto place = [&] { return "attr '" + name + "'"; };
    attrs.set(name, at_lazy_place(place, [&] { return attr(name, *call.attrs[i]); }));
  }
  return attrs;
}

Attr NodeReader::attr(const std::string& name, const Json& json) {
  if (const auto* flag = json.as<bool>()) return *flag;
  if (const auto* whole = json.as<std::int64_t>()) return *whole;
  if (const auto* real = json.as<double>()) return *real;
  if (const auto* text = json.as<std::string>()) {
    if (name == "dtype") return dtype_named(*text);
    return is_name(json) ? Attr(*text) : Attr(*named_number(*text));
  }
  if (json.as<Json::List>() != nullptr) return shape_from_json(json);
  if (json.find("text") != nullptr) {
    json.allow_keys({"text"});
    return text_at(json, "text");
  }
  if (json.find("subgraph") == nullptr) return typed_tensor(json);
  json.allow_keys({"subgraph"});
  const auto found = subgraphs_.find(text_at(json, "subgraph"));
  if (found == subgraphs_.end()) fail_unknown("subgraph", text_at(json, "subgraph"), keys_of(subgraphs_));
  depth_ = std::max(depth_, found->second.depth);
  return found->second.subgraph;
}

Argument NodeReader::argument(const Json& json) const {
  if (is_name(json)) return named(json.text());
  if (json.as<Json::Object>() != nullptr) return typed_tensor(json);
  if (!is_list_of_names(json)) return literal(tensor_from_json(json));
  std::vector<Argument> items;
  for (const Json& item : json.list()) items.push_back(named(item.text()));
  return Argument::list(items);
}

const Argument* NodeReader::find(const std::string& name) const {
  if (const auto found = values_.find(name); found != values_.end()) return &found->second;
  return outer_ != nullptr ? outer_->find(name) : nullptr;
}

const Argument& NodeReader::named(const std::string& name) const {
  if (const Argument* value = find(name)) return *value;
  const auto has_name = [&](const Json& node) {
    const Json* own = node.as<Json::Object>() != nullptr ? node.find("name") : nullptr;
    return own != nullptr && own->as<std::string>() != nullptr && own->text() == name;
  };
  if (nodes_ != nullptr && std::any_of(nodes_->begin(), nodes_->end(), has_name)) {
    fail("'{}' is used before it is defined; a node comes after its arguments", name);
  }
  Names known;
  for (const NodeReader* scope = this; scope != nullptr; scope = scope->outer_)
    std::ranges::copy(keys_of(scope->values_), std::back_inserter(known));
  fail_unknown("name", name, known);
}

}  // namespace variate::io
