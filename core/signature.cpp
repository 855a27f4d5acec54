#include "variate/core/signature.h"

#include <fmt/ranges.h>

#include "variate/core/attrs.h"
#include "variate/core/fail.h"
#include "variate/core/names.h"

namespace variate {
namespace {

/// Not through a stream, whose locale would cost most of the time that filling the registries takes.
std::vector<std::string> words(std::string_view text) {
  std::vector<std::string> found;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find(' ', start), text.size());
    if (end > start) found.emplace_back(text.substr(start, end - start));
  }
  return found;
}

}  // namespace

Signature::Signature(std::string_view name, std::string_view params, std::string_view attrs)
    : name(name), params(words(params)), attrs(words(attrs)), variadic(params.ends_with("...")) {
  for (std::string& param : this->params) {
    const std::size_t mark = param.find_first_of("?.");
    if (mark == std::string::npos) {
      ++required;
    } else {
      param.erase(mark);
    }
  }
}

void Signature::check_count(std::size_t args) const {
  if (args < required) fail("argument '{}' is missing", params[args]);
  if (args > params.size() && !variadic) {
    fail("got {} arguments, expected {} ({})", args, params.size(), fmt::join(params, ", "));
  }
}

void Signature::check_names(const Attrs& given) const {
  for (const Attrs::Entry& entry : given) {
    if (std::ranges::count(attrs, entry.first) == 0) fail_unknown("attr", entry.first, attrs);
  }
}

}  // namespace variate
