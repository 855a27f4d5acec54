#pragma once

#include <string>

#include "variate/core/program.h"

namespace variate {

/// The files that Paddle 3's `save_inference_model` and `jit.save` write.
struct PaddleFiles {
  /// From their prefix, or the name of either.
  explicit PaddleFiles(const std::string& path);

  std::string program, weights;
};

/// Reads such a model. Its weights become parameters, which a run of the result's `startup()` sets. One Error
/// lists every op that cannot be imported.
Program import_paddle(const std::string& path);

}  // namespace variate
