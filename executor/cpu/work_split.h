#pragma once
// How a loop's rows are cut up. Both choices depend only on the plan, never on the number of threads.

#include "variate/executor/cpu/kernels.h"
#include "variate/executor/plan.h"

namespace variate::cpu {

/// The rows that go through the loop's members together.
std::int64_t choose_block_rows(const Step& step, const Plan& plan, const Kernels& kernels);

/// The most chunks of blocks that threads can take; 1 if threads would not pay. Each chunk needs
/// `totals_bytes` for its accumulations.
std::int64_t choose_chunk_limit(const Step& step, const Plan& plan, std::int64_t block_rows,
                                std::int64_t totals_bytes);

/// Whether the loop reads one long row again for each entry of its first dimension, or as a transposition
/// does, the same cache lines. Its chunks then do best to take a part of that row, for every entry.
bool repeats_long_row(const Step& step, const Plan& plan);

constexpr std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

/// In additions of one SIMD register.
double cost_per_element(const Node& node);

}  // namespace variate::cpu
