#include "variate/executor/cpu/prefetches.h"

#include <cmath>

#include "variate/core/storage.h"
#include "variate/executor/cpu/members.h"
#include "variate/executor/cpu/work_split.h"

namespace variate::cpu {
namespace {

/// More lines at once than the processor can have in flight would stall it.
constexpr int piece_lines = 16;
constexpr std::int64_t cached_bytes = 256 << 10, max_block_bytes = 128 << 10;
/// A loop that streams more than this finds little of it in any cache.
constexpr std::int64_t main_memory_bytes = 28 << 20;

/// Asks for the lines from `args[0]` to `args[1]` of a window's next block.
void prefetch_piece(const Instruction& instruction, Block& block) {
  const auto& window = *static_cast<const WindowSlot*>(instruction.task);
  const std::byte* next = window.buffer->data + (block.first_row + block.rows) * window.row_bytes();
#pragma GCC unroll 4
  for (std::int64_t line = instruction.args[0]; line < instruction.args[1]; ++line)
    __builtin_prefetch(next + line * cache_line);
}

using Windows = std::vector<const WindowSlot*>;

Windows uncached_windows(const LoopCode& code, std::int64_t rows) {
  Windows uncached;
  for (const auto* windows : {&code.reads, &code.writes}) {
    for (const WindowSlot& window : *windows) {
      if (window.row_bytes() * code.block_rows <= max_block_bytes && window.row_bytes() * rows > cached_bytes)
        uncached.push_back(&window);
    }
  }
  return uncached;
}

/// Lists the windows that the kernels can prefetch, and takes those out of `windows`. The kernels help
/// themselves from the list as they run, since a block may skip any of them.
void hand_to_kernels(LoopCode& code, Windows& windows, std::span<const SlowKernel> slow) {
  const auto fitting = [&](const SlowKernel& kernel) {
    return std::ranges::count(windows, kernel.row_bytes, &WindowSlot::row_bytes);
  };
  if (slow.empty()) return;
  const std::int64_t row_bytes = std::ranges::max(slow, {}, fitting).row_bytes;
  for (const int share : {1, 2}) {
    for (const SlowKernel& kernel : slow) {
      if (kernel.row_bytes != row_bytes) continue;
      const auto found = std::ranges::find(windows, row_bytes, &WindowSlot::row_bytes);
      if (share == 1 || found != windows.end()) kernel.instruction->prefetches = share;
      if (found == windows.end()) continue;
      code.ahead.insert(code.ahead.end() - 1, (*found)->slot);
      windows.erase(found);
    }
  }
}

std::vector<const Instruction*> make_pieces(LoopCode& code, const Windows& windows) {
  std::vector<const Instruction*> pieces;
  for (const WindowSlot* window : windows) {
    const auto lines = static_cast<int>(divide_up(window->row_bytes() * code.block_rows, cache_line));
    for (int line = 0; line < lines; line += piece_lines) {
      pieces.push_back(&code.aids.emplace_back(Instruction{
          .run = prefetch_piece, .task = window, .args = {line, std::min(lines, line + piece_lines)}}));
    }
  }
  return pieces;
}

/// Whether a block spends long enough away from memory for bursts of prefetches to pay. Cheap kernels keep
/// streams flowing from any cache, and from main memory if they are few.
bool leaves_memory_idle(const LoopCode& code, const Step& step, const Plan& plan) {
  double streamed = 0, passes = 0, costly_work = 0;
  std::int64_t bytes = 0;
  for (const auto* windows : {&code.reads, &code.writes}) {
    for (const WindowSlot& window : *windows) {
      streamed += static_cast<double>(*window.width);
      bytes += window.row_bytes() * plan.sizes.bound(step.rows);
    }
  }
  for (const Member& member : step.members) {
    const Node& node = node_of(member, plan);
    if (const double cost = cost_per_element(node); cost >= light_cost)
      costly_work += cost * static_cast<double>(row_dims(visited_shape(node), step).size());
  }
  for (const Instruction& instruction : code.body) passes += static_cast<double>(*instruction.width);
  return costly_work >= streamed || (bytes > main_memory_bytes && passes >= 2 * streamed);
}

/// A turn's share of the prefetches goes by the elements that it handles.
double share_of(const Turn& turn) {
  return turn.surveys >= 0 || turn.gate.only_if.any() ? 0 : static_cast<double>(*turn.instruction->width) + 1;
}

}  // namespace

void add_prefetches(LoopCode& code, const Step& step, const Plan& plan, std::span<const SlowKernel> slow) {
  Windows windows = uncached_windows(code, plan.sizes.bound(step.rows));
  if (windows.empty() || code.body.size() < 2) return;
  hand_to_kernels(code, windows, slow);
  if (!leaves_memory_idle(code, step, plan)) return;
  const std::vector<const Instruction*> pieces = make_pieces(code, windows);
  if (pieces.empty()) return;
  double total = 0, passed = 0;
  for (const Turn& turn : code.turns) total += share_of(turn);
  std::size_t next = 0;
  for (const Turn& turn : std::exchange(code.turns, {})) {
    passed += share_of(turn);
    const auto due = static_cast<std::size_t>(std::ceil(passed / total * static_cast<double>(pieces.size())));
    for (; next < due; ++next) code.turns.push_back({pieces[next]});
    code.turns.push_back(turn);
  }
}

}  // namespace variate::cpu
