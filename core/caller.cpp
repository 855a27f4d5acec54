#include "variate/core/caller.h"

#include "variate/core/fail.h"

namespace variate {
namespace {

bool is_own_source(std::string_view file) {
  constexpr std::string_view this_file = __FILE__, root = this_file.substr(0, this_file.rfind("core/"));
  if (file.find("include/variate/") != std::string_view::npos) return true;
  if (!file.starts_with(root)) return false;
  const std::string_view folder = file.substr(root.size(), file.find('/', root.size()) - root.size());
  return std::ranges::count(
             std::array{"core", "ops", "distributions", "executor", "fit", "io", "python", "tools"}, folder) >
         0;
}

}  // namespace

CallerScope::CallerScope(Caller caller) {
  if (caller.file == nullptr || has_origin() || is_own_source(caller.file)) return;
  // Saved programs keep origins, and should not tell in which folder they were built.
  const std::string_view path = caller.file;
  origin_.emplace(fmt::format("{}:{}", path.substr(path.rfind('/') + 1), caller.line));
}

}  // namespace variate
