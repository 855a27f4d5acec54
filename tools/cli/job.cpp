#include "job.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "variate/core/fail.h"
#include "variate/core/graph.h"
#include "variate/core/op.h"
#include "variate/executor/scope.h"
#include "variate/fit/parameters.h"
#include "variate/io/checkpoint.h"
#include "variate/io/csv_numbers.h"
#include "variate/io/files.h"
#include "variate/io/json_tensor.h"
#include "variate/io/program_file.h"
#include "variate/io/tensor_files.h"

namespace variate::cli {
namespace {

Executor executor_for(const Options& options, const std::vector<Program::Named>& sharded) {
  if (options.ranks) {
    if (options.device == "cuda") fail("--shard runs on the CPU, and cannot go with --device cuda");
    Sharding sharding{options.ranks, {}};
    for (const Program::Named& each : sharded) sharding.values.push_back(each.value);
    return at_place("--shard", [&] { return Executor(sharding, options.place, options.seed); });
  }
  if (options.device == "cuda") return Executor(CUDAPlace{}, options.seed);
  return Executor(options.place, options.seed);
}

/// A file's name ends in an extension, which no JSON does.
bool is_file_name(const std::string& value) {
  const std::string extension = std::filesystem::path(value).extension().string();
  return extension.size() > 1 &&
         std::all_of(extension.begin() + 1, extension.end(), [](unsigned char c) { return std::isalpha(c); });
}

/// More than JSON allows, such as .5, inf and True.
io::Json scalar_from_text(const std::string& text) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "false") return {word == "true"};
  if (double number = 0; io::parse_whole_text(word, number)) return {word};
  try {
    return io::parse_json(text);
  } catch (const Error&) {
    fail("got {}, expected a number such as 0.5, a list such as [1, 2], or a file with its extension",
         excerpt(text));
  }
}

Feed feed_from_text(const Program::Input& input, const std::string& value, const Share& share) {
  if (is_file_name(value)) return load_feed(value, input, share);
  const io::Json json = value.starts_with('[')
                            ? at_place(excerpt(value), [&] { return io::parse_json(value); })
                            : scalar_from_text(value);
  return {input.name, share.of(io::tensor_from_json(json, input.missing).to(input.value.dtype()))};
}

/// A table holds data, so a column that happens to have a parameter's name does not set it.
std::vector<Program::Input> fillable_from(const std::string& path, std::vector<Program::Input> unfed,
                                          const Program& program) {
  if (io::extension_of(path) != ".json" && io::extension_of(path) != ".npz")
    std::erase_if(unfed,
                  [&](const Program::Input& each) { return program.parameter_of(each.value) != nullptr; });
  return unfed;
}

/// A file may have keys to spare, but one that misspells a parameter would leave it at its initial value.
/// Short names are all near each other.
void check_spare_keys(Names keys, const Names& known, const Program& program, const Feeds& feeds) {
  std::erase_if(keys, [&](const std::string& key) { return std::ranges::count(known, key) > 0; });
  for (const Parameter& each : program.parameters()) {
    if (each.name.size() < 4 || std::ranges::count(feeds, each.name, &Feed::name) > 0) continue;
    if (const std::string* key = nearest_name(each.name, keys)) fail_unknown("key", *key, {each.name});
  }
}

