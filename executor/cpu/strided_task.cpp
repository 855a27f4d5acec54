// Reads and accumulations. Both walk a block's elements beside their partners in another tensor, which is
// either whole in memory or, like the block, just these rows.

#include "variate/executor/cpu/task.h"
#include "variate/ops/kinds.h"

namespace variate::cpu {
namespace {

/// A layout with as few axes as it can have, and at least two.
struct Walk {
  Walk() = default;
  Walk(const Shape& visited, const Layout& given) : layout(given) {
    layout.strides = {};
    for (int axis = 0; axis < visited.rank(); ++axis) {
      if (visited[axis] == 1) continue;
      const int last = dims.rank() - 1;
      if (last >= 0 && layout.strides[last] == given.strides[axis] * visited[axis]) {
        dims[last] *= visited[axis];
        layout.strides[last] = given.strides[axis];
      } else {
        dims.push_back(visited[axis]);
        layout.strides.push_back(given.strides[axis]);
      }
    }
    const int missing = std::max(0, 2 - dims.rank());
    dims = Shape::filled(missing, 1) + dims;
    layout.strides = Shape::filled(missing, 0) + layout.strides;
    strides = {layout.strides[dims.rank() - 2], layout.strides.back(), layout.index_stride,
               layout.index_limit};
  }

  /// Cuts the elements from `begin` to `end` into rectangles: `visit(position, partner, rows, columns)`.
  template <class Visit>
  [[gnu::always_inline]] void for_each_tile(std::int64_t begin, std::int64_t end, Visit visit) const {
    const int inner = dims.rank() - 1;
    const std::int64_t width = dims[inner], height = dims[inner - 1];
    for (std::int64_t at = begin; at < end;) {
      const std::int64_t line = at < width ? 0 : at / width, column = at - line * width;
      std::int64_t row = line, partner = layout.offset + column * layout.strides[inner];
      if (inner > 1) {
        row = line % height;
        std::int64_t outer = line / height;
        for (int axis = inner - 2; axis >= 0; outer /= dims[axis--])
          partner += outer % dims[axis] * layout.strides[axis];
      }
      partner += row * layout.strides[inner - 1];
      const bool is_ragged = column > 0 || end - at <= width;
      const std::int64_t rows = is_ragged ? 1 : std::min(height - row, (end - at) / width);
      const std::int64_t columns = std::min(width - column, end - at);
      visit(at, partner, rows, columns);
      at += rows * columns;
    }
  }

  Shape dims;
  Layout layout;
  /// Within a rectangle.
  Strides strides{};
};

const StridedOp& strided_op(const Node& node) { return static_cast<const StridedOp&>(node.op); }

Walk walk_of(const Node& node, const Sizes& sizes) {
  return {sizes(visited_shape(node)),
          strided_op(node).layout(sizes(node.args), sizes(node.type.shape), node.attrs)};
}

class StridedTask : public Task {
 protected:
  StridedTask(TaskSite site, TileKernel kernel, std::int64_t strided_bytes)
      : Task(std::move(site)),
        kernel_(kernel),
        dense_bytes_(size_of(site_.node.type.dtype)),
        strided_bytes_(strided_bytes) {}

  /// `strided` holds the other tensor from its element `origin` on.
  void walk(const Instruction& in, Frame& frame, std::byte* dense, std::byte* strided,
            std::int64_t origin) const {
    const auto* index =
        site_.operands.size() > 1 ? reinterpret_cast<const std::int64_t*>(frame.slots[in.args[1]]) : nullptr;
    const std::int64_t begin = frame.first_row * in.width;
    walk_.for_each_tile(
        begin, begin + frame.rows * in.width, [&](auto at, auto partner, auto rows, auto columns) {
          const std::int64_t first = at - begin;
          const std::int64_t bad = kernel_(walk_.strides, dense + first * dense_bytes_,
                                           strided + (partner - origin) * strided_bytes_,
                                           index == nullptr ? nullptr : index + first, rows, columns);
          if (bad >= 0)
            frame.fault.note(
                {Status::bad_index, site_.id, at + bad, static_cast<double>(index[first + bad])});
        });
  }

  Walk walk_;
  /// The other tensor's elements in a row, or 0 if all of it is at hand.
  std::int64_t other_width_ = 0;

 private:
  TileKernel kernel_;
  std::int64_t dense_bytes_, strided_bytes_;
};

class ReadTask final : public StridedTask {
 public:
  explicit ReadTask(const TaskSite& site)
      : StridedTask(site, site.kernels.read(site.node.type.dtype), size_of(site.node.type.dtype)) {}

  void resize(const Sizes& sizes) override {
    walk_ = walk_of(site_.node, sizes);
    other_width_ = site_.member.is_local[0] ? site_.width(site_.node.args[0].shape(), sizes) : 0;
  }
  void run(const Instruction& in, Frame& frame) const override {
    walk(in, frame, frame.slots[in.out], frame.slots[in.args[0]], frame.first_row * other_width_);
  }
};

class AccumulateTask final : public StridedTask {
 public:
  AccumulateTask(const TaskSite& site, const ReductionKernels& kernels)
      : StridedTask(site, kernels.accumulate, total_bytes), kernels_(kernels) {}

  void resize(const Sizes& sizes) override {
    walk_ = walk_of(site_.node, sizes);
    other_width_ = site_.member.crosses_rows ? 0 : site_.width(site_.node.type.shape, sizes);
  }
  /// Totals that cross rows are started and finished by the loop.
  void run(const Instruction& in, Frame& frame) const override {
    std::byte* totals = frame.slots[site_.totals];
    const std::int64_t count = frame.rows * other_width_;
    if (count > 0) kernels_.start(totals, count);
    walk(in, frame, frame.slots[in.args[0]], totals, frame.first_row * other_width_);
    if (count > 0) kernels_.finish(frame.slots[in.out], totals, count);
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

bool reduces_runs(const Node& node) {
  if (node.op.operand_count(node) > 1 || node.args[0].shape().size() == 0) return false;
  const Walk walk = walk_of(node, {});
  const Shape& strides = walk.layout.strides;
  return strides.rank() == 2 && strides[1] == 0 && walk.dims[0] == node.type.shape.size() &&
         (walk.dims[0] == 1 || strides[0] == 1);
}

std::unique_ptr<Task> make_strided_task(TaskSite site) {
  if (site.node.op.kind == Kind::read) return std::make_unique<ReadTask>(site);
  const ReductionKernels kernels =
      site.kernels.reduction(strided_op(site.node).combine, site.node.type.dtype);
  if (site.totals < 0) return std::make_unique<ReduceRunsTask>(std::move(site), kernels);
  return std::make_unique<AccumulateTask>(site, kernels);
}

}  // namespace variate::cpu
