#pragma once
// The nodes at which ranks talk to each other. A PhasedMachine runs them.

#include "variate/core/op.h"

namespace variate::sharding {

/// The sum over all ranks of `part`, which is float64 or int64.
Expr all_reduce(const Expr& part);
/// The `whole` elements along `axis`, of which `part` has this rank's, from `first` on.
Expr all_gather(const Expr& part, int axis, std::int64_t first, std::int64_t whole);

bool is_all_reduce(const Expr& value);
bool is_all_gather(const Expr& value);
/// Whether it is one of those, or a loop that holds one.
bool communicates(const Expr& value);

/// Copies the part that an `all_gather` was given into its place in the whole.
void place_part(const Node& gather, const std::byte* part, std::byte* whole);

}  // namespace variate::sharding
