#pragma once

#include <optional>
#include <span>
#include <vector>

#include "variate/core/expr.h"

namespace variate {

/// What a walk goes through between entering a node and leaving it. `nullopt` skips the node, which is not
/// left.
using Below = std::optional<std::span<const Expr>>;

/// Goes depth first, without recursion, calling `Below enter(node)` and `leave(node)`.
template <class Enter, class Leave>
void walk_graph(const Exprs& roots, Enter enter, Leave leave) {
  struct Visit {
    const Expr* node;
    std::span<const Expr> to_come;
  };
  std::vector<Visit> path{{nullptr, roots}};
  while (true) {
    if (std::span<const Expr>& to_come = path.back().to_come; !to_come.empty()) {
      const Expr& next = to_come.front();
      to_come = to_come.subspan(1);
      if (const Below below = enter(next)) path.push_back({&next, *below});
    } else if (path.size() > 1) {
      leave(*path.back().node);
      path.pop_back();
    } else {
      return;
    }
  }
}

}  // namespace variate
