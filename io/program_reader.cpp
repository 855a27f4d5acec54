#include "variate/core/fail.h"
#include "variate/core/primitives.h"
#include "variate/fit/parameters.h"
#include "variate/io/files.h"
#include "variate/io/json_tensor.h"
#include "variate/io/node_reader.h"
#include "variate/io/npz.h"
#include "variate/io/program_file.h"
#include "variate/io/program_format.h"
#include "variate/io/program_training.h"
#include "variate/ops/fed_sizes.h"
#include "variate/ops/promotion.h"

namespace variate {
namespace {

using io::Json;

/// Calls `read(name, value)` for each member of the object under `key`, if there is one.
template <class Read>
void each_member(const Json& parent, const char* key, const char* role, const Read& read) {
  const Json* object = parent.find(key);
  if (object == nullptr) return;
  for (const Json::Member& member : at_place(
           key, [&]() -> auto& { return object->object(); })) {
    at_place(fmt::format("{} '{}'", role, member.name), [&] { read(member.name, member.value); });
  }
}

Type declared_type(const Json& json) {
  const Json &dtype = json.at("dtype"), &shape = json.at("shape"), *weak = json.find("weak");
  const Type type{dtype_named(at_place("dtype", [&] { return dtype.text(); })),
                  at_place("shape", [&] { return io::shape_from_json(shape); }),
                  weak != nullptr && weak->flag()};
  if (type.weak && type.dtype != DType::float64) fail("a weak value is float64, not {}", type.dtype);
  type.shape.size();
  return type;
}

/// Keeps the ordinals that the file gives from being handed to its other draws, wherever those stand.
void reserve_draws(const Json& graph, Program& program) {
  const auto member = [](const Json* object, const char* key) {
    return object != nullptr && object->as<Json::Object>() != nullptr ? object->find(key) : nullptr;
  };
  const Json* nodes = member(&graph, "nodes");
  if (nodes == nullptr || nodes->as<Json::List>() == nullptr) return;
  for (const Json& node : nodes->list()) {
    if (const Json* args = member(&node, "args"); args != nullptr && args->as<Json::Object>() != nullptr) {
      for (const Json::Member& block : args->object()) reserve_draws(block.value, program);
    }
    const Json* ordinal = member(member(&node, "attrs"), "ordinal");
    if (ordinal == nullptr || ordinal->as<std::int64_t>() == nullptr) continue;
    if (ordinal->integer() > std::int64_t{1} << 62) fail("the ordinal {} is past 2^62", ordinal->integer());
    program.reserve_draw(ordinal->integer());
  }
}

io::NestedSubgraph read_subgraph(const Json& json, const io::Subgraphs& earlier) {
  json.allow_keys({"params", "nodes", "results"});
  io::NodeReader reader(earlier);
  Subgraph subgraph;
  each_member(json, "params", "parameter", [&](const std::string& name, const Json& type) {
    type.allow_keys({"dtype", "shape", "weak"});
    reader.define(name, subgraph.params.emplace_back(placeholder(declared_type(type))));
  });
  reader.read(json.at("nodes"));
  const Json& results = json.at("results");
  at_place("results", [&] {
    for (const Json& name : results.list()) subgraph.results.push_back(reader.tensor(name.text()));
  });
  if (reader.depth() >= io::deepest_subgraph) fail("subgraphs nest more than {} deep", io::deepest_subgraph);
  return {std::make_shared<const Subgraph>(std::move(subgraph)), reader.depth() + 1};
}

/// The outputs are a list of names, or an object from each output's name to its value's.
std::vector<Program::Named> read_outputs(const Json& json, const io::NodeReader& reader) {
  std::vector<Program::Named> outputs;
  if (const auto* members = json.as<Json::Object>()) {
    for (const Json::Member& member : *members)
      outputs.push_back({member.name, reader.tensor(member.value.text())});
  } else {
    for (const Json& name : json.list()) outputs.push_back({name.text(), reader.tensor(name.text())});
  }
  return outputs;
}

/// Calls `read(value)` if the object has this key.
template <class Read>
void if_given(const Json& object, const char* key, const Read& read) {
  if (const Json* value = object.find(key)) at_place(key, [&] { read(*value); });
}

Expr read_input(const std::string& name, const Json& json, Program& program) {
  if (const Json* is_size = json.find("size"); is_size != nullptr && is_size->flag()) {
    json.allow_keys({"size", "doc"});
    return data_size(name);
  }
  json.allow_keys({"dtype", "shape", "missing", "doc"});
  const Type type = declared_type(json);
  std::optional<double> missing;
  if_given(json, "missing", [&](const Json& value) {
    if (value.as<Json::List>() != nullptr) value.fail_expecting("a number");
    const Tensor number = io::tensor_from_json(value);
    number.to(type.dtype);
    missing = number.item<double>();
  });
  return program.add_input(name, type.shape, type.dtype, missing);
}

/// This comes after the nodes, since its "init" may name one.
Parameter read_parameter(const std::string& name, const Json& json, const io::NodeReader& reader) {
  std::string constraint = Parameter().constraint;
  if_given(json, "constraint", [&](const Json& value) { constraint = value.text(); });
  Initializer initializer = Initializer::centre(constraint);
  if_given(json, "init", [&](const Json& value) { initializer = io::read_initializer(value, reader); });
  const Expr value = reader.tensor(name);
  Parameter parameter = make_parameter(name, value.shape(), value.dtype(), initializer, constraint);
  parameter.value = value;
  if_given(json, "trainable", [&](const Json& flag) { parameter.trainable = flag.flag(); });
  return parameter;
}

/// An optimizer's state is a parameter that the file does not name.
Expr fetched(const std::string& name, const Program& program, const io::NodeReader& reader) {
  const auto parameter = std::ranges::find(program.parameters(), name, &Parameter::name);
  return parameter != program.parameters().end() ? parameter->value : reader.tensor(name);
}

/// `archive` is the .npz file that holds the text, if one does.
Program read_program(std::string_view text, const std::vector<std::string>& fetches,
                     const io::NpzReader* archive, std::span<Program::Named> wanted = {}) {
  const Json file = io::parse_json(text);
  io::check_heading(file, "program", io::program_format, io::program_version);
  file.allow_keys({"$schema", "format", "version", "doc", "seed", "inputs", "parameters", "arrays",
                   "subgraphs", "nodes", "updates", "optimizer", "outputs"});
  Program program;
  const ProgramGuard guard(program);
  if_given(file, "seed", [&](const Json& seed) { program.set_seed(seed.integer()); });
  reserve_draws(file, program);
  each_member(file, "subgraphs", "subgraph",
              [&](const std::string& /*name*/, const Json& json) { reserve_draws(json, program); });

  io::Subgraphs subgraphs;
  each_member(file, "subgraphs", "subgraph", [&](const std::string& name, const Json& json) {
    subgraphs.emplace(name, read_subgraph(json, subgraphs));
  });
  io::NodeReader reader(subgraphs);
  each_member(file, "inputs", "input", [&](const std::string& name, const Json& json) {
    reader.define(name, read_input(name, json, program));
  });
  each_member(file, "parameters", "parameter", [&](const std::string& name, const Json& json) {
    json.allow_keys({"dtype", "shape", "init", "constraint", "trainable", "doc"});
    const Type type = declared_type(json);
    if (!type.shape.is_static()) fail("the shape is {}, expected no -1", type.shape);
    reader.define(name, placeholder(type, name));
  });
  each_member(file, "arrays", "array", [&](const std::string& name, const Json& entry) {
    if (archive == nullptr) fail("only a program in a .npz file has arrays");
    reader.define(name, Expr(archive->array(entry.text())));
  });
  reader.read(file.at("nodes"));
  each_member(file, "parameters", "parameter", [&](const std::string& name, const Json& json) {
    program.add_parameter(read_parameter(name, json, reader));
  });
  each_member(file, "updates", "update", [&](const std::string& name, const Json& json) {
    const Expr& parameter = program.parameter(name).value;
    const Expr value = reader.tensor(json.text());
    const bool adapts = value.type().weak && is_float(parameter.dtype());
    program.set_update(parameter, adapts ? cast(value, parameter.dtype()) : value);
  });
  if_given(file, "optimizer", [&](const Json& json) { io::read_optimizer(json, reader); });

  const Json& listed = file.at("outputs");
  const std::vector<Program::Named> outputs =
      at_place("outputs", [&] { return read_outputs(listed, reader); });
  for (const Program::Named& output : outputs) {
    if (fetches.empty()) program.add_output(output.name, output.value);
  }
  const auto named = [&](const std::string& name) {
    const auto output = std::ranges::find(outputs, name, &Program::Named::name);
    return output != outputs.end() ? output->value : fetched(name, program, reader);
  };
  for (const std::string& name : fetches)
    program.add_output(name, at_place("fetch", [&] { return named(name); }));
  for (Program::Named& each : wanted) each.value = named(each.name);
  return program;
}

}  // namespace

Program program_from_json(std::string_view text, const std::vector<std::string>& fetches) {
  return read_program(text, fetches, nullptr);
}

Program load_program(const std::string& path, const std::vector<std::string>& fetches) {
  std::vector<Program::Named> none;
  return load_program(path, fetches, none);
}

Program load_program(const std::string& path, const std::vector<std::string>& fetches,
                     std::vector<Program::Named>& wanted) {
  return at_place(path, [&] {
    const io::FileBytes file(path);
    if (!io::is_npz(file.view())) return read_program(file.view(), fetches, nullptr, wanted);
    const io::NpzReader archive(file.view());
    return read_program(archive.text(io::program_entry), fetches, &archive, wanted);
  });
}

}  // namespace variate
