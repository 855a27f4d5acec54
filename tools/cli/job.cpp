#include "job.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "variate/core/fail.h"
#include "variate/io/json_tensor.h"
#include "variate/io/program_file.h"
#include "variate/io/tensor_files.h"

namespace variate::cli {
namespace {

Executor executor_for(const Options& options) {
  if (options.device == "cuda") return Executor(CUDAPlace{}, options.seed);
  return Executor(options.place, options.seed);
}

/// A file's name ends in an extension, which no JSON does.
bool is_file_name(const std::string& value) {
  const std::string extension = std::filesystem::path(value).extension().string();
  return extension.size() > 1 &&
         std::all_of(extension.begin() + 1, extension.end(), [](unsigned char c) { return std::isalpha(c); });
}

Feed feed_from_text(const Program::Input& input, const std::string& value) {
  if (is_file_name(value)) return load_feed(value, input);
  if (const std::optional<double> number = io::named_number(value)) {
    return {input.name, Tensor(*number).to(input.value.dtype())};
  }
  const io::Json json = at_place(io::excerpt(value) + " has no file's extension, so it is read as JSON",
                                 [&] { return io::parse_json(value); });
  return {input.name, io::tensor_from_json(json).to(input.value.dtype())};
}

/// A --feed comes before any --feeds file, but two of a kind may not give one input.
Feeds feeds_for(const Options& options, const Program& program) {
  Feeds feeds;
  std::vector<Program::Input> unfed = program.inputs();
  for (const std::string& assignment : options.feeds) {
    const std::string name = assignment.substr(0, assignment.find('='));
    const io::Names inputs = io::names_of(program.inputs());
    if (std::find(inputs.begin(), inputs.end(), name) == inputs.end()) io::fail_unknown("feed", name, inputs);
    if (std::erase_if(unfed, [&](const Program::Input& input) { return input.name == name; }) == 0) {
      fail("feed '{}' is given twice", name);
    }
    at_place(fmt::format("feed '{}'", name), [&] {
      feeds.push_back(feed_from_text({name, program.input(name)}, assignment.substr(name.size() + 1)));
    });
  }
  std::map<std::string, std::string> sources;
  for (const std::string& path : options.feed_files) {
    for (Feed& feed : load_feeds(path, unfed)) {
      const auto [source, is_first] = sources.emplace(feed.name, path);
      if (!is_first) fail("feed '{}' is in both {} and {}", feed.name, source->second, path);
      feeds.push_back(std::move(feed));
    }
  }
  return feeds;
}

}  // namespace

Job::Job(const Options& options)
    : executor(executor_for(options)), program(load_program(options.program, options.fetches)) {
  for (const Program::Named& output : program.outputs()) fetches.push_back(output.value);
  if (fetches.empty()) fail("{}: the program has no outputs; list some, or use --fetch", options.program);
  feeds = feeds_for(options, program);
}

}  // namespace variate::cli
