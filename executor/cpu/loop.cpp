#include "variate/executor/cpu/loop.h"

#include <cstring>

#include "variate/core/storage.h"
#include "variate/executor/cpu/chunk_ranges.h"
#include "variate/executor/cpu/loop_code.h"
#include "variate/executor/cpu/members.h"
#include "variate/executor/cpu/threads.h"
#include "variate/executor/cpu/work_split.h"

namespace variate::cpu {
namespace {

class Loop final : public Stage {
 public:
  Loop(const Step& step, const Context& context)
      : step_(step),
        context_(context),
        code_(step, context),
        accumulators_(code_.totals, step, context),
        chunk_limit_(choose_chunk_limit(step, context.plan, code_.block_rows, accumulators_.chunk_bytes())),
        workers_(std::min<std::int64_t>(chunk_limit_, context.target.threads)),
        ranges_(workers_.size()),
        by_columns_(accumulators_.needs_column_chunks() || repeats_long_row(step, context.plan)),
        is_dynamic_(context.plan.sizes.is_dynamic(step.rows) || !code_.dynamic_widths.empty() ||
                    !code_.resized_tasks.empty()) {
    std::ranges::copy_if(code_.wholes, std::back_inserter(external_),
                         [](const WholeSlot& whole) { return whole.buffer->is_external; });
  }

  std::int64_t scratch_bytes() const override {
    return std::ssize(workers_) * worker_bytes() + chunk_limit_ * accumulators_.chunk_bytes();
  }

  void attach(std::byte* scratch) override {
    for (Worker& worker : workers_) {
      worker.registers = scratch;
      scratch += worker_bytes();
      // The spare entries keep two threads' tables off one cache line.
      worker.table.resize(code_.slot_count + cache_line / sizeof(std::byte*));
      worker.slots = worker.table.data();
      for (const RegisterSlot& slot : code_.registers)
        worker.slots[slot.slot] = worker.registers + slot.offset;
      for (const WholeSlot& slot : code_.wholes) worker.slots[slot.slot] = slot.buffer->data;
    }
    accumulators_.attach(scratch);
  }

  void resize(const Sizes& sizes) override {
    if (chunks_ > 0 && !is_dynamic_) return;
    code_.resize(sizes);
    accumulators_.resize(sizes);
    rows_ = element_count(step_.rows, sizes);
    span_ = by_columns_ ? rows_ / sizes(step_.rows[0]) : rows_;
    chunk_rows_ = span_, chunks_ = 1;
    if (chunk_limit_ == 1) return;
    const std::int64_t blocks = std::max<std::int64_t>(1, divide_up(span_, code_.block_rows));
    const std::int64_t blocks_per_chunk = divide_up(blocks, chunk_limit_);
    chunk_rows_ = blocks_per_chunk * code_.block_rows;
    chunks_ = divide_up(blocks, blocks_per_chunk);
  }

  Status run(const RunKey& key) noexcept override {
    for (Task* draw : code_.draws) draw->start_run(key);
    Worker& caller = workers_[0];
    if (workers_.size() == 1) {
      accumulators_.start_in_place(0, 1);
      start(caller);
      run_chunks(caller, 0, chunks_);
    } else {
      run_on_threads();
    }
    accumulators_.finish(chunks_);
    return caller.fault.status;
  }

  std::string describe_fault(const Sizes& sizes) const override {
    return workers_[0].fault.describe(context_.plan, sizes);
  }

  StepProfile outline(const Sizes& sizes) const override {
    return {.rows = sizes(step_.rows),
            .block_rows = code_.block_rows,
            .chunks = chunks_,
            .threads = static_cast<int>(workers_.size())};
  }

 private:
  struct alignas(cache_line) Worker : Frame {
    std::byte* registers = nullptr;
    std::vector<std::byte*> table;
  };

  /// The gap keeps the processor from prefetching one thread's registers for another.
  std::int64_t worker_bytes() const { return code_.register_bytes + (workers_.size() > 1 ? 4096 : 0); }

  void run_on_threads() {
    if (accumulators_.has_totals_in_place()) {
      on_threads(workers_.size(),
                 [&](std::size_t index) { accumulators_.start_in_place(index, workers_.size()); });
    }
    ranges_.deal(chunks_);
    on_threads(workers_.size(), [&](std::size_t index) {
      start(workers_[index]);
      for (auto range = ranges_.take(index); range.first < range.end; range = ranges_.take(index))
        run_chunks(workers_[index], range.first, range.end);
    });
    for (const Worker& worker : workers_) workers_[0].fault.note(worker.fault);
  }

