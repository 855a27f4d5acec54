#include "variate/executor/cpu/work_split.h"

#include <tsl/robin_map.h>

#include "variate/core/storage.h"
#include "variate/executor/cpu/members.h"
#include "variate/executor/cpu/row_constants.h"
#include "variate/executor/cpu/walk.h"
#include "variate/executor/row_split.h"
#include "variate/ops/draw_op.h"
#include "variate/ops/kinds.h"

namespace variate::cpu {
namespace {

/// What a block's live values may take together: most of the first-level cache, or so many SIMD registers if
/// that is more, since wider kernels finish sooner but take as long to dispatch.
constexpr std::int64_t block_bytes = 24 << 10, block_registers = 768;
/// What the last level of cache can be counted on to hold.
constexpr std::int64_t last_cache_bytes = 8 << 20;
/// With fewer elements in a block, dispatch would cost more than missing that cache does.
constexpr std::int64_t min_block_elements = 256;

constexpr std::int64_t max_chunks = 256;
/// A loop is split only into several chunks of about this long, since starting a thread takes microseconds.
constexpr double chunk_nanoseconds = 4000;
constexpr std::int64_t min_chunks = 4;
/// The most memory for the totals of all chunks.
constexpr std::int64_t max_totals_bytes = 4 << 20;

std::int64_t lane_bytes(const Node& node) { return std::max<std::int64_t>(4, size_of(node.type.dtype)); }

/// Whether it reads one row from memory for several of the loop's, which a register mostly keeps.
bool repeats_row(const Member& member, const Plan& plan) {
  const Node& node = node_of(member, plan);
  if (node.op.kind != Kind::read || member.is_local(0) || node.type.shape.size() == 0) return false;
  const Walk walk(node, {});
  return walk.dims.rank() > 2 && walk.strides.row == 0;
}

/// The most bytes of one row that are live at once, counting all that streams from and to memory.
std::int64_t peak_row_bytes(const Step& step, const Plan& plan) {
  const auto bytes = [&](const Expr& value) {
    return row_bound(value.shape(), step, plan) * size_of(value.dtype());
  };
  tsl::robin_map<ValueId, std::int64_t> needed(2 * step.members.size());
  std::int64_t live = 0, lasting = 0, peak = 1;
  for (auto member = step.members.rbegin(); member != step.members.rend(); ++member) {
    const Value& value = plan.values[member->value];
    if (const auto own = needed.find(member->value); own != needed.end()) live -= own->second;
    if (member->invariant || (member->stored && !member->crosses_rows) || repeats_row(*member, plan))
      lasting += bytes(value.node);
    for (std::size_t i = 0; i < value.operands.size(); ++i) {
      if (!member->is_local(i) && !follows_rows(*value.node.node(), i)) continue;
      const auto [use, is_last] = needed.try_emplace(value.operands[i]);
      if (is_last) (member->is_local(i) ? live : lasting) += use.value() = bytes(value.node->args[i]);
    }
    peak = std::max(peak, live);
  }
  return peak + lasting;
}

/// The fewest of the loop's rows that a member works well on.
std::int64_t preferred_rows(const Member& member, const Step& step, const Plan& plan) {
  const Node& node = node_of(member, plan);
  const auto in_loop_rows = [&](std::int64_t own_rows) {
    return own_rows / std::max<std::int64_t>(1, row_bound(splittable_dims(node), step, plan));
  };
  if (node.op.kind == Kind::rows)
    return in_loop_rows(static_cast<const RowsOp&>(node.op).preferred_rows(arg_types(node), node.attrs));
  // Rows from memory are best combined several at a time, before they meet a row of totals.
  if (node.op.kind == Kind::accumulate && member.crosses_rows && step.members.size() == 1) return 8;
  if (node.op.kind != Kind::read || node.args[0].shape().size() <= max_row_elements) return 1;
  // A transposition uses whole cache lines only if it makes several lines of its result at a time.
  const Walk walk(node, {});
  const std::int64_t elements = walk.dims.back() * (cache_line / lane_bytes(node));
  const bool transposes = walk.strides.row == 1 && walk.strides.column > 1;
  return transposes && elements <= 2 * max_row_elements ? in_loop_rows(elements) : 1;
}

/// Roughly, at the largest sizes of the plan.
double estimate_nanoseconds(const Step& step, const Plan& plan) {
  constexpr double nanoseconds_per_byte = 0.012;
  double time = 0;
  for (const Member& member : step.members) {
    const Node& node = node_of(member, plan);
    const double bytes =
        static_cast<double>(lane_bytes(node)) * static_cast<double>(plan.sizes.bound(visited_shape(node)));
    time += nanoseconds_per_byte * bytes * cost_per_element(node);
  }
  return time;
}

}  // namespace

double cost_per_element(const Node& node) {
  switch (node.op.kind) {
    case Kind::elementwise: return static_cast<const ElementwiseOp&>(node.op).cost;
    case Kind::draw: return static_cast<const DrawOp&>(node.op).cost;
    case Kind::rows:
      return static_cast<double>(static_cast<const RowsOp&>(node.op).cost(arg_types(node), node.attrs));
    case Kind::check: return 0.2;
    default: return node.op.operand_count(node) > 1 ? 10 : 2;
  }
}

std::int64_t choose_block_rows(const Step& step, const Plan& plan, const Kernels& kernels) {
  if (step.rows.empty() || has_row_constants(step, plan)) return 1;
  std::int64_t widest = 1, preferred = 1, narrow_members = 0;
  for (const Member& member : step.members) {
    const Node& node = node_of(member, plan);
    const std::int64_t width = row_bound(visited_shape(node), step, plan);
    widest = std::max(widest, width);
    narrow_members += width == 1 ? 1 : 0;
    preferred = std::max(preferred, preferred_rows(member, step, plan));
  }
  const std::int64_t row_bytes = peak_row_bytes(step, plan);
  std::int64_t rows = std::max(block_bytes, block_registers * kernels.register_bytes) / row_bytes;
  // Members with one element in a row spend much of their time on dispatch. If most are such, the others do
  // better to use the second-level cache, unless their rows are long or come from main memory.
  const bool is_cached = plan.sizes.bound(step.rows) <= last_cache_bytes / row_bytes;
  if (2 * narrow_members > std::ssize(step.members) && widest > 1 && rows >= 32 && is_cached)
    rows = std::max(rows, std::min(2 * min_block_elements, 8 * rows));
  rows = std::max({rows, divide_up(min_block_elements, widest), preferred});
  // Whole SIMD registers, and whole groups of them where rows are short enough, leave no lane empty.
  const std::int64_t unit = rows >= 256 ? 64 : rows >= 32 ? 16 : rows >= 8 ? 8 : 1;
  rows = (rows + unit / 2) / unit * unit;
  return std::max<std::int64_t>(1, std::min(rows, plan.sizes.bound(step.rows)));
}

bool repeats_long_row(const Step& step, const Plan& plan) {
  if (step.rows.rank() < 2 || step.rows[0] == 0 || step.rows.from(1).size() <= max_row_elements) return false;
  return std::ranges::any_of(step.members, [&](const Member& member) {
    const Node& node = node_of(member, plan);
    if (node.op.kind != Kind::read || node.args[0].shape().size() <= 4 * max_row_elements) return false;
    const Walk walk(node, {});
    return repeated_dims(node).rank() == 1 || (walk.dims[0] == step.rows[0] && walk.layout.strides[0] == 1);
  });
}

std::int64_t choose_chunk_limit(const Step& step, const Plan& plan, std::int64_t block_rows,
                                std::int64_t totals_bytes) {
  // Each chunk's totals must be cleared, and merged on one thread, which should stay a small part of the
  // time.
  const double time = estimate_nanoseconds(step, plan), merge_time = static_cast<double>(totals_bytes) / 8;
  if (time < min_chunks * std::max(chunk_nanoseconds, 4 * merge_time)) return 1;
  const double worthwhile =
      std::clamp<double>(time / std::max(chunk_nanoseconds, 16 * merge_time), min_chunks, max_chunks);
  const std::int64_t blocks = divide_up(plan.sizes.bound(step.rows), block_rows);
  const std::int64_t affordable = max_totals_bytes / std::max<std::int64_t>(1, totals_bytes);
  return std::max<std::int64_t>(1, std::min({static_cast<std::int64_t>(worthwhile), blocks, affordable}));
}

}  // namespace variate::cpu
