#pragma once

#include <string>

#include "variate/core/caller.h"

namespace variate {

/// A check that ends any run that depends on it unless `good` holds everywhere. The message reads
/// "<subject>[<first bad index>] is <value there>, expected <expected>". Attach it to a result with `after`.
Expr require(const Expr& good, const Expr& value, const std::string& subject, const std::string& expected,
             Caller caller = Caller::here());

/// The message of a failed check.
std::string describe_failed_check(const Node& check, const Shape& index, double value);

}  // namespace variate
