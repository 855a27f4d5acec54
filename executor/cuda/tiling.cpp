#include "variate/executor/cuda/tiling.h"

#include <bit>

#include "variate/executor/cuda/accumulation_method.h"
#include "variate/executor/cuda/device/protocol.h"
#include "variate/executor/cuda/row_code.h"
#include "variate/ops/kinds.h"

namespace variate::cuda {
namespace {

constexpr std::int64_t tile_elements = 2048;
/// Up to the first, eight blocks share a multiprocessor. The second is what every GPU allows a kernel, less
/// the threads' exchange.
constexpr std::int64_t preferred_scratch = 24 << 10, max_shared_scratch = 44 << 10;
/// The same on every GPU, since it fixes the order of sums.
constexpr std::int64_t max_blocks = 1 << 16, max_summing_blocks = 1024, min_blocks = 32;
/// What all blocks together may use for totals, or for scratch that is not shared.
constexpr std::int64_t max_block_memory = 64 << 20;

}  // namespace

int elements_at_once(const Plan& plan, const Tiling::Phase& phase) {
  constexpr int most_cost = 400, strided_cost = 4, row_cost = 100;
  int cost = 0;
  for (const Member* member : phase.members) {
    const Op& op = plan.values[member->value].node->op;
    cost += op.kind == Kind::elementwise ? static_cast<const ElementwiseOp&>(op).cost
            : op.kind == Kind::draw      ? static_cast<const DrawOp&>(op).cost
            : op.kind == Kind::rows      ? row_cost
                                         : strided_cost;
  }
  return cost <= most_cost ? 4 : 1;
}

Tiling::Tiling(const Plan& plan, const Step& step) : rows(step.rows), plan_(plan) {
  for (const Member& member : step.members) place(member);
  choose_tile();
  choose_blocks(step);
}

bool Tiling::is_aligned(const Member& member, std::size_t operand) const {
  const Node& user = node(member.value);
  const ValueId id = plan_.values[member.value].operands[operand];
  const bool is_by_element =
      user.op.kind == Kind::elementwise || user.op.kind == Kind::draw || is_streamed(user, operand);
  return is_by_element && placed_.at(member.value).is_lanewise && placed_.at(id).is_lanewise &&
         size_key(visited_shape(user), plan_.sizes) == size_key(node(id).type.shape, plan_.sizes);
}

bool Tiling::is_reread(ValueId id) const {
  return node(id).op.kind == Kind::read && member(id).sources.size() == 1 && !member(id).is_local(0);
}

bool Tiling::is_in_register(const Member& member, std::size_t operand) const {
  if (!member.is_local(operand) || !is_aligned(member, operand)) return false;
  const ValueId id = plan_.values[member.value].operands[operand];
  return is_reread(id) || placed_.at(id).level == placed_.at(member.value).level;
}

void Tiling::place(const Member& member) {
  const Value& value = plan_.values[member.value];
  const Node& op = node(member.value);
  const bool is_lanewise = value.kind() == Kind::accumulate ? is_by_element(method_of(op, member, rows))
                                                            : value.kind() != Kind::rows || !needs_teams(op);
  std::size_t& level = placed_.emplace(member.value, Placed{&member, is_lanewise}).first->second.level;
  for (std::size_t i = 0; i < value.operands.size(); ++i) {
    if (member.is_local(i))
      level = std::max(level, placed_.at(value.operands[i]).level + (is_aligned(member, i) ? 0 : 1));
  }
  const auto keep = [&](const Member& made) {
    if (!made.stored) scratch_[made.value].last_level = std::max(scratch_[made.value].last_level, level);
  };
  for (std::size_t i = 0; i < value.operands.size(); ++i) {
    if (member.is_local(i) && !is_in_register(member, i)) keep(this->member(value.operands[i]));
  }
  if (!is_lanewise) keep(member);

  levels.resize(std::max(levels.size(), level + 1));
  const Shape visited = visited_shape(op);
  const auto home = std::ranges::find_if(levels[level], [&](const Phase& phase) {
    return is_lanewise && phase.is_lanewise &&
           size_key(phase.visited, plan_.sizes) == size_key(visited, plan_.sizes);
  });
  if (home == levels[level].end()) {
    levels[level].push_back({is_lanewise, visited, {&member}});
  } else {
    home->members.push_back(&member);
  }
}

void Tiling::choose_tile() {
  const Phase& first = levels[0][0];
  const Node& first_op = node(first.members[0]->value);
  is_flat_ =
      levels.size() == 1 && levels[0].size() == 1 && (first.is_lanewise || first_op.op.kind == Kind::rows);
  if (is_flat_ && first.is_lanewise) {
    rows = first.visited;
    tile_rows = std::int64_t{device::block_threads} * elements_at_once(plan_, first);
    return;
  }
  if (is_flat_) {
    const Teamwork work = teamwork(first_op, plan_.sizes);
    rows = work.units;
    tile_rows = device::block_threads / work.team_size;
    return;
  }
  std::int64_t widest = 2;
  for (const auto& [id, placed] : placed_) {
    widest = std::max(widest, plan_.sizes.bound(width(visited_shape(node(id)))));
    if (!placed.member->crosses_rows) widest = std::max(widest, scratch_width(id));
  }
  tile_rows =
      rows.empty() ? 1 : std::bit_floor<std::uint64_t>(std::max<std::int64_t>(tile_elements / widest, 1));
  for (lay_out_scratch(); scratch_bytes > preferred_scratch && tile_rows > 1; lay_out_scratch())
    tile_rows /= 2;
}

std::int64_t Tiling::scratch_width(ValueId id) const {
  return node(id).op.kind == Kind::check ? 0 : plan_.sizes.bound(width(node(id).type.shape));
}

void Tiling::lay_out_scratch() {
  Arena arena;
  std::vector<std::vector<Arena::Region>> ending(levels.size());
  for (std::size_t level = 0; level < levels.size(); ++level) {
    for (auto& [id, scratch] : scratch_) {
      if (placed_.at(id).level != level) continue;
      const Arena::Region region = arena.take(tile_rows * scratch_width(id) * size_of(node(id).type.dtype));
      scratch.offset = region.offset;
      ending[scratch.last_level].push_back(region);
    }
    for (const Arena::Region& region : ending[level]) arena.give_back(region);
  }
  scratch_bytes = arena.size();
}

bool Tiling::scratch_is_shared() const { return scratch_bytes <= max_shared_scratch; }

void Tiling::choose_blocks(const Step& step) {
  std::int64_t bytes_each = scratch_is_shared() ? 0 : scratch_bytes;
  for (const Member& member : step.members) {
    if (member.crosses_rows)
      bytes_each += block_total_bytes(node(member.value), member, step.rows, plan_.sizes);
  }
  const std::int64_t most = bytes_each == 0
                                ? max_blocks
                                : std::clamp(max_block_memory / bytes_each, min_blocks, max_summing_blocks);
  blocks = std::clamp<std::int64_t>(groups_of(plan_.sizes.bound(rows), tile_rows), 1, most);
}

std::string Tiling::range(CodeBlock& block, const Shape& planned) const {
  const std::string each = block.size(width(planned));
  return fmt::format("Range{{{}, {}}}", times("first", each), times("last", each));
}

std::string Tiling::operand(CodeBlock& block, const Member& member, std::size_t operand) const {
  const ValueId id = plan_.values[member.value].operands[operand];
  return member.is_local(operand) ? result(block, this->member(id)) : block.input(id);
}

std::vector<std::string> Tiling::operands(CodeBlock& block, const Member& member) const {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < member.sources.size(); ++i) names.push_back(operand(block, member, i));
  return names;
}

std::string Tiling::result(CodeBlock& block, const Member& member) const {
  if (member.stored) return block.output(member.value);
  const Type& type = node(member.value).type;
  const std::string origin = times("first", block.size(width(type.shape)));
  return block.declare(fmt::format("Output<{}>", type_name(type.dtype)), fmt::format("tile{}", member.value),
                       fmt::format("scratch + {}, {}", scratch_.at(member.value).offset, origin));
}

}  // namespace variate::cuda
