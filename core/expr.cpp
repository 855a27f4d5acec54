#include "variate/core/expr.h"

#include <atomic>
#include <iterator>
#include <utility>

#include "variate/core/fail.h"

namespace variate {
namespace {

std::atomic<std::uint64_t> nodes_built{0};
thread_local std::shared_ptr<const std::string> current_origin;
/// While a node is being destroyed, the arguments that remain to be released.
thread_local Exprs* releasing = nullptr;

}  // namespace

void Expr::fail_undefined() { fail("an Expr is used before it is given a value"); }

Node::Node(const Op& op, Exprs args, Attrs attrs, const Type& type, std::vector<Type> results)
    : op(op),
      args(std::move(args)),
      serial(nodes_built.fetch_add(1, std::memory_order_relaxed)),
      origin(current_origin),
      attrs(std::move(attrs)),
      results(std::move(results)),
      type(type) {}

// The outermost destructor works through a list, since recursion would overflow the stack on a long chain.
Node::~Node() {
  if (releasing != nullptr) {
    std::move(args.begin(), args.end(), std::back_inserter(*releasing));
    return;
  }
  releasing = &args;
  while (!args.empty()) {
    const Expr last = std::move(args.back());
    args.pop_back();
  }
  releasing = nullptr;
}

bool has_origin() { return current_origin != nullptr; }

OriginScope::OriginScope(std::shared_ptr<const std::string> origin)
    : outer_(std::exchange(current_origin, std::move(origin))) {}

OriginScope::~OriginScope() { current_origin = std::move(outer_); }

}  // namespace variate
