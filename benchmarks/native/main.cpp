// What only C++ can time. benchmarks/native.py calls it, and reads the JSON object that it prints.
// Usage: variate_benchmarks MEASURE SECONDS INSTRUCTION_SET ARGUMENT...
#include <fmt/format.h>
#include <variate/variate.h>

#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <random>

#include "timing.h"

namespace benchmarks {
namespace {

namespace vr = variate;
using Json = nlohmann::json;

struct Request {
  double seconds;
  vr::CPUPlace place;
  std::vector<std::string> arguments;

  vr::CPUPlace one_thread() const { return {1, place.instruction_set}; }
};

/// From arguments as the command line takes them: PROGRAM --feed NAME=FILE ...
struct Model {
  explicit Model(const std::vector<std::string>& arguments) {
    load_seconds = seconds_taken([&] { program = vr::load_program(arguments.at(0)); });
    for (std::size_t i = 2; i < arguments.size(); i += 2) {
      const std::size_t equals = arguments[i].find('=');
      feeds.emplace_back(arguments[i].substr(0, equals), vr::load_tensor(arguments[i].substr(equals + 1)));
    }
    for (const vr::Program::Named& output : program.outputs()) fetches.push_back(output.value);
  }

  /// Views of some rows of each float32 input whose length is open.
  vr::Feeds batch(std::int64_t first, std::int64_t rows) const {
    vr::Feeds result = feeds;
    for (vr::Feed& feed : result) {
      const vr::Shape& declared = program.input(feed.name).shape();
      if (declared.empty() || declared[0] >= 0) continue;
      const vr::Shape row = declared.from(1);
      feed.value =
          vr::Tensor::view(feed.value.values<float>().data() + first * row.size(), vr::Shape{rows} + row);
    }
    return result;
  }

