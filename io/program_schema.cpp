#include "variate/io/program_schema.h"

#include <fmt/ranges.h>

#include <map>

#include "variate/core/fail.h"
#include "variate/distributions/registry.h"
#include "variate/io/json.h"
#include "variate/ops/builtins.h"

namespace variate {
namespace {

/// All but the last two definitions, which come from the registries.
constexpr std::string_view fixed_part = R"({
"$schema": "http://json-schema.org/draft-07/schema#",
"title": "A Variate program",
"type": "object",
"required": ["format", "version", "nodes", "outputs"],
"additionalProperties": false,
"properties": {
  "$schema": {"type": "string"},
  "format": {"const": "variate.program"},
  "version": {"const": 1},
  "doc": {},
  "seed": {"type": "integer"},
  "inputs": {"type": "object", "additionalProperties": {"$ref": "#/definitions/input"}},
  "parameters": {"type": "object", "additionalProperties": {"$ref": "#/definitions/parameter"}},
  "arrays": {"$ref": "#/definitions/names_by_name"},
  "subgraphs": {"type": "object", "additionalProperties": {"$ref": "#/definitions/subgraph"}},
  "nodes": {"$ref": "#/definitions/nodes"},
  "updates": {"$ref": "#/definitions/names_by_name"},
  "optimizer": {"type": "object", "required": ["name"], "properties": {
    "name": {"type": "string"}, "minimize": {}, "maximize": {}, "learning_rate": {"type": ["number", "string"]},
    "parameters": {"$ref": "#/definitions/names"}, "doc": {}}},
  "outputs": {"anyOf": [{"$ref": "#/definitions/names"}, {"$ref": "#/definitions/names_by_name"}]}
},
"definitions": {
  "names": {"type": "array", "items": {"type": "string"}},
  "names_by_name": {"type": "object", "additionalProperties": {"type": "string"}},
  "dtype": {"enum": ["float32", "float64", "int32", "int64", "bool"]},
  "shape": {"type": "array", "items": {"type": "integer", "minimum": -1}},
  "input": {"type": "object", "additionalProperties": false,
    "anyOf": [{"required": ["dtype", "shape"]}, {"required": ["size"]}],
    "properties": {"dtype": {"$ref": "#/definitions/dtype"}, "shape": {"$ref": "#/definitions/shape"},
      "missing": {"type": ["number", "boolean", "string"]}, "size": {"const": true}, "doc": {}}},
  "parameter": {"type": "object", "additionalProperties": false, "required": ["dtype", "shape"],
    "properties": {"dtype": {"$ref": "#/definitions/dtype"}, "shape": {"$ref": "#/definitions/shape"},
      "init": {}, "constraint": {"type": "string"}, "trainable": {"type": "boolean"}, "doc": {}}},
  "subgraph": {"type": "object", "additionalProperties": false, "required": ["nodes", "results"],
    "properties": {"params": {"type": "object"}, "nodes": {"$ref": "#/definitions/nodes"},
      "results": {"$ref": "#/definitions/names"}}},
  "block": {"type": "object", "additionalProperties": false, "required": ["results"],
    "properties": {"nodes": {"$ref": "#/definitions/nodes"}, "results": {"type": "array"}, "doc": {}}},
  "nodes": {"type": "array", "items": {"type": "object", "additionalProperties": false,
    "required": ["name", "op"], "allOf": [{"$ref": "#/definitions/call"}],
    "properties": {"name": {"anyOf": [{"type": "string"}, {"$ref": "#/definitions/names"}]},
      "op": {"$ref": "#/definitions/op"}, "args": {"type": ["array", "object"]}, "attrs": {"type": "object"},
      "origin": {"type": "string"}, "doc": {}}}},
)";

/// What "args" and "attrs" may name, each with its schema.
using Keys = std::map<std::string, std::string_view>;

std::map<std::string, Keys> keys_by_op() {
  constexpr std::string_view anything = "{}", block = R"({"$ref": "#/definitions/block"})";
  std::map<std::string, Keys> ops;
  const auto add = [&](const auto& registry) {
    for (const auto& [op, entry] : registry.entries()) {
      Keys& keys = ops[op];
      for (const std::string& name : entry.signature.params) keys[name] = anything;
      for (const std::string& name : entry.signature.attrs) keys[name] = anything;
    }
  };
  add(op_registry());
  add(distribution_registry());
  ops["cond"] = {{"pred", anything}, {"true_fn", block}, {"false_fn", block}};
  ops["while_loop"].insert({{"cond", block}, {"loop_vars", anything}});
  // In a saved file, the body names a subgraph.
  ops["while_loop"]["body"] = R"({"anyOf": [{"$ref": "#/definitions/block"}, {"required": ["subgraph"]}]})";
  return ops;
}

std::string call_schema(const std::string& op, const Keys& keys) {
  Names properties;
  for (const auto& [name, schema] : keys)
    properties.push_back(fmt::format("{}: {}", io::json_string(name), schema));
  const std::string object =
      fmt::format(R"({{"additionalProperties": false, "properties": {{{}}}}})", fmt::join(properties, ", "));
  return fmt::format(R"({{"if": {{"required": ["op"], "properties": {{"op": {{"const": {0}}}}}}}, )"
                     R"("then": {{"properties": {{"args": {1}, "attrs": {1}}}}}}})",
                     io::json_string(op), object);
}

}  // namespace

std::string program_schema() {
  Names ops, calls;
  for (const auto& [op, keys] : keys_by_op()) {
    ops.push_back(io::json_string(op));
    calls.push_back(call_schema(op, keys));
  }
  return fmt::format("{}  \"op\": {{\"enum\": [{}]}},\n  \"call\": {{\"allOf\": [\n    {}]}}\n}}\n}}\n",
                     fixed_part, fmt::join(ops, ", "), fmt::join(calls, ",\n    "));
}

}  // namespace variate
