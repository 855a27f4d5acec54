#pragma once
// Dynamic mode. Each call's result is computed at once, and stands for a constant from then on. It keeps the
// graph that made it only while a gradient may need that.

#include <utility>

#include "variate/core/expr.h"

namespace variate::python {

/// Whether this thread computes what it builds: outside static mode and any Tracing.
bool is_eager();

/// While it lives, this thread only builds, as it must for a formula that the library calls back.
class Tracing {
 public:
  Tracing();
  Tracing(const Tracing&) = delete;
  Tracing& operator=(const Tracing&) = delete;
  ~Tracing();
};

/// Whether this thread's results keep their graphs.
bool& keeps_history();

/// The values computed, each with the notes by which a transform's inverse cancels.
Exprs computed(const Exprs& values);
Tensor value_of(const Expr& x);
/// Whether x belongs to a Program, and so has no value of its own.
bool needs_a_run(const Expr& x);
/// x with no history, if it has been computed; otherwise x itself.
Expr without_history(const Expr& x);

/// The value of x, as something that gradients are taken by. Its `number` says whose they are.
Expr leaf(const Expr& x, std::int64_t number);
bool depends_on_a_leaf(const Expr& x);
/// The leaves that a gradient of `roots` reaches, with their numbers.
std::vector<std::pair<std::int64_t, Expr>> leaves_of(const Exprs& roots);

}  // namespace variate::python
