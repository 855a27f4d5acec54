#pragma once

#include "variate/executor/cuda/code_block.h"

namespace variate::cuda {

/// Independent pieces of work for one launch. Each has a row of the grid.
struct Parts {
  static constexpr std::int64_t max_blocks = 2048;

  void add(const CodeBlock& block, std::int64_t blocks_wanted) {
    texts.push_back(block.text());
    blocks = std::clamp(blocks_wanted, blocks, max_blocks);
  }

  std::vector<std::string> texts;
  std::int64_t blocks = 1;
};

/// What a step runs besides its tiles, in order.
struct Surroundings {
  Parts clear;
  /// In the loop's kernel, around its tiles.
  CodeBlock before, after;
  Parts reduce{}, finish{};
};

}  // namespace variate::cuda
