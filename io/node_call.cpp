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

}  // namespace

bool is_name(const Json& json) { return json.as<std::string>() != nullptr && !named_number(json.text()); }

bool is_list_of_names(const Json& json) {
  const auto* list = json.as<Json::List>();
  return list != nullptr && std::any_of(list->begin(), list->end(), is_name);
}

NodeCall::NodeCall(const Signature& signature, const Json& node)
    : signature(signature), params(signature.params.size()), attrs(signature.attrs.size()) {
  if (const Json* args = node.find("args")) {
    if (args->as<Json::Object>() != nullptr) {
      bind_names(args->object(), "argument");
    } else {
      bind_positions(at_place(
          "args", [&]() -> auto& { return args->list(); }));
    }
  }
  // The reader looks for ordinals before it builds anything, and only in "attrs".
  if (const std::size_t at = position_of(signature.attrs, "ordinal");
      at < attrs.size() && attrs[at] != nullptr) {
    fail("'ordinal' belongs in \"attrs\"");
  }
  if (const Json* given = node.find("attrs")) {
    bind_names(at_place(
                   "attrs", [&]() -> auto& { return given->object(); }),
               "attr");
  }
  for (std::size_t i = 0; i < signature.required; ++i) {
    if (params[i] == nullptr) fail("argument '{}' is missing", signature.params[i]);
  }
}

void NodeCall::bind_positions(const Json::List& args) {
  const std::size_t count = signature.params.size();
  if (signature.variadic && args.size() >= count && !is_list_of_names(args[count - 1])) {
    params.resize(args.size());
    for (std::size_t i = 0; i < args.size(); ++i) params[i] = args[i].is_null() ? nullptr : &args[i];
    return;
  }
  if (args.size() > count + attrs.size()) {
    fail("got {} arguments, expected at most {} ({})", args.size(), count + attrs.size(),
         fmt::join(params_and_attrs(signature), ", "));
  }
  for (std::size_t i = 0; i < args.size(); ++i) {
    if (i < count) {
      bind_param(i, args[i]);
    } else {
      fill(attrs[i - count], args[i], signature.attrs[i - count]);
    }
  }
}

void NodeCall::bind_names(const Json::Object& members, const char* what) {
  for (const Json::Member& member : members) {
    if (const std::size_t attr = position_of(signature.attrs, member.name); attr < attrs.size()) {
      fill(attrs[attr], member.value, member.name);
      continue;
    }
    const std::size_t param = position_of(signature.params, member.name);
    if (param == signature.params.size()) fail_unknown(what, member.name, params_and_attrs(signature));
    bind_param(param, member.value);
  }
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
