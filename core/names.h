#pragma once
// Comparing names, and quoting what a file holds in messages.

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace variate {

using Names = std::vector<std::string>;

/// Changes only the letters of ASCII.
std::string lower_case(std::string_view text);

/// `text` between quotes, cut short if it is long, and with nothing that a terminal would act on.
std::string excerpt(std::string_view text);

/// The one of `known` that `name` may be a misspelling of, or null.
const std::string* nearest_name(std::string_view name, const Names& known);

/// "unknown op 'sun'", and then the nearest of `known`, or else all if they are few.
std::string unknown_name(std::string_view what, std::string_view name, const Names& known);
[[noreturn]] void fail_unknown(std::string_view what, std::string_view name, const Names& known);

/// The names of a list of things that each have one.
template <class Items>
Names names_of(const Items& items) {
  Names names;
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

/// The keys of maps, in order.
template <class... Maps>
Names keys_of(const Maps&... maps) {
  Names names;
  const auto add = [&](const auto& map) {
    for (const auto& entry : map) names.push_back(entry.first);
  };
  (add(maps), ...);
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace variate