  vr::Program program;
  vr::Feeds feeds;
  vr::Exprs fetches;
  double load_seconds = 0;
};

template <class Standard>
double standard_draws(Standard law, std::int64_t count, double seconds) {
  std::mt19937_64 engine(std::random_device{}());
  std::vector<typename Standard::result_type> values(count);
  return median_seconds(seconds, [&] {
    for (auto& value : values) value = law(engine);
    keep(values.data());
  });
}

template <class T>
double standard_draws(const std::string& family, const std::vector<double>& p, std::int64_t n,
                      double seconds) {
  if (family == "Normal") return standard_draws(std::normal_distribution<T>(p.at(0), p.at(1)), n, seconds);
  if (family == "Gamma") return standard_draws(std::gamma_distribution<T>(p.at(0), 1 / p.at(1)), n, seconds);
  if (family == "Poisson") return standard_draws(std::poisson_distribution<int>(p.at(0)), n, seconds);
  return standard_draws(std::binomial_distribution<int>(static_cast<int>(p.at(0)), p.at(1)), n, seconds);
}

/// FAMILY DTYPE COUNT PARAMETER...: draws from <random>.
Json draws(const Request& request) {
  const std::vector<std::string>& words = request.arguments;
  std::vector<double> parameters;
  for (std::size_t i = 3; i < words.size(); ++i) parameters.push_back(std::stod(words[i]));
  const std::int64_t count = std::stoll(words.at(2));
  return {{"seconds", words[1] == "float32"
                          ? standard_draws<float>(words[0], parameters, count, request.seconds)
                          : standard_draws<double>(words[0], parameters, count, request.seconds)}};
}

/// The first result of a fresh process.
Json first(const Request& request) {
  const Model model(request.arguments);
  std::optional<vr::Executor> executor;
  const double run =
      seconds_taken([&] { executor.emplace(request.place).run(model.program, model.feeds, model.fetches); });
  return {{"load", model.load_seconds}, {"run", run}};
}

/// Sizes from a third of the last feed's rows up to all of them, against their mean on every call.
/// A new Executor's first calls make a plan for each power of two that they reach, and its later ones none.
Json batches(const Request& request) {
  const Model model(request.arguments);
  const std::int64_t most = model.feeds.back().value.shape()[0];
  std::minstd_rand engine(most);
  std::uniform_int_distribution<std::int64_t> size(most / 3, most);
  constexpr std::int64_t calls = 500;
  // From anywhere in the data, or the fixed size alone would find the same rows in cache on every call.
  const auto batch = [&](std::int64_t rows) {
    return model.batch(std::uniform_int_distribution<std::int64_t>(0, most - rows)(engine), rows);
  };
  std::vector<vr::Feeds> changing, fixed;
  std::int64_t rows = 0;
  while (std::ssize(changing) < calls) {
    const std::int64_t drawn = size(engine);
    rows += drawn;
    changing.push_back(batch(drawn));
  }
  while (std::ssize(fixed) < calls) fixed.push_back(batch(rows / calls));
  const auto time_calls = [&](const std::vector<vr::Feeds>& sequence) {
    vr::Executor executor(request.place);
    executor.run(model.program, sequence.back(), model.fetches);
    const auto pass = [&] {
      for (const vr::Feeds& feeds : sequence) executor.run(model.program, feeds, model.fetches);
    };
    return Json{{"first", seconds_taken(pass) / calls}, {"later", seconds_taken(pass) / calls}};
  };
  // In turns, so that a slow spell of the machine falls on both alike.
  Json rounds;
  while (rounds.size() < 25)
    rounds.push_back({{"changing", time_calls(changing)}, {"fixed", time_calls(fixed)}});
  return rounds;
}

/// The most memory that the process held in a run, beyond the feeds and the outputs.
Json memory(const Request& request) {
  const Model model(request.arguments);
  // Forgets the peak of reading the files.
  std::ofstream("/proc/self/clear_refs") << 5;
  std::int64_t bytes = 0;
  for (const vr::Feed& feed : model.feeds) bytes += feed.value.byte_size();
  for (const vr::Tensor& output :
       vr::Executor(request.place).run(model.program, model.feeds, model.fetches)) {
    bytes += output.byte_size();
  }
  // getrusage would report the parent's peak if that were greater.
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  std::int64_t kibibytes = 0;
  status >> kibibytes;
  return {{"tensors", bytes}, {"beyond", 1024 * kibibytes - bytes}};
}

/// COUNT: building a LogNormal and evaluating its log density at that many points, with no Program.
Json dynamic(const Request& request) {
  const vr::Tensor ones(std::vector<double>(std::stoll(request.arguments.at(0)), 1.0));
  return {
      {"seconds", median_seconds(request.seconds, [&] { vr::LogNormal(ones, ones).log_prob(ones).eval(); })}};
}

/// The median and the 99.9th percentile of single bound calls of an inference model.
Json latency(const Request& request) {
  const vr::Program model = vr::load_inference_model(request.arguments.at(0));
  vr::Exprs fetches;
  for (const vr::Program::Named& output : model.outputs()) fetches.push_back(output.value);
  vr::Function function =
      vr::Executor(request.one_thread()).compile(model, Model(request.arguments).feeds, fetches);
  std::vector<double> laps;
  for (double total = 0; total < request.seconds;) total += laps.emplace_back(seconds_taken(function));
  std::sort(laps.begin(), laps.end());
  return {laps[laps.size() / 2], laps[laps.size() - 1 - laps.size() / 1000]};
}

Json bound(const Request& request) {
  const Model model(request.arguments);
  vr::Function function =
      vr::Executor(request.one_thread()).compile(model.program, model.feeds, model.fetches);
  const double seconds = median_seconds(request.seconds, function);
  std::vector<double> results;
  for (std::size_t i = 0; i < model.fetches.size(); ++i) {
    for (const double x : function.output(i).to_vector<double>()) results.push_back(x);
  }
  return {{"seconds", seconds}, {"results", results}};
}

}  // namespace
}  // namespace benchmarks

int main(int argc, char** argv) {
  using namespace benchmarks;
  const std::map<std::string, Json (*)(const Request&)> measures{
      {"draws", draws},     {"first", first}, {"batches", batches}, {"memory", memory},
      {"dynamic", dynamic}, {"bound", bound}, {"latency", latency}};
  if (argc < 5 || !measures.contains(argv[1])) {
    fmt::print(stderr, "usage: variate_benchmarks MEASURE SECONDS INSTRUCTION_SET ARGUMENT...\n");
    return 2;
  }
  const variate::CPUPlace place{0, argv[3]};
  const Request request{std::stod(argv[2]), place, {argv + 4, argv + argc}};
  fmt::print("{}\n", measures.at(argv[1])(request).dump());
}
