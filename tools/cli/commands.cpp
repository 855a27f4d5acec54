#include "commands.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>

#include "destinations.h"
#include "kernels.h"
#include "summary.h"
#include "training.h"
#include "variate/core/fail.h"
#include "variate/core/listing.h"
#include "variate/io/csv_writer.h"
#include "variate/io/json_tensor.h"
#include "variate/io/program_file.h"
#include "variate/io/tensor_files.h"

namespace variate::cli {
namespace {

template <class Work>
double seconds_taken(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::string duration_text(double seconds) {
  if (seconds < 1e-3) return fmt::format("{:.2f} us", seconds * 1e6);
  return seconds < 1 ? fmt::format("{:.2f} ms", seconds * 1e3) : fmt::format("{:.2f} s", seconds);
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string step_text(const StepProfile& step, std::size_t number, double total_seconds) {
  const std::string kind =
      step.rows.empty()
          ? "once"
          : fmt::format("loop over {}, {} a block, {} on {}", step.rows, counted(step.block_rows, "row"),
                        counted(step.chunks, "chunk"), counted(step.threads, "thread"));
  std::string text = fmt::format("\nstep {}: {:.1f}% ({}), {}\n", number,
                                 total_seconds > 0 ? 100 * step.seconds / total_seconds : 0.0,
                                 duration_text(step.seconds), kind);
  for (const std::string& op : step.ops) text += fmt::format("  {}\n", op);
  return text;
}

std::string results_text(const Feeds& results, const Options& options) {
  if (options.csv) return io::csv_table(results);
  if (!options.summary)
    return options.out.empty() && options.out_dir.empty() ? io::tensors_to_json(results) : "";
  std::string text;
  for (const Feed& result : results) text += summary_of(result.name, result.value);
  return text;
}

}  // namespace

std::string run(const Options& options) {
  Job job(options, options.steps > 1 ? Readings::many : Readings::one);
  on_all_ranks(options, [&] { check_destinations(job.program, options); });
  const Feeds results = run_steps(job, options);
  for (const Feed& result : results) {
    if (!options.out_dir.empty()) save_tensor(output_path(result.name, options), result.value);
  }
  if (!options.out.empty()) save_tensors(options.out, results);
  return at_place(options.program, [&] { return results_text(results, options); });
}

std::string bench(const Options& options) {
  constexpr std::size_t few_laps = 3, most_laps = 10'000'000;
  Job job(options);
  const auto lap = [&] {
    return seconds_taken([&] { job.executor.run(job.program, job.feeds, job.fetches); });
  };
  const double first = at_place(options.program, lap);
  std::vector<double> laps;
  double total = 0;
  do {
    total += laps.emplace_back(at_place(options.program, lap));
  } while (total < options.seconds * (laps.size() < few_laps ? 3 : 1) && laps.size() < most_laps);
  std::sort(laps.begin(), laps.end());
  const double median = laps[laps.size() / 2];
  if (options.json) {
    return fmt::format(R"({{"median_seconds": {}, "min_seconds": {}, "first_run_seconds": {}, "runs": {}}})"
                       "\n",
                       median, laps.front(), first, laps.size());
  }
  return fmt::format("median {} and least {} of {}; the first, with planning, {}\n", duration_text(median),
                     duration_text(laps.front()), counted(std::ssize(laps), "run"), duration_text(first));
}

std::string explain(const Options& options) {
  const bool lists_kernels = options.device == "cuda", can_run = !lists_kernels || cuda_device_count() > 0;
  Options runnable = options;
  if (!can_run) runnable.device = "cpu";  // only to give the parameters their first values
  Job job(runnable);
  std::string text =
      lists_kernels ? at_place(options.program, [&] { return explain_kernels(job); }) + "\n" : "";
  if (!can_run) return text + "// Nothing was run or timed, since there is no GPU.\n";
  const Profile profile = at_place(options.program, [&] {
    return job.executor.profile(job.program, job.feeds, job.fetches, options.seconds);
  });
  double total = 0;
  for (const StepProfile& step : profile.steps) total += step.seconds;
  text +=
      fmt::format("{} on {}, {} a run, {} of workspace\n", counted(std::ssize(profile.steps), "step"),
                  profile.instruction_set, duration_text(total), counted(profile.workspace_bytes, "byte"));
  for (std::size_t i = 0; i < profile.steps.size(); ++i) text += step_text(profile.steps[i], i + 1, total);
  return text;
}

std::string show(const Options& options) {
  const Program program = load_program(options.program, options.fetches);
  return options.dot ? to_dot(program) : to_string(program);
}

}  // namespace variate::cli