  void start(Worker& worker) const {
    worker.fault = {};
    for (const WholeSlot& slot : external_) worker.slots[slot.slot] = slot.buffer->data;
    worker.first_row = 0;
    worker.rows = std::min(code_.block_rows, rows_);
    for (const Instruction& instruction : code_.prologue) instruction.run(instruction, worker);
  }

  void run_chunks(Worker& worker, std::int64_t first, std::int64_t end) const {
    for (std::int64_t chunk = first; chunk < end; ++chunk) {
      accumulators_.start_chunk(chunk, worker.slots);
      for (std::int64_t origin = 0; origin < rows_; origin += span_) {
        const auto start_of = [&](std::int64_t at) { return origin + std::min(span_, at * chunk_rows_); };
        const std::int64_t last = start_of(chunk + 1), own_end = start_of(end);
        for (worker.first_row = start_of(chunk); worker.first_row < last; worker.first_row += worker.rows) {
          worker.rows = std::min(code_.block_rows, last - worker.first_row);
          if (worker.first_row + worker.rows == rows_) worker.rows = rows_before_staging(worker.rows);
          run_block(worker, own_end);
        }
      }
    }
  }

  /// The last block goes through staging, where memory has no padding. If that would copy much, most of its
  /// rows make a block of their own first.
  std::int64_t rows_before_staging(std::int64_t rows) const {
    constexpr std::int64_t whole_packs = 16, bytes_for_dispatch = 256;
    if (rows <= 2 * whole_packs) return rows;
    std::int64_t staged_bytes = 0, narrowest = overrun_bytes;
    for (const auto* windows : {&code_.reads, &code_.writes}) {
      for (const WindowSlot& window : *windows) {
        if (window.staging < 0 || window.buffer->padding > 0 || window.row_bytes() == 0) continue;
        staged_bytes += window.row_bytes();
        narrowest = std::min(narrowest, window.row_bytes());
      }
    }
    const std::int64_t early = (rows - divide_up(overrun_bytes, narrowest)) / whole_packs * whole_packs;
    return early * staged_bytes > bytes_for_dispatch * std::ssize(code_.body) ? early : rows;
  }

  /// The rows up to `own_end` are this thread's, and still to be written.
  void run_block(Worker& worker, std::int64_t own_end) const {
    const auto in_memory = [&](const WindowSlot& window) {
      return window.buffer->data + worker.first_row * window.row_bytes();
    };
    // Points the slot at memory if a kernel may overrun there, given that rows up to `limit` may be touched.
    const auto aim = [&](const WindowSlot& window, std::int64_t limit) {
      const std::int64_t room = (limit - worker.first_row - worker.rows) * window.row_bytes() +
                                (limit == rows_ ? window.buffer->padding : 0);
      worker.slots[window.slot] =
          room >= overrun_bytes || window.staging < 0 ? in_memory(window) : worker.registers + window.staging;
    };
    const auto copy = [&](std::byte* to, const std::byte* from, const WindowSlot& window) {
      if (to != from && window.row_bytes() > 0) std::memcpy(to, from, worker.rows * window.row_bytes());
    };
    for (const WindowSlot& window : code_.reads) {
      aim(window, rows_);
      copy(worker.slots[window.slot], in_memory(window), window);
    }
    for (const WindowSlot& window : code_.writes) aim(window, own_end);
    worker.ahead = code_.ahead.data();
    for (const Instruction* instruction : code_.sequence) instruction->run(*instruction, worker);
    for (const WindowSlot& window : code_.writes) copy(in_memory(window), worker.slots[window.slot], window);
  }

  const Step& step_;
  const Context& context_;
  LoopCode code_;
  Accumulators accumulators_;
  std::int64_t chunk_limit_;
  std::vector<Worker> workers_;
  ChunkRanges ranges_;
  bool by_columns_, is_dynamic_;
  std::vector<WholeSlot> external_;
  std::int64_t rows_ = 0, chunk_rows_ = 0, chunks_ = 0;
  /// The rows fall into spans of this many, and a chunk takes the same part of each. Mostly there is one
  /// span.
  std::int64_t span_ = 0;
};

}  // namespace

std::unique_ptr<Stage> make_loop(const Step& step, const Context& context) {
  return std::make_unique<Loop>(step, context);
}

}  // namespace variate::cpu
