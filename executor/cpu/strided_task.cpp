// Reads and accumulations. Both walk a block's elements beside their partners in another tensor, which is
// either whole in memory or, like the block, just these rows.

#include "variate/executor/cpu/members.h"
#include "variate/executor/cpu/task.h"
#include "variate/executor/cpu/totals.h"
#include "variate/executor/cpu/walk.h"

namespace variate::cpu {
namespace {

class StridedTask : public Task {
 public:
  void resize(const Sizes& sizes) override {
    const std::int64_t leading = sizes(leading_);
    if (watch_.sees_change(sizes)) {
      take_walk(Walk(site_.node, sizes), leading);
    } else if (leading_ > 1) {
      walk_.dims[leading_axis_] = leading * leading_factor_;
    }
    other_width_ = has_other_rows_ ? site_.width(other_, sizes) : 0;
  }

 protected:
  /// `other` is the shape of the tensor that it reads from or accumulates into.
  StridedTask(TaskSite site, TileKernel kernel, std::int64_t strided_bytes, const Shape& other,
              bool has_other_rows)
      : Task(std::move(site)),
        kernel_(kernel),
        dense_bytes_(size_of(site_.node.type.dtype)),
        strided_bytes_(strided_bytes),
        other_(other),
        has_other_rows_(has_other_rows) {
    const Shape visited = visited_shape(site_.node).squeezed();
    leading_ = visited.empty() ? 1 : visited[0];
    take_walk(Walk(site_.node, {}), leading_);
    // No dense stride depends on a tensor's first dimension.
    watch_.add_all_but_first(visited);
    watch_.add_all_but_first(other);
    watch_.add({walk_.layout.index_limit});
    if (site_.node.op.derives_sizes() || walk_.layout.offset != 0) {
      watch_.add(visited);
      for (const Expr& arg : site_.node.args) watch_.add(arg.shape());
    }
  }

  /// `strided` holds the other tensor from its element `origin` on.
  void walk(const Instruction& in, Frame& frame, std::byte* dense, std::byte* strided,
            std::int64_t origin) const {
    const auto* index =
        site_.operands.size() > 1 ? reinterpret_cast<const std::int64_t*>(frame.slots[in.args[1]]) : nullptr;
    const std::int64_t begin = frame.first_row * *in.width, count = frame.rows * *in.width;
    for (std::int64_t at = 0; at < count;) {
      const Walk::Tile tile = walk_.tile_at(begin + at, begin + count);
      const std::int64_t bad = kernel_(walk_.strides, dense + at * dense_bytes_,
                                       strided + (tile.partner - origin) * strided_bytes_,
                                       index == nullptr ? nullptr : index + at, tile.rows, tile.columns);
      if (bad >= 0)
        frame.fault.note(
            {Status::bad_index, site_.id, begin + at + bad, static_cast<double>(index[at + bad])});
      at += tile.size();
    }
  }

  Walk::Tile first_tile(const Instruction& in, const Frame& frame) const {
    return walk_.tile_at(frame.first_row * *in.width, (frame.first_row + frame.rows) * *in.width);
  }

  TileKernel kernel_;
  std::int64_t dense_bytes_, strided_bytes_;
  const Shape& other_;
  /// The other tensor's elements in a row, or 0 if all of it is at hand.
  std::int64_t other_width_ = 0;

 private:
  void take_walk(const Walk& walk, std::int64_t leading) {
    walk_ = walk;
    leading_axis_ = walk.dims[0] == 1 ? 1 : 0;
    leading_factor_ = walk.dims[leading_axis_] / std::max<std::int64_t>(1, leading);
  }

  bool has_other_rows_;
  Walk walk_;
  SizeWatch watch_;
  /// The first dimension that it visits, as planned; and the walk's axis that is a multiple of that.
  std::int64_t leading_ = 1, leading_factor_ = 1;
  int leading_axis_ = 0;
};

class ReadTask : public StridedTask {
 public:
  explicit ReadTask(const TaskSite& site)
      : StridedTask(site, site.kernels.read(site.node.type.dtype), size_of(site.node.type.dtype),
                    site.node.args[0].shape(), site.member.is_local(0)) {}

  void run(const Instruction& in, Frame& frame) const override {
    walk(in, frame, frame.slots[in.out], frame.slots[in.args[0]], frame.first_row * other_width_);
  }
};

class BorrowingReadTask final : public ReadTask {
 public:
  using ReadTask::ReadTask;

