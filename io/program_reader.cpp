#include "variate/core/fail.h"
#include "variate/core/primitives.h"
#include "variate/io/files.h"
#include "variate/io/json_tensor.h"
#include "variate/io/node_reader.h"
#include "variate/io/program_file.h"
#include "variate/io/program_format.h"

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

void check_heading(const Json& file) {
  const Json* format = file.as<Json::Object>() != nullptr ? file.find("format") : nullptr;
  if (format == nullptr || format->as<std::string>() == nullptr || format->text() != io::program_format) {
    fail(R"(not a program: expected an object with "format": "{}")", io::program_format);
  }
  const Json& version = file.at("version");
  if (at_place("version", [&] { return version.integer(); }) != io::program_version) {
    fail("the file is of version {}, but this Variate reads version {}", version.integer(),
         io::program_version);
  }
  if (file.find("parameters") != nullptr) {
    fail(R"("parameters" are not supported; declare them under "inputs" and feed their values)");
  }
  file.allow_keys({"format", "version", "doc", "inputs", "subgraphs", "nodes", "outputs"});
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
  if (reader.depth() == io::deepest_subgraph) fail("subgraphs nest more than {} deep", io::deepest_subgraph);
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

}  // namespace

Program program_from_json(std::string_view text, const std::vector<std::string>& fetches) {
  const Json file = io::parse_json(text);
  check_heading(file);
  Program program;
  const ProgramGuard guard(program);
  reserve_draws(file, program);
  each_member(file, "subgraphs", "subgraph",
              [&](const std::string& /*name*/, const Json& json) { reserve_draws(json, program); });

  io::Subgraphs subgraphs;
  each_member(file, "subgraphs", "subgraph", [&](const std::string& name, const Json& json) {
    subgraphs.emplace(name, read_subgraph(json, subgraphs));
  });
  io::NodeReader reader(subgraphs);
  each_member(file, "inputs", "input", [&](const std::string& name, const Json& json) {
    json.allow_keys({"dtype", "shape", "doc"});
    const Type type = declared_type(json);
    reader.define(name, program.add_input(name, type.shape, type.dtype));
  });
  reader.read(file.at("nodes"));

  const Json& listed = file.at("outputs");
  const std::vector<Program::Named> outputs =
      at_place("outputs", [&] { return read_outputs(listed, reader); });
  for (const Program::Named& output : outputs) {
    if (fetches.empty()) program.add_output(output.name, output.value);
  }
  for (const std::string& name : fetches) {
    const auto output =
        std::find_if(outputs.begin(), outputs.end(), [&](auto& each) { return each.name == name; });
    program.add_output(name, output != outputs.end() ? output->value : at_place("fetch", [&] {
                         return reader.tensor(name);
                       }));
  }
  return program;
}

Program load_program(const std::string& path, const std::vector<std::string>& fetches) {
  return at_place(path, [&] { return program_from_json(io::FileBytes(path).view(), fetches); });
}

}  // namespace variate
