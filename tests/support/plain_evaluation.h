#pragma once

#include "variate/variate.h"

namespace variate::test {

/// The tests' oracle: one op at a time and one element at a time, by the scalar `eval`, with nothing
/// simplified or fused. Throws an Error where a run would.
std::vector<Tensor> evaluate_plainly(const Program& program, const Feeds& feeds, const Exprs& fetches,
                                     Generator generator = {});

}  // namespace variate::test
