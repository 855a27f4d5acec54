#include "training.h"

#include <cmath>
#include <csignal>

#include "progress.h"
#include "variate/core/fail.h"
#include "variate/core/names.h"
#include "variate/executor/scope.h"
#include "variate/io/checkpoint.h"

namespace variate::cli {
namespace {

volatile std::sig_atomic_t interrupted = 0;

/// The first interruption lets the step finish, so that its work can be saved. A second ends the process.
void defer_interruption() {
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int received) {
      interrupted = 1;
      std::signal(received, SIG_DFL);
    });
  }
}

/// A run that has diverged must not replace a good checkpoint.
void expect_numbers(const Program& program) {
  for (const Program::Named& update : program.updates()) {
    const Tensor value = global_scope().get(update.name).to(DType::float64);
    if (std::ranges::any_of(value.values<double>(), [](double x) { return std::isnan(x); }))
      fail("parameter '{}' has become nan, so nothing was saved", update.name);
  }
}

void save(const Job& job, const Options& options) {
  if (options.save.empty() && options.save_model.empty()) return;
  expect_numbers(job.program);
  if (!options.save.empty()) save_checkpoint(options.save, job.program, job.executor);
  if (!options.save_model.empty()) save_inference_model(options.save_model, job.program);
}

/// The first output that is one number, which is usually the loss.
std::string remark_on(const Program& program, const Function& step) {
  for (std::size_t i = 0; i < program.outputs().size(); ++i) {
    if (step.output(i).size() == 1)
      return fmt::format(", {} is {:.6g}", excerpt(program.outputs()[i].name), step.output(i).item<double>());
  }
  return "";
}

}  // namespace

Feeds run_steps(Job& job, const Options& options) {
  const Program program = options.steps == 0 ? job.program.clone(true) : job.program;
  Function step =
      at_place(options.program, [&] { return job.executor.compile(program, job.feeds, job.fetches); });
  // With no steps to take, the outputs are computed once, and the generator stays where it is.
  if (options.steps == 0 && step.try_run(job.executor.generator()) != Status::ok)
    fail("{}: {}", options.program, step.error());
  // Ranks would stop at different steps.
  if (!options.ranks && (!options.save.empty() || !options.save_model.empty())) defer_interruption();

  std::int64_t done = 0;
  const std::function<std::string()> remark = [&] { return remark_on(program, step); };
  for (Progress progress(options.steps); done < options.steps && interrupted == 0;) {
    if (step.try_run() != Status::ok)
      fail("{}: {}{}", options.program, options.steps > 1 ? fmt::format("step {}: ", done + 1) : "",
           step.error());
    progress.advance_to(++done, remark);
  }
  on_all_ranks(options, [&] { job.sources.expect_unchanged(); });
  save(job, options);
  if (done < options.steps) fail("interrupted after {} of {} steps, which are saved", done, options.steps);

  Feeds outputs;
  for (std::size_t i = 0; i < job.fetches.size(); ++i)
    outputs.emplace_back(program.outputs()[i].name, step.output(i));
  return outputs;
}

}  // namespace variate::cli
