#include "variate/core/caller.h"

#include "variate/core/fail.h"

namespace variate {
namespace {

bool is_own_source(std::string_view file) {
  constexpr std::string_view this_file = __FILE__, root = this_file.substr(0, this_file.rfind("core/"));
  constexpr std::array<std::string_view, 8> folders{"ops/", "distributions/", "core/", "executor/", "fit/",
                                                    "io/",  "python/",        "tools/"};
  const auto holds_it = [&](std::string_view folder) { return file.substr(root.size()).starts_with(folder); };
  return (file.starts_with(root) && std::ranges::any_of(folders, holds_it)) ||
         file.find("include/variate/") != std::string_view::npos;
}

}  // namespace

CallerScope::CallerScope(Caller caller) {
  if (caller.file == nullptr || has_origin() || is_own_source(caller.file)) return;
  // Saved programs keep origins, and should not tell in which folder they were built.
  const std::string_view path = caller.file;
  origin_.emplace(fmt::format("{}:{}", path.substr(path.rfind('/') + 1), caller.line));
}

Expr at_line(Expr (*function)(const Expr&, const Expr&), const Operand& x, const Operand& y) {
  const CallerScope scope(x.caller);
  return function(x.value, y.value);
}

}  // namespace variate