/// Of inputs and parameters. A --feed comes before any --feeds file, but two of a kind may not give one name.
Feeds feeds_for(const Options& options, const Program& program) {
  Feeds feeds;
  std::vector<Program::Input> unfed = program.inputs();
  for (const Parameter& parameter : program.parameters())
    unfed.push_back({{parameter.name, parameter.value}});
  const std::vector<Program::Input> all = unfed;
  const Names names = names_of(all);
  Shares shares;
  for (const std::string& name : options.shard) shares[name] = {options.ranks->rank(), options.ranks->size()};
  for (const std::string& assignment : options.feeds) {
    const std::string name = assignment.substr(0, assignment.find('='));
    const auto fed = std::ranges::find(all, name, &Program::Input::name);
    if (fed == all.end()) fail_unknown("feed", name, names);
    if (std::erase_if(unfed, [&](const Program::Input& input) { return input.name == name; }) == 0) {
      fail("feed '{}' is given twice", name);
    }
    at_place(fmt::format("feed '{}'", name), [&] {
      feeds.push_back(feed_from_text(*fed, assignment.substr(name.size() + 1), shares[name]));
    });
  }
  std::map<std::string, std::string> sources;
  std::map<std::string, Names> keys;
  for (const std::string& path : options.feed_files) {
    for (Feed& feed : load_feeds(path, fillable_from(path, unfed, program), shares, &keys[path])) {
      const auto [source, is_first] = sources.emplace(feed.name, path);
      if (!is_first) fail("feed '{}' is in both {} and {}", feed.name, source->second, path);
      feeds.push_back(std::move(feed));
    }
  }
  for (const auto& file : keys)
    at_place(file.first, [&] { check_spare_keys(file.second, names, program, feeds); });
  return feeds;
}

/// The Executor would say that the feed is missing, but not where it was looked for.
void expect_needed_feeds(const Job& job, const Options& options) {
  const auto is_fed = [&](const std::string& name) {
    return std::ranges::count(job.feeds, name, &Feed::name) > 0;
  };
  if (job.feeds.size() == job.program.inputs().size() || options.feed_files.empty()) return;
  for (const Expr& node : topological_order(job.fetches)) {
    if (node->op.kind != Kind::input || job.program.parameter_of(node) != nullptr) continue;
    const std::string& name = node->attrs.text("name");
    if (is_fed(name)) continue;
    fail("{}: feed '{}' is missing: no --feed gives it, nor a column or key of {}", options.program, name,
         fmt::join(options.feed_files, " or "));
  }
}

void start_parameters(const Program& program, Executor& executor, const Options& options) {
  Generator generator = executor.generator();
  generator.seed = program.seed().value_or(generator.seed);
  if (!options.load.empty()) {
    generator = load_parameters(options.load, program).value_or(generator);
    generator.seed = options.seed.value_or(generator.seed);
  } else if (!program.parameters().empty()) {
    at_place(options.program, [&] { executor.run(program.startup(), {}, Exprs(), generator); });
    // The draws are then those of C++, where training starts with a startup run and a loaded model does not.
    if (!program.updates().empty()) ++generator.run;
  }
  executor.set_generator(generator);
}

/// A parameter's feed is the value that it starts from.
Feeds with_parameters_set(const Feeds& feeds, const Program& program) {
  Feeds of_inputs;
  for (const Feed& feed : feeds) {
    if (const Parameter* parameter = program.parameter_of(program.input(feed.name))) {
      global_scope().set(feed.name, value_for(*parameter, feed.value));
    } else {
      of_inputs.push_back(feed);
    }
  }
  return of_inputs;
}

}  // namespace

void on_all_ranks(const Options& options, const std::function<void()>& work) {
  options.ranks ? options.ranks->together(work) : work();
}

Job::Job(const Options& options) {
  std::vector<Program::Named> sharded;
  for (const std::string& name : options.shard) sharded.push_back({name, {}});
  on_all_ranks(options, [&] { program = load_program(options.program, options.fetches, sharded); });
  executor = executor_for(options, sharded);
  for (const Program::Named& output : program.outputs()) fetches.push_back(output.value);
  if (fetches.empty() && program.updates().empty())
    fail("{}: the program has no outputs; list some, or use --fetch", options.program);
  if (options.seed) program.set_seed(options.seed);
  on_all_ranks(options, [&] { start_parameters(program, executor, options); });
  // The Executor has the seed now, so that a checkpoint keeps it.
  program.set_seed({});
  on_all_ranks(options, [&] { feeds = with_parameters_set(feeds_for(options, program), program); });
  on_all_ranks(options, [&] { expect_needed_feeds(*this, options); });
}

}  // namespace variate::cli
