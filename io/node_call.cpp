#include "variate/io/node_call.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "variate/core/fail.h"
#include "variate/io/json_tensor.h"

namespace variate::io {
namespace {

std::size_t position_of(const Names& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) - names.begin();
}

Names params_and_attrs(const Signature& signature) {
  Names names = signature.params;
  names.insert(names.end(), signature.attrs.begin(), signature.attrs.end());
  return names;
}

void fill(const Json*& slot, const Json& value, const std::string& name) {
  if (value.is_null()) return;
  if (slot != nullptr) fail("'{}' is given twice", name);
  slot = &value;
}

/// Whether a variadic op's parts are given as one list at this position, with only attrs after it.
bool lists_the_parts(const Json::List& args, std::size_t at) {
  const auto is_part = [](const Json& json) {
    return is_name(json) || json.as<Json::List>() != nullptr || json.as<Json::Object>() != nullptr;
  };
  return is_list_of_names(args[at]) ||
         (args[at].as<Json::List>() != nullptr && std::none_of(args.begin() + at + 1, args.end(), is_part));
}

}  // namespace

bool is_name(const Json& json) { return json.as<std::string>() != nullptr && !named_number(json.text()); }

bool is_list_of_names(const Json& json) {
  const auto* list = json.as<Json::List>();
  return list != nullptr && std::any_of(list->begin(), list->end(), is_name);
}

NodeCall::NodeCall(const Signature& signature, const Json& node, Positions positions)
    : signature(signature), params(signature.params.size()), attrs(signature.attrs.size()) {
  if (const Json* args = node.find("args")) {
    if (args->as<Json::Object>() != nullptr) {
      for (const Json::Member& arg : args->object()) bind(arg.name, arg.value, "argument");
    } else {
      if (args->as<Json::List>() == nullptr)
        at_place("args", [&] { args->fail_expecting("a list or an object"); });
      bind_positions(args->list(), positions);
    }
  }
  // The reader looks for ordinals before it builds anything, and only in "attrs".
  if (const std::size_t at = position_of(signature.attrs, "ordinal");
      at < attrs.size() && attrs[at] != nullptr) {
    fail("'ordinal' belongs in \"attrs\"");
  }
  if (const Json* given = node.find("attrs")) {
    at_place("attrs", [&] { given->object(); });
    for (const Json::Member& attr : given->object()) bind(attr.name, attr.value, "attr");
  }
  for (std::size_t i = 0; i < signature.required; ++i) {
    if (params[i] == nullptr) fail("argument '{}' is missing", signature.params[i]);
  }
  if (params.size() > signature.params.size() && std::count(params.begin(), params.end(), nullptr) > 0)
    fail("a part of '{}' is null", signature.params.back());
}

void NodeCall::bind_positions(const Json::List& args, Positions positions) {
  const std::size_t count = signature.params.size();
  if (signature.variadic && args.size() >= count && !lists_the_parts(args, count - 1)) {
    params.resize(args.size());
    for (std::size_t i = 0; i < args.size(); ++i) params[i] = args[i].is_null() ? nullptr : &args[i];
    return;
  }
  Names order = positions == Positions::params ? signature.params : params_and_attrs(signature);
  // An optional `like` lends only its shape, so a literal in its place is meant for the attr "shape".
  const std::size_t like = position_of(order, "like");
  if (like >= signature.required && like < std::min(count, args.size()) && !is_name(args[like]))
    std::erase(order, "like");
  // As in Paddle, a fill value follows the shape. Given alone, it leaves the shape to the attrs.
  if (args.size() > 1 && order.size() > 1 && order[0] == "fill_value") std::swap(order[0], order[1]);
  if (args.size() > order.size()) {
    fail("got {} arguments, expected at most {} ({})", args.size(), order.size(), fmt::join(order, ", "));
  }
  for (std::size_t i = 0; i < args.size(); ++i) {
    // A bare number is more likely a value in the wrong place, as in random_normal(0, 1).
    if (order[i] == "shape" && !args[i].is_null()) at_place("shape", [&] { args[i].list(); });
    bind(order[i], args[i], "argument");
  }
}

void NodeCall::bind(const std::string& name, const Json& value, const char* what) {
  const std::size_t param = position_of(signature.params, name), attr = position_of(signature.attrs, name);
  if (param < signature.params.size()) return bind_param(param, value);
  if (attr == attrs.size()) fail_unknown(what, name, params_and_attrs(signature));
  fill(attrs[attr], value, name);
}

void NodeCall::bind_param(std::size_t index, const Json& value) {
  const std::string& name = signature.params[index];
  const auto* items = value.as<Json::List>();
  if (!signature.variadic || index + 1 < signature.params.size() || items == nullptr) {
    return fill(params[index], value, name);
  }
  params.resize(std::max(params.size(), index + items->size()));
  for (const Json& item : *items) fill(params[index++], item, name);
}

}  // namespace variate::io
