#include <tbb/global_control.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <map>
#include <new>

#include "commands.h"
#include "ranks.h"
#include "variate/core/error.h"
#include "variate/core/names.h"

namespace variate::cli {
namespace {

constexpr int bad_input = 1, bad_usage = 2, most_threads = 256;

/// CLI11 would take a negative number, and read one that starts with 0 as octal.
template <class Whole>
Whole parse_count(const char* flag, const std::string& text) {
  Whole count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size() || text.starts_with('-')) {
    throw CLI::ValidationError(flag, "got '" + text + "', expected a whole number from 0 to 2^" +
                                         std::to_string(std::numeric_limits<Whole>::digits) + " - 1");
  }
  return count;
}

std::string check_assignment(const std::string& text) {
  return text.find('=') == std::string::npos ? "got '" + text + "', expected NAME=VALUE" : "";
}

CLI::App* add_command(CLI::App& app, const char* name, const char* description, Options& options) {
  CLI::App* command = app.add_subcommand(name, description);
  const auto add_repeated = [&](const char* flag, std::vector<std::string>& values, const char* help) {
    return command->add_option(flag, values, help)->allow_extra_args(false);
  };
  command->add_option("PROGRAM", options.program, "The program file")->required()->type_name("");
  add_repeated("--feed", options.feeds,
               "An input's or a parameter's value: a .npy, .npz, .json or .csv file, or inline JSON")
      ->type_name("NAME=VALUE")
      ->check(check_assignment);
  add_repeated("--feeds", options.feed_files,
               "Fills inputs from the columns of a table or the keys of a .json or .npz file")
      ->type_name("FILE");
  add_repeated("--fetch", options.fetches, "An output or node to compute, in place of the file's outputs")
      ->type_name("NAME");
  command
      ->add_option_function<std::string>(
          "--seed",
          [&options](const std::string& text) { options.seed = parse_count<std::uint64_t>("--seed", text); },
          "Fixes the draws; by default the system's entropy seeds them")
      ->type_name("N");
  command
      ->add_option("--threads", options.place.threads,
                   "The most threads to use; by default one for each core")
      ->check(CLI::Range(1, most_threads));
  command->add_option("--load", options.load, "Takes the parameters from a checkpoint")->type_name("FILE");
  command->add_option("--device", options.device, "Where to run")->check(CLI::IsMember({"cpu", "cuda"}));
  command
      ->add_option("--instruction-set", options.place.instruction_set,
                   "By default the best that this machine has")
      ->check(CLI::IsMember(instruction_sets()));
  return command;
}

void add_shard(CLI::App* command, Options& options) {
  command
      ->add_option("--shard", options.shard,
                   "Under mpirun, splits these feeds or draws along their first axis")
      ->type_name("NAME,...")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void add_training(CLI::App* command, Options& options) {
  command
      ->add_option_function<std::string>(
          "--steps",
          [&options](const std::string& text) { options.steps = parse_count<std::int64_t>("--steps", text); },
          "How many times to run, each time making the program's updates; by default 1")
      ->type_name("N");
  command->add_option("--save", options.save, "Write a checkpoint at the end, for --load")->type_name("FILE");
  command
      ->add_option("--save-model", options.save_model,
                   "Write a program with the trained parameters and no updates")
      ->type_name("FILE");
}

void add_results(CLI::App* command, Options& options) {
  command->add_option("--out-dir", options.out_dir, "Write DIR/<output>.npy instead")->type_name("DIR");
  command->add_option("--out", options.out, "Write one .csv, .json or .npz file instead")->type_name("FILE");
  command->add_flag("--csv", options.csv, "Print a table, with a column for each output");
  command
      ->add_flag("--summary", options.summary, "Print each output's mean, deviation, quantiles and histogram")
      ->excludes("--csv");
}

CLI::App* add_fit(CLI::App& app, Options& options) {
  CLI::App* command =
      add_command(app, "fit", "Estimate the parameters by maximum likelihood, with standard errors", options);
  command->remove_option(command->get_option("--fetch"));
  command->add_option("--maximize", options.fetches, "The output or node that is the log-likelihood")
      ->type_name("NAME")
      ->expected(1)
      ->allow_extra_args(false)
      ->required();
  command->add_option("--level", options.level, "The confidence level of the intervals; by default 0.95");
  command->add_option("--save", options.save, "Write the estimates, for --load")->type_name("FILE");
  command->add_flag("--json", options.json, "Print the results as JSON");
  return command;
}

void add_seconds(CLI::App* command, Options& options) {
  const auto check = [](const std::string& text) {
    const double seconds = std::strtod(text.c_str(), nullptr);
    return seconds >= 0 && seconds <= 86400 ? "" : "got '" + text + "', expected 0 to 86400";
  };
  command->add_option("--seconds", options.seconds, "How long to time it for; by default 1")
      ->type_name("S")
      ->check(check);
}

/// A message quotes names from files, which must not break its line or steer the terminal.
int report(std::string message) {
  std::replace_if(
      message.begin(), message.end(), [](unsigned char c) { return c < ' '; }, '?');
  std::fprintf(stderr, "variate: %s\n", message.c_str());
  return bad_input;
}

bool print(const std::string& text) {
  return std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
}

/// Files are mapped, and the system sends this signal for a page that is no longer there.
void report_lost_pages() {
  std::signal(SIGBUS, [](int /*received*/) {
    constexpr std::string_view message = "variate: a file was cut short or lost while it was being read\n";
    [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
    std::_Exit(bad_input);
  });
}

using Command = std::string (*)(const Options&);

int execute(Command command, Options options) {
  bool speaks = true;
  try {
    if (!options.shard.empty()) speaks = join_ranks(options);
    report_lost_pages();
    // Without this, TBB starts no more threads than there are cores.
    std::optional<tbb::global_control> threads;
    if (options.place.threads > 0)
      threads.emplace(tbb::global_control::max_allowed_parallelism, options.place.threads);
    const std::string text = command(options);
    return !speaks || print(text) ? 0 : report("cannot write to standard output");
  } catch (const Unfinished& error) {
    if (speaks) print(error.results);
    return speaks ? report(error.what()) : bad_input;
  } catch (const Error& error) {
    return speaks ? report(error.what()) : bad_input;
  } catch (const std::bad_alloc&) {
    return report("out of memory");
  }
}

Names command_names(const CLI::App& app) {
  Names names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  return names;
}

/// Those of the command that was given.
Names option_names(const CLI::App& app) {
  Names names;
  for (const CLI::Option* option : app.get_subcommands().front()->get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  return names;
}

/// CLI11 suggests no name for a command or an option that it does not know.
int report_usage(const CLI::App& app, const CLI::ParseError& error) {
  const Names unknown = error.get_exit_code() == 0 ? Names() : app.remaining(true);
  const bool has_command = !app.get_subcommands().empty();
  const auto word = std::ranges::find_if(
      unknown, [&](const std::string& each) { return each.starts_with("--") == has_command; });
  if (word == unknown.end()) return app.exit(error) == 0 ? 0 : bad_usage;
  report(has_command ? unknown_name("option", word->substr(0, word->find('=')), option_names(app))
                     : unknown_name("command", *word, command_names(app)));
  return bad_usage;
}

int dispatch(int argc, char** argv) {
  CLI::App app("Runs programs of probability distributions and their gradients.", "variate");
  app.set_version_flag("--version", "variate " VARIATE_VERSION);
  app.require_subcommand(1);
  Options options;
  CLI::App* running = add_command(app, "run", "Compute the outputs, and print them as JSON", options);
  add_results(running, options);
  add_training(running, options);
  CLI::App* fitting = add_fit(app, options);
  CLI::App* showing = app.add_subcommand("show", "List the program's inputs, parameters, nodes and updates");
  showing->add_option("PROGRAM", options.program, "The program file")->required()->type_name("");
  showing->add_option("--fetch", options.fetches, "Show only what this output or node needs")
      ->type_name("NAME")
      ->allow_extra_args(false);
  showing->add_flag("--dot", options.dot, "Draw it instead, as text for Graphviz's dot");
  add_command(app, "check-grad", "Compare the outputs' gradients with finite differences", options);
  app.add_subcommand("list", "Name the ops, families, transforms and methods")
      ->add_option("GROUP", options.topic, "Only these, one on each line")
      ->check(CLI::IsMember(groups));
  app.add_subcommand("help", "Describe an op, a family, a transform or a method")
      ->add_option("NAME", options.topic);
  app.add_subcommand("schema", "Print the JSON Schema of program files, for editors");
  CLI::App* importing = app.add_subcommand("import", "Convert a model that Paddle saved to a program file");
  importing->add_option("MODEL", options.program, "The prefix of its files")->required()->type_name("");
  importing->add_option("-o,--output", options.save_model, "The .json or .npz file to write")
      ->required()
      ->type_name("FILE");
  CLI::App* timing = add_command(app, "bench", "Time whole runs", options);
  add_seconds(timing, options);
  timing->add_flag("--json", options.json, "Print the times as JSON");
  CLI::App* explaining =
      add_command(app, "explain", "Show the fused loops, what each holds and its share of the time", options);
  add_seconds(explaining, options);
  for (CLI::App* command : {running, fitting, explaining}) add_shard(command, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return report_usage(app, error);
  }
  const std::string name = app.get_subcommands().front()->get_name();
  if (name == "help" &&
      (options.topic.empty() || std::ranges::count(command_names(app), options.topic) > 0)) {
    // CLI11 describes the command that was parsed, if there is one.
    app.clear();
    return print(options.topic.empty() ? app.help() : app.get_subcommand(options.topic)->help("variate"))
               ? 0
               : bad_input;
  }
  const std::map<std::string, Command> commands{
      {"run", run},     {"fit", fit},        {"show", show},     {"check-grad", check_grad},
      {"list", list},   {"help", help},      {"schema", schema}, {"import", import_model},
      {"bench", bench}, {"explain", explain}};
  return execute(commands.at(name), options);
}

}  // namespace
}  // namespace variate::cli

int main(int argc, char** argv) { return variate::cli::dispatch(argc, argv); }
