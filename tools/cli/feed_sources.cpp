#include "feed_sources.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "variate/core/fail.h"
#include "variate/io/csv_numbers.h"
#include "variate/io/json_tensor.h"
#include "variate/io/npy.h"
#include "variate/io/tensor_files.h"

namespace variate::cli {
namespace {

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

bool has_keys(const std::string& path) {
  return io::extension_of(path) == ".json" || io::extension_of(path) == ".npz";
}

/// A table holds data, so a column that happens to have a parameter's name does not set it.
std::vector<Program::Input> fillable_from(const std::string& path, std::vector<Program::Input> unfed,
                                          const Program& program) {
  if (!has_keys(path))
    std::erase_if(unfed,
                  [&](const Program::Input& each) { return program.parameter_of(each.value) != nullptr; });
  return unfed;
}

/// A file may have keys to spare, but one that misspells a parameter would leave it at its initial value.
/// Short names are all near each other.
void check_spare_keys(const Names& keys, const Program& program, const Feeds& feeds) {
  for (const Parameter& each : program.parameters()) {
    if (each.name.size() < 4 || std::ranges::count(feeds, each.name, &Feed::name) > 0) continue;
    if (const std::string* key = nearest_name(each.name, keys)) fail_unknown("key", *key, {each.name});
  }
}

}  // namespace

Feeds FeedSources::load(const Options& options, const Program& program, Readings readings) {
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
      feeds.push_back(from_text(*fed, assignment.substr(name.size() + 1), shares[name], readings));
    });
  }
  std::map<std::string, std::string> sources;
  for (const std::string& path : options.feed_files) {
    Names& keys = spare_names_[path];
    for (Feed& feed : load_feeds(path, fillable_from(path, unfed, program), shares, &keys)) {
      const auto [source, is_first] = sources.emplace(feed.name, path);
      if (!is_first) fail("feed '{}' is in both {} and {}", feed.name, source->second, path);
      feeds.push_back(std::move(feed));
    }
    std::erase_if(keys, [&](const std::string& key) { return std::ranges::count(names, key) > 0; });
  }
  for (const auto& file : spare_names_) {
    if (has_keys(file.first)) at_place(file.first, [&] { check_spare_keys(file.second, program, feeds); });
  }
  return feeds;
}

Feed FeedSources::from_text(const Program::Input& input, const std::string& value, const Share& share,
                            Readings readings) {
  const DType dtype = input.value.dtype();
  if (readings == Readings::one && io::extension_of(value) == ".npy") {
    return at_place(value, [&]() -> Feed {
      const io::FileBytes& file = in_place_.emplace_back(value, io::FileBytes(value)).second;
      return {input.name, io::view_npy(file.view(), share).to(dtype)};
    });
  }
  if (is_file_name(value)) return load_feed(value, input, share);
  const io::Json json = value.starts_with('[')
                            ? at_place(excerpt(value), [&] { return io::parse_json(value); })
                            : scalar_from_text(value);
  return {input.name, share.of(io::tensor_from_json(json, input.missing).to(dtype))};
}

void FeedSources::fail_missing(const std::string& name) const {
  Names spare;
  for (const auto& file : spare_names_) spare.insert(spare.end(), file.second.begin(), file.second.end());
  fail("feed '{}' is missing: no --feed gives it, nor a column or key of {}{}", name,
       fmt::join(keys_of(spare_names_), " or "), io::nearest_remark(name, spare));
}

void FeedSources::expect_unchanged() const {
  for (const auto& [path, file] : in_place_) {
    if (file.has_changed()) fail("{}: the file was written to while it was being read", path);
  }
}

}  // namespace variate::cli
