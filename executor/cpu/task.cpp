#include "variate/executor/cpu/task.h"

#include <cstring>

#include "variate/executor/row_split.h"
#include "variate/ops/kinds.h"

namespace variate::cpu {
namespace {

class DrawTask : public Task {
 public:
  explicit DrawTask(TaskSite site)
      : Task(std::move(site)),
        kernel_(site_.kernels.draw(site_.node.op.name().c_str(), site_.node.type.dtype)),
        draw_key_(site_.node.attrs) {}

  void start_run(const RunKey& key) override { key_ = draw_key_.in(key); }
  void run(const Instruction& in, Frame& frame) const override {
    std::byte* const params[] = {frame.slots[in.args[0]], frame.slots[in.args[1]]};
    kernel_(key_, frame.first_row * *in.width, frame.rows * *in.width, params, in.uniform,
            frame.slots[in.out]);
  }

 protected:
  DrawKernel kernel_;
  DrawKey draw_key_;
  math::Key key_{};
};

/// One rank's piece of a draw. Its elements lie in runs among those of all ranks, and have the noise of
/// those.
class DrawPieceTask final : public DrawTask {
 public:
  DrawPieceTask(TaskSite site, const Piece& piece) : DrawTask(std::move(site)) {
    const Shape& shape = site_.node.type.shape;
    const std::int64_t row = shape.from(piece.axis + 1).size();
    first_ = piece.first * row;
    run_ = shape[piece.axis] * row;
    period_ = piece.whole * row;
  }

  void run(const Instruction& in, Frame& frame) const override {
    const std::int64_t start = frame.first_row * *in.width, count = frame.rows * *in.width;
    for (std::int64_t done = 0; done < count;) {
      const std::int64_t at = start + done, length = std::min(count - done, run_ - at % run_);
      const std::int64_t bytes = done * size_of(site_.node.type.dtype);
      const auto param = [&](int i) {
        return i < std::ssize(site_.operands)
                   ? frame.slots[in.args[i]] + ((in.uniform >> i & 1) != 0 ? 0 : bytes)
                   : nullptr;
      };
      std::byte* const params[] = {param(0), param(1)};
      kernel_(key_, first_ + at / run_ * period_ + at % run_, length, params, in.uniform,
              frame.slots[in.out] + bytes);
      done += length;
    }
  }

 private:
  std::int64_t first_, run_, period_;
};

class CheckTask final : public Task {
 public:
  using Task::Task;

  void run(const Instruction& in, Frame& frame) const override {
    const std::byte* good = frame.slots[in.args[0]];
    const void* bad = std::memchr(good, 0, frame.rows * *in.width);
    if (bad == nullptr) return;
    const std::int64_t at = static_cast<const std::byte*>(bad) - good;
    const double number = with_type(site_.node.args[1].dtype(), [&]<class T>(T) {
      return static_cast<double>(reinterpret_cast<const T*>(frame.slots[in.args[1]])[at]);
    });
    frame.fault.note({Status::bad_value, site_.id, frame.first_row * *in.width + at, number});
  }
};

class RowsTask final : public Task {
 public:
  explicit RowsTask(TaskSite site)
      : Task(std::move(site)),
        args_(arg_types(site_.node)),
        rows_(splittable_dims(site_.node)),
        is_empty_(site_.node.type.shape.size() == 0) {
    const Node& node = site_.node;
    const auto watch = [&](const Shape& shape, bool has_rows) {
      has_rows && !rows_.empty() ? watch_.add_all_but_first(shape) : watch_.add(shape);
    };
    watch(node.type.shape, !site_.member.crosses_rows);
    for (std::size_t i = 0; i < node.args.size(); ++i)
      watch(node.args[i].shape(), i < site_.operands.size() && follows_rows(node, i));
  }

  void resize(const Sizes& sizes) override {
    own_rows_ = site_.width(rows_, sizes);
    if (!watch_.sees_change(sizes) && kernel_) return;
    const Node& node = site_.node;
    for (std::size_t i = 0; i < args_.size(); ++i) args_[i].shape = sizes(node.args[i].shape());
    kernel_ = static_cast<const RowsOp&>(node.op).kernel(args_, {node.type.dtype, sizes(node.type.shape)},
                                                         node.attrs);
  }

  void run(const Instruction& in, Frame& frame) const override {
    if (is_empty_) return;
    std::byte** args = frame.slots + site_.spare_slots;
    for (std::size_t i = 0; i < site_.operands.size(); ++i) args[i] = frame.slots[site_.operands[i]];
    const RowsOp::Rows rows{args,
                            frame.slots[site_.member.crosses_rows ? site_.totals : in.out],
                            frame.first_row * own_rows_,
                            frame.rows * own_rows_,
                            site_.kernels.products,
                            site_.kernels.scan};
    const std::int64_t finished = kernel_(rows);
    if (finished < rows.count) frame.fault.note({Status::bad_value, site_.id, rows.first + finished});
  }

 private:
  /// At the sizes that the kernel was made for.
  std::vector<Type> args_;
  Shape rows_;
  bool is_empty_;
  SizeWatch watch_;
  RowsOp::Kernel kernel_;
  /// The op's rows in one of the loop's.
  std::int64_t own_rows_ = 0;
};

}  // namespace

void SizeWatch::add(const Shape& planned) {
  for (const std::int64_t dim : planned) {
    if (dim > 1 && std::ranges::find(dims_, dim, &Dim::planned) == dims_.end()) dims_.push_back({dim, dim});
  }
}

void SizeWatch::add_all_but_first(const Shape& planned) {
  const Shape dims = planned.squeezed();
  if (!dims.empty()) add(dims.from(1));
}

bool SizeWatch::sees_change(const Sizes& sizes) {
  bool changed = false;
  for (Dim& dim : dims_) {
    const std::int64_t now = sizes(dim.planned);
    changed |= std::exchange(dim.last, now) != now;
  }
  return changed;
}

std::unique_ptr<Task> make_task(TaskSite site) {
  switch (site.node.op.kind) {
    case Kind::draw:
      if (const std::optional<Piece> piece = Piece::of(site.node.attrs))
        return std::make_unique<DrawPieceTask>(std::move(site), *piece);
      return std::make_unique<DrawTask>(std::move(site));
    case Kind::check: return std::make_unique<CheckTask>(std::move(site));
    case Kind::rows: return std::make_unique<RowsTask>(std::move(site));
    default: return make_strided_task(std::move(site));
  }
}

}  // namespace variate::cpu