  void resize(const Sizes& sizes) override {
    ReadTask::resize(sizes);
    safe_end_ = element_count(other_, sizes) - overrun_bytes / dense_bytes_;
  }
  void run(const Instruction& in, Frame& frame) const override {
    const Walk::Tile tile = first_tile(in, frame);
    const bool borrows = tile.columns == frame.rows * *in.width && tile.partner + tile.columns <= safe_end_;
    frame.slots[site_.spare_slots] =
        borrows ? frame.slots[in.args[0]] + tile.partner * dense_bytes_ : frame.slots[in.out];
    if (!borrows) ReadTask::run(in, frame);
  }

 private:
  /// Kernels that overrun elements up to here stay within the tensor.
  std::int64_t safe_end_ = 0;
};

class KeepingReadTask final : public ReadTask {
 public:
  using ReadTask::ReadTask;

  void run(const Instruction& in, Frame& frame) const override {
    std::byte *&kept_source = frame.slots[site_.spare_slots], *&kept_end = frame.slots[site_.spare_slots + 1];
    const Walk::Tile tile = first_tile(in, frame);
    const std::int64_t count = frame.rows * *in.width;
    std::byte* source =
        tile.size() == count ? frame.slots[in.args[0]] + tile.partner * dense_bytes_ : nullptr;
    std::byte* end = frame.slots[in.out] + count * dense_bytes_;
    if (source != nullptr && source == kept_source && end <= kept_end) return;
    kept_source = source, kept_end = end;
    ReadTask::run(in, frame);
  }
};

class AccumulateTask final : public StridedTask {
 public:
  AccumulateTask(const TaskSite& site, const ReductionKernels& kernels, bool is_wide)
      : StridedTask(site, kernels.accumulate, is_wide ? total_bytes : size_of(site.node.type.dtype),
                    site.node.type.shape, !site.member.crosses_rows),
        kernels_(kernels) {}

  /// Totals that cross rows are started and finished by the loop.
  void run(const Instruction& in, Frame& frame) const override {
    const bool is_apart = site_.totals >= 0;
    std::byte* totals = frame.slots[is_apart ? site_.totals : in.out];
    const std::int64_t count = frame.rows * other_width_;
    if (count > 0) kernels_.start(totals, count);
    walk(in, frame, frame.slots[in.args[0]], totals, frame.first_row * other_width_);
    if (count > 0 && is_apart) kernels_.finish(frame.slots[in.out], totals, count);
  }

 private:
  ReductionKernels kernels_;
};

class ReduceRunsTask final : public Task {
 public:
  ReduceRunsTask(TaskSite site, const ReductionKernels& kernels) : Task(std::move(site)), kernels_(kernels) {}

  void resize(const Sizes& sizes) override {
    runs_ = site_.width(site_.node.type.shape, sizes);
    length_ = site_.width(site_.node.args[0].shape(), sizes) / runs_;
  }
  void run(const Instruction& in, Frame& frame) const override {
    kernels_.reduce_rows(frame.slots[in.out], frame.slots[in.args[0]], frame.rows * runs_, length_);
  }

 private:
  ReductionKernels kernels_;
  std::int64_t runs_ = 0, length_ = 0;
};

}  // namespace

Reading reading_of(const Node& node, const Member& member, const Step& step, std::int64_t block_rows) {
  if (node.op.kind != Kind::read || node.op.operand_count(node) > 1 || step.rows.empty() || member.stored ||
      member.invariant || member.is_local(0) || node.type.shape.size() == 0) {
    return Reading::copied;
  }
  const Walk walk(node, {});
  const std::int64_t width = row_dims(node.type.shape, step).size(), run = walk.dims.back();
  if (walk.strides.column == 1 && run >= block_rows * width) return Reading::borrowed;
  const bool repeats =
      walk.strides.row == 0 && run == width && walk.dims[walk.dims.rank() - 2] > 2 * block_rows;
  return repeats ? Reading::kept : Reading::copied;
}

std::unique_ptr<Task> make_strided_task(TaskSite site) {
  if (site.reading == Reading::borrowed) return std::make_unique<BorrowingReadTask>(site);
  if (site.reading == Reading::kept) return std::make_unique<KeepingReadTask>(site);
  if (site.node.op.kind == Kind::read) return std::make_unique<ReadTask>(site);
  const Totals totals = totals_of(site.node, site.member, site.row_rank);
  const bool is_wide = totals == Totals::wide || totals == Totals::none;
  const ReductionKernels kernels = site.kernels.reduction(static_cast<const StridedOp&>(site.node.op).combine,
                                                          site.node.type.dtype, is_wide);
  if (totals == Totals::none) return std::make_unique<ReduceRunsTask>(std::move(site), kernels);
  return std::make_unique<AccumulateTask>(site, kernels, is_wide);
}

}  // namespace variate::cpu
