#include "variate/ops/patterns.h"

#include "variate/core/primitives.h"
#include "variate/ops/broadcasting.h"
#include "variate/ops/shapes.h"

namespace variate {

// Each op is private to its file, and is known here by a node that it makes.

bool is_after(const Expr& x) {
  static const Op* const op = &after(true, {true})->op;
  return &x->op == op;
}

bool is_broadcast_to(const Expr& x) {
  static const Op* const op = &broadcast_to(true, {1})->op;
  return &x->op == op;
}

bool is_size(const Expr& x) {
  static const Op* const op = &planned_size({1}, {})->op;
  return &x->op == op;
}

}  // namespace variate
