#pragma once

#include "variate/executor/cpu/stage.h"

namespace variate::cpu {

/// A fused loop. Threads take its rows in chunks that depend only on the shapes, so results do not depend
/// on the number of threads.
std::unique_ptr<Stage> make_loop(const Step& step, const Context& context);

/// A node of kind `loop`: see executor/repetition.h.
std::unique_ptr<Stage> make_repetition(const Step& step, const Context& context);

}  // namespace variate::cpu
