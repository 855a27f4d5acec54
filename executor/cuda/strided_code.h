#pragma once
// A read's or an accumulation's Layout, as expressions.

#include "variate/executor/cuda/code_block.h"
#include "variate/ops/kinds.h"

namespace variate::cuda {

/// At the plan's sizes. A stride that is 0 there is 0 at any size.
Layout planned_layout(const Node& node);

class StridedCode {
 public:
  StridedCode(CodeBlock& block, const Node& node)
      : block_(block), node_(node), planned_(planned_layout(node)) {}

  std::string stride(int axis) const;
  std::string offset() const;
  std::string index_stride() const;
  std::string index_limit() const;
  /// Where the partner of the visited element i lies, before any index is added.
  std::string partner() const;

  /// Statements that note a fault unless `index` is in range. They define `name` as the index counted from
  /// the front, or else as the limit.
  std::string check_index(ValueId id, const std::string& index, const std::string& name) const;

 private:
  std::string field(const std::function<std::int64_t(const Layout&)>& pick) const;

  CodeBlock& block_;
  const Node& node_;
  Layout planned_;
};

}  // namespace variate::cuda
