// `list`, `help` and `schema`: what the registries hold.

#include <fmt/ranges.h>

#include "commands.h"
#include "variate/core/fail.h"
#include "variate/core/names.h"
#include "variate/core/primitives.h"
#include "variate/distributions/distribution.h"
#include "variate/distributions/transform.h"
#include "variate/io/program_schema.h"
#include "variate/ops/builtins.h"

namespace variate::cli {
namespace {

using Role = DistributionRegistry::Role;
using Slot = ParamSpec::Slot;

/// Indented lines that fit a terminal.
std::string wrapped(const Names& words) {
  constexpr std::size_t columns = 80;
  std::string text, line = " ";
  for (const std::string& word : words) {
    if (line.size() + 1 + word.size() > columns) text += std::exchange(line, " ") + "\n";
    line += " " + word;
  }
  return text + line + "\n";
}

Names names_in(std::string_view group) {
  if (group == "ops") return keys_of(op_registry().entries());
  const Role role = group == "families" ? Role::family : group == "methods" ? Role::method : Role::transform;
  Names names;
  for (const auto& [name, entry] : distribution_registry().entries()) {
    if (entry.role == role) names.push_back(name);
  }
  return names;
}

std::string call_text(const Signature& signature, std::string_view kind) {
  Names params = signature.params;
  for (std::size_t i = signature.required; i < params.size(); ++i)
    params[i] += signature.variadic && i + 1 == params.size() ? "..." : "?";
  const std::string call = fmt::format("{}({}) is {}.\n", signature.name, fmt::join(params, ", "), kind);
  return signature.attrs.empty() ? call : call + "attrs:\n" + wrapped(signature.attrs);
}

std::string set_text(const Constraint& set) {
  const char* shape = set.event_rank == 0 ? "" : set.event_rank == 1 ? "vectors, " : "matrices, ";
  if (set.joint_expected == nullptr) return fmt::format("{}{}", shape, set.expected);
  return fmt::format("{}{}; {}", shape, set.expected, set.joint_expected);
}

std::string values_text(const ParamSpec& param) {
  switch (param.kind) {
    case Slot::tensor: return set_text(param.constraint);
    case Slot::distribution: return "a distribution";
    case Slot::transform: return "a transform";
    case Slot::transforms: return "a list of transforms";
    case Slot::integer: return "a constant whole number";
    case Slot::shape: return "a constant list of whole numbers";
    default: return "a function, so not for a program file";
  }
}

std::string parameters_text(const Schema& schema) {
  std::string text = schema.params.empty() ? "" : "parameters:\n";
  for (const ParamSpec& param : schema.params) {
    const char* need = param.need == Need::instead    ? " (in place of the one above)"
                       : param.need == Need::optional ? " (optional)"
                                                      : "";
    text += fmt::format("  {}: {}{}\n", param.name, values_text(param), need);
  }
  return text;
}

/// A member that is built on stand-ins, to be asked what it has. Unset if that depends on its arguments.
Argument example_of(const DistributionRegistry::Entry& entry) {
  Arguments stand_ins;
  for (const ParamSpec& param : entry.schema->params) {
    if (param.need != Need::required) continue;
    if (param.kind != Slot::tensor && param.kind != Slot::integer) return {};
    const Type type{DType::float64, Shape::filled(param.constraint.event_rank, 2)};
    stand_ins.named.push_back({param.name, param.kind == Slot::tensor ? placeholder(type) : Expr(2)});
  }
  return entry(stand_ins);
}

std::string support_text(const Support& support) {
  const auto is_computed = [](const Expr& end) { return end.defined() && constant_value(end) == nullptr; };
  if (!is_computed(support.low) && !is_computed(support.high)) return set_text(support.kind);
  return fmt::format("{} within bounds that the parameters set",
                     support.discrete ? "whole numbers" : "numbers");
}

std::string abilities_text(const Argument& example) {
  if (!example.is_set()) return "Its methods depend on its arguments.\n";
  if (example.is_transform()) {
    const Transform& transform = example.transform();
    return fmt::format("domain: {}\ncodomain: {}\none-to-one: {}\n", support_text(transform.domain()),
                       support_text(transform.codomain()), transform.is_bijective() ? "yes" : "no");
  }
  const Distribution& d = example.distribution();
  Names methods;
  for (int i = 0; i < method_count; ++i) {
    if (d.has(static_cast<Method>(i))) methods.emplace_back(name_of(static_cast<Method>(i)));
  }
  if (has_kl_divergence(d, d)) methods.emplace_back("kl_divergence");
  return fmt::format("support: {}\nmethods:\n{}", support_text(d.support()), wrapped(methods));
}

std::string entry_text(const DistributionRegistry::Entry& entry) {
  if (entry.role == Role::method) return call_text(entry.signature, "a method");
  return call_text(entry.signature, entry.role == Role::family ? "a family" : "a transform") +
         parameters_text(*entry.schema) + abilities_text(example_of(entry));
}

}  // namespace

std::string list(const Options& options) {
  if (!options.topic.empty()) return fmt::format("{}\n", fmt::join(names_in(options.topic), "\n"));
  std::string text;
  for (const std::string& group : groups) text += group + ":\n" + wrapped(names_in(group));
  return text;
}

std::string help(const Options& options) {
  const Registry::Entry* op = op_registry().find(options.topic);
  const DistributionRegistry::Entry* other = distribution_registry().find(options.topic);
  if (op == nullptr && other == nullptr)
    fail_unknown("op", options.topic, keys_of(op_registry().entries(), distribution_registry().entries()));
  return (op != nullptr ? call_text(op->signature, "a tensor op") : "") +
         (other != nullptr ? entry_text(*other) : "");
}

std::string schema(const Options& /*options*/) { return program_schema(); }

}  // namespace variate::cli
