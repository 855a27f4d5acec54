#include "variate/core/names.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "variate/core/fail.h"

namespace variate {
namespace {

constexpr std::size_t longest_shown = 60, most_listed = 12;

/// The fewest insertions, deletions, changes and swaps of neighbours that turn one into the other.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1), old(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
  return lower;
}

std::string excerpt(std::string_view text) {
  const std::string escaped = fmt::format("{:?}", text.substr(0, longest_shown));
  const std::string shown = escaped.substr(1, escaped.size() - 2);
  return fmt::format("'{}{}'", shown, text.size() > longest_shown ? "..." : "");
}

const std::string* nearest_name(std::string_view name, const Names& known) {
  const auto key = [](std::string_view text) { return lower_case(text.substr(0, longest_shown)); };
  const std::string wanted = key(name);
  const std::string* best = nullptr;
  std::size_t least = (wanted.size() + 1) / 3 + 1;
  for (const std::string& candidate : known) {
    const std::size_t distance = edit_distance(wanted, key(candidate));
    if (distance >= least) continue;
    least = distance;
    best = &candidate;
  }
  return best;
}

std::string unknown_name(std::string_view what, std::string_view name, const Names& known) {
  const std::string unknown = fmt::format("unknown {} {}", what, excerpt(name));
  if (const std::string* close = nearest_name(name, known))
    return fmt::format("{}; did you mean '{}'?", unknown, *close);
  if (known.empty()) return unknown + ", expected none";
  return known.size() > most_listed ? unknown
                                    : fmt::format("{}, expected one of {}", unknown, fmt::join(known, ", "));
}

void fail_unknown(std::string_view what, std::string_view name, const Names& known) {
  throw Error(unknown_name(what, name, known));
}

}  // namespace variate
