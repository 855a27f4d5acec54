#pragma once

#include <map>

#include "variate/executor/cuda/accumulation.h"

namespace variate::cuda {

/// Writes the loop of a lanewise phase over the present tile.
void write_lanewise(CodeBlock& block, const Tiling& tiling, const Tiling::Phase& phase,
                    std::map<ValueId, Accumulation>& accumulations);

}  // namespace variate::cuda
