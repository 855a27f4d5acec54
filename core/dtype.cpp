#include "variate/core/dtype.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "variate/core/fail.h"
#include "variate/core/names.h"

namespace variate {
namespace {

constexpr std::array<std::string_view, 5> names{"float32", "float64", "int32", "int64", "bool"};

}  // namespace

std::string_view name_of(DType dtype) { return names[static_cast<std::size_t>(dtype)]; }

DType dtype_named(std::string_view name) {
  const auto* found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) fail_unknown("dtype", name, {names.begin(), names.end()});
  return static_cast<DType>(found - names.begin());
}

}  // namespace variate
