#include "training.h"

#include <unistd.h>

#include <cmath>
#include <csignal>
#include <filesystem>

#include "progress.h"
#include "variate/core/fail.h"
#include "variate/core/names.h"
#include "variate/executor/scope.h"
#include "variate/io/checkpoint.h"
#include "variate/io/files.h"

namespace variate::cli {
namespace {

namespace fs = std::filesystem;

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

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code error;
  return fs::equivalent(a, b, error) || a.lexically_normal() == b.lexically_normal();
}

/// Settled before the run, so that a bad path costs nothing.
void check_destination(const std::string& path, const Options& options, std::vector<std::string> in_use) {
  const fs::path folder = fs::absolute(path).parent_path();
  std::error_code error;
  if (access((folder / "").c_str(), W_OK) != 0)
    fail("{}: cannot write the file: {}", path, std::generic_category().message(errno));
  if (fs::is_directory(path, error)) fail("{}: cannot write the file: it is a folder", path);
  in_use.push_back(options.program);
  in_use.insert(in_use.end(), options.feed_files.begin(), options.feed_files.end());
  for (const std::string& feed : options.feeds) in_use.push_back(feed.substr(feed.find('=') + 1));
  for (const std::string& other : in_use) {
    if (same_file(path, other)) fail("{}: saving would replace a file that this command uses", path);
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

void check_destinations(const Job& job, const Options& options) {
  if (!options.save.empty()) check_destination(checkpoint_path(options.save), options, {});
  if (!options.out.empty()) {
    const std::string extension = io::extension_of(options.out);
    if (extension != ".csv" && extension != ".json" && extension != ".npz")
      fail("{}: expected a .csv, .json or .npz file", options.out);
    check_destination(options.out, options,
                      {checkpoint_path(options.save), checkpoint_path(options.load),
                       inference_model_path(options.save_model)});
  }
  if (options.save_model.empty()) return;
  if (job.fetches.empty()) fail("{}: a model needs outputs; list some, or use --fetch", options.save_model);
  check_destination(inference_model_path(options.save_model), options,
                    {checkpoint_path(options.save), checkpoint_path(options.load)});
}

std::vector<Tensor> run_steps(Job& job, const Options& options) {
  on_all_ranks(options, [&] { check_destinations(job, options); });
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
  save(job, options);
  if (done < options.steps) fail("interrupted after {} of {} steps, which are saved", done, options.steps);

  std::vector<Tensor> outputs;
  for (std::size_t i = 0; i < job.fetches.size(); ++i) outputs.push_back(step.output(i));
  return outputs;
}

}  // namespace variate::cli
