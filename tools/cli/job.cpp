#include "job.h"

#include <algorithm>

#include "variate/core/fail.h"
#include "variate/core/graph.h"
#include "variate/core/op.h"
#include "variate/executor/scope.h"
#include "variate/fit/parameters.h"
#include "variate/io/checkpoint.h"
#include "variate/io/program_file.h"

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

/// The Executor would say that the feed is missing, but not where it was looked for.
void expect_needed_feeds(const Job& job, const Options& options) {
  if (options.feed_files.empty()) return;
  for (const Expr& node : topological_order(job.fetches)) {
    if (node->op.kind != Kind::input || job.program.parameter_of(node) != nullptr) continue;
    const std::string& name = node->attrs.text("name");
    if (std::ranges::count(job.feeds, name, &Feed::name) == 0)
      at_place(options.program, [&] { job.sources.fail_missing(name); });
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

Job::Job(const Options& options, Readings readings) {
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
  on_all_ranks(options,
               [&] { feeds = with_parameters_set(sources.load(options, program, readings), program); });
  on_all_ranks(options, [&] { expect_needed_feeds(*this, options); });
}

}  // namespace variate::cli
