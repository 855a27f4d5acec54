#include "tests/fuzz/mutations.h"

#include <fmt/ranges.h>

#include "variate/distributions/registry.h"
#include "variate/ops/builtins.h"

namespace variate::test {
namespace {

using Words = std::vector<std::string>;

template <class Items>
const auto& one_of(const Items& items, Random& random) {
  return *std::next(items.begin(), random() % items.size());
}

const Words numbers{"0",
                    "1",
                    "2",
                    "3",
                    "-1",
                    "-2",
                    "13",
                    "0.5",
                    "1e308",
                    "-1e-320",
                    "2147483648",
                    "4294967296",
                    "-2147483649",
                    "9223372036854775807",
                    "-9223372036854775808",
                    "null",
                    "true",
                    "false",
                    "[]",
                    "[0]",
                    "[1]",
                    "[-1]",
                    "[2]",
                    "[1,1]",
                    "[0,1]",
                    "[2,3]",
                    "[-1,-1]",
                    "[[1,2]]",
                    R"("nan")",
                    R"("inf")"};

/// Each is named after its dtype and its shape, where n is set by the feed.
const std::vector<std::pair<std::string, std::string>> inputs{
    {"f", R"("float64", "shape": [])"},         {"f3", R"("float64", "shape": [3])"},
    {"fn", R"("float64", "shape": [-1])"},      {"f0", R"("float64", "shape": [0])"},
    {"f33", R"("float64", "shape": [3,3])"},    {"fn3", R"("float64", "shape": [-1,3])"},
    {"f200", R"("float64", "shape": [2,0,0])"}, {"s3", R"("float32", "shape": [3])"},
    {"i", R"("int64", "shape": [])"},           {"in", R"("int32", "shape": [-1])"},
    {"bn", R"("bool", "shape": [-1])"}};

std::string careless_argument(const std::string& param, Random& random) {
  if (param.starts_with("transform")) return random() % 2 == 0 ? R"(["map"])" : R"("map")";
  if (param == "base" || param == "q" || param.ends_with("distribution")) return R"("law")";
  return random() % 5 == 0 ? one_of(numbers, random) : '"' + one_of(inputs, random).first + '"';
}

/// Its first argument is the node before it.
std::string careless_node(int index, const Signature& signature, Random& random) {
  Words args, attrs;
  for (const std::string& param : signature.params) {
    if (args.size() >= signature.required && random() % 2 == 0) continue;
    const bool follows = index > 0 && args.empty();
    args.push_back(
        fmt::format(R"("{}": {})", param,
                    follows ? fmt::format(R"("n{}")", index - 1) : careless_argument(param, random)));
  }
  for (const std::string& attr : signature.attrs) {
    const bool is_option = attr == "dtype" || attr == "seed" || attr == "validate_args";
    if (random() % 8 < (is_option ? 1 : 6))
      attrs.push_back(fmt::format(R"("{}": {})", attr, one_of(numbers, random)));
  }
  return fmt::format(R"({{"name": "n{}", "op": "{}", "args": {{{}}}, "attrs": {{{}}}}})", index,
                     signature.name, fmt::join(args, ", "), fmt::join(attrs, ", "));
}

const Signature& one_signature(bool is_method, Random& random) {
  for (;;) {
    const auto& entry = one_of(distribution_registry().entries(), random).second;
    if ((entry.role == DistributionRegistry::Role::method) == is_method) return entry.signature;
  }
}

}  // namespace

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  std::size_t start = 0;
  while ((start = text.find_first_of("\"-0123456789", start)) != std::string_view::npos) {
    const bool is_quoted = text[start] == '"';
    const std::size_t end =
        is_quoted ? text.find('"', start + 1) : text.find_first_not_of("-.e0123456789", start);
    if (end == std::string_view::npos) break;
    if (end - start < 40) words.push_back(text.substr(start, end + is_quoted - start));
    start = end + is_quoted;
  }
  return words;
}

std::string with_a_word_changed(std::string_view text, const Words& names, Random& random) {
  const std::vector<std::string_view> words = words_of(text);
  if (words.empty()) return std::string(text);
  const std::string_view word = one_of(words, random);
  std::string_view other = one_of(word.starts_with('"') ? names : numbers, random);
  if (word.starts_with('"') && random() % 2 == 0) other = one_of(words, random);
  return std::string(text).replace(word.data() - text.data(), word.size(), other);
}

std::string careless_program(Random& random) {
  Words nodes, declared;
  if (random() % 2 == 0) {
    nodes = {careless_node(0, one_signature(false, random), random),
             careless_node(1, one_signature(true, random), random)};
  } else {
    nodes = {careless_node(0, one_of(op_registry().entries(), random).second.signature, random)};
  }
  if (random() % 2 == 0) {
    nodes.push_back(fmt::format(R"({{"name": "n{}", "op": "grad", "args": ["n{}", "{}"]}})", nodes.size(),
                                nodes.size() - 1, one_of(inputs, random).first));
  }
  const std::string listed = fmt::to_string(fmt::join(nodes, ",\n"));
  for (const auto& [name, type] : inputs) {
    if (listed.find('"' + name + '"') != std::string::npos)
      declared.push_back(fmt::format(R"("{}": {{"dtype": {}}})", name, type));
  }
  return fmt::format(R"({{"format": "variate.program", "version": 1, "inputs": {{{}}}, "nodes": [
{{"name": "law", "op": "Normal", "args": [[0,1,2], 1]}}, {{"name": "map", "op": "ExpTransform"}},
{}], "outputs": ["n{}"]}})",
                     fmt::join(declared, ", "), listed, nodes.size() - 1);
}

}  // namespace variate::test
