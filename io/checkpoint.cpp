#include "variate/io/checkpoint.h"

#include <unordered_set>

#include "variate/core/fail.h"
#include "variate/core/graph.h"
#include "variate/core/op.h"
#include "variate/executor/scope.h"
#include "variate/fit/parameters.h"
#include "variate/io/files.h"
#include "variate/io/npz.h"
#include "variate/io/program_file.h"
#include "variate/io/program_format.h"

namespace variate {
namespace {

constexpr auto heading_file = "checkpoint.json", checkpoint_format = "variate.checkpoint";
constexpr std::int64_t checkpoint_version = 1;

std::string heading_text(std::optional<Generator> generator) {
  const std::string position =
      generator ? fmt::format(R"(, "seed": {}, "run": {})", static_cast<std::int64_t>(generator->seed),
                              static_cast<std::int64_t>(generator->run))
                : "";
  return fmt::format("{{\"format\": \"{}\", \"version\": {}{}}}\n", checkpoint_format, checkpoint_version,
                     position);
}

std::optional<Generator> generator_in(const io::NpzReader& archive) {
  if (!archive.has_text(heading_file)) return {};
  const std::string text = archive.text(heading_file);
  return at_place(heading_file, [&]() -> std::optional<Generator> {
    const io::Json heading = io::parse_json(text);
    io::check_heading(heading, "checkpoint", checkpoint_format, checkpoint_version);
    heading.allow_keys({"format", "version", "seed", "run"});
    if (heading.find("seed") == nullptr) return {};
    return Generator{static_cast<std::uint64_t>(heading.at("seed").integer()),
                     static_cast<std::uint64_t>(heading.at("run").integer())};
  });
}

/// The Scope's values, all from one moment, and each fit to be loaded again.
Scope::Values present_values(const std::vector<Parameter>& parameters) {
  Scope::Values values = global_scope().get_all(names_of(parameters));
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i].second = value_for(parameters[i], values[i].second);
  return values;
}

Exprs values_of(const std::vector<Program::Named>& items) {
  Exprs values;
  for (const Program::Named& item : items) values.push_back(item.value);
  return values;
}

/// A Program with these outputs of `program`, and its inputs and parameters replaced as `given` says.
Program with_outputs(Program model, const Program& program, const std::vector<Program::Named>& outputs,
                     const NodeMap<Expr>& given) {
  const auto rule = [&](const Expr& node, Exprs args) {
    if (node->op.kind == Kind::input)
      fail("the outputs need '{}', which is not among the inputs", node->attrs.text("name"));
    return with_args(node, std::move(args));
  };
  const Exprs values = rewrite(values_of(outputs), rule, given);
  for (std::size_t i = 0; i < values.size(); ++i) model.add_output(outputs[i].name, values[i]);
  model.set_seed(program.seed());
  // Draws that are added later must not share the noise of these.
  model.reserve_draw(program.clone().next_draw() - 1);
  return model;
}

Expr add_like(Program& model, const Program::Input& input) {
  return model.add_input(input.name, input.value.shape(), input.value.dtype(), input.missing);
}

Program inference_model(const Program& program, const std::vector<Program::Named>& outputs,
                        const Exprs& inputs) {
  std::unordered_set<const Node*> needed;
  for (const Expr& node : topological_order(values_of(outputs))) needed.insert(node.node());
  Program model;
  NodeMap<Expr> given;
  for (const Expr& value : inputs) {
    const auto is_it = [&](const Program::Input& input) { return same_node(input.value, value); };
    const auto input = std::ranges::find_if(program.inputs(), is_it);
    if (input == program.inputs().end())
      fail("inputs[{}] is not an input of the program", &value - inputs.data());
    given[value.node()] = add_like(model, *input);
  }
  for (const Program::Input& input : program.inputs()) {
    if (inputs.empty() && needed.contains(input.value.node()))
      given[input.value.node()] = add_like(model, input);
  }
  std::vector<Parameter> parameters = program.parameters();
  std::erase_if(parameters, [&](const Parameter& each) { return !needed.contains(each.value.node()); });
  Scope::Values values = present_values(parameters);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    parameters[i].initial = std::move(values[i].second);
    given[parameters[i].value.node()] = model.add_parameter(parameters[i]);
  }
  return with_outputs(model, program, outputs, given);
}

}  // namespace

std::string checkpoint_path(const std::string& path) {
  return io::extension_of(path) == ".npz" ? path : path + ".npz";
}

std::string inference_model_path(const std::string& path) {
  return io::extension_of(path) == ".json" ? path : checkpoint_path(path);
}

void save_parameters(const std::string& path, const Program& program, std::optional<Generator> generator) {
  const std::string file = checkpoint_path(path);
  at_place(file, [&] {
    io::write_npz(file, {heading_file, heading_text(generator), present_values(program.parameters())});
  });
}

std::optional<Generator> load_parameters(const std::string& path, const Program& program) {
  const std::string file = checkpoint_path(path);
  return at_place(file, [&] {
    const io::FileBytes bytes(file);
    const io::NpzReader archive(bytes.view());
    const std::optional<Generator> generator = generator_in(archive);
    Scope::Values values;
    for (const Parameter& parameter : program.parameters()) {
      if (!archive.has_array(parameter.name)) fail("it holds no value for parameter '{}'", parameter.name);
      values.emplace_back(parameter.name, value_for(parameter, archive.array(parameter.name)));
    }
    global_scope().set_all(std::move(values));
    return generator;
  });
}

void save_checkpoint(const std::string& path, const Program& program, const Executor& executor) {
  save_parameters(path, program, executor.generator());
}

void load_checkpoint(const std::string& path, const Program& program, Executor& executor) {
  if (const std::optional<Generator> generator = load_parameters(path, program))
    executor.set_generator(*generator);
}

void save_inference_model(const std::string& path, const Program& program,
                          const std::vector<Program::Named>& outputs, const Exprs& inputs) {
  const std::string file = inference_model_path(path);
  save_program(file, at_place(file, [&] {
                 return inference_model(program, outputs.empty() ? program.outputs() : outputs, inputs);
               }));
}

Program load_inference_model(const std::string& path) {
  const std::string file = inference_model_path(path);
  const Program program = load_program(file);
  return at_place(file, [&] {
    Program model;
    NodeMap<Expr> given;
    for (const Program::Input& input : program.inputs()) given[input.value.node()] = add_like(model, input);
    if (!program.updates().empty()) fail("it is a program that trains, not an inference model");
    for (const Parameter& parameter : program.parameters()) {
      if (initial_numbers(parameter) == nullptr) fail("parameter '{}' has no saved value", parameter.name);
      given[parameter.value.node()] = parameter.initial;
    }
    return with_outputs(model, program, program.outputs(), given);
  });
}

}  // namespace variate
