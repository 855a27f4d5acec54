#pragma once
// Comparing names, and quoting what a file holds in messages.

#include <string>
#include <string_view>
#include <vector>

namespace variate::io {

using Names = std::vector<std::string>;

/// Changes only the letters of ASCII.
std::string lower_case(std::string_view text);

/// `text` between quotes, cut short if it is long, and with nothing that a terminal would act on.
std::string excerpt(std::string_view text);

/// Throws "unknown op 'sun'", and goes on with the nearest of `known`, or else with all if they are few.
[[noreturn]] void fail_unknown(std::string_view what, std::string_view name, const Names& known);

/// The names of a list of things that each have one.
template <class Items>
Names names_of(const Items& items) {
  Names names;
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

}  // namespace variate::io
