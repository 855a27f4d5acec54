#include "variate/executor/cpu/task.h"

#include <cstring>

#include "variate/executor/row_split.h"
#include "variate/ops/kinds.h"

namespace variate::cpu {
namespace {

class DrawTask final : public Task {
 public:
  explicit DrawTask(TaskSite site)
      : Task(std::move(site)),
        kernel_(site_.kernels.draw(site_.node.op.name().c_str(), site_.node.type.dtype)),
        draw_key_(site_.node.attrs) {}

  void start_run(const RunKey& key) override { key_ = draw_key_.in(key); }
  void run(const Instruction& in, Frame& frame) const override {
    std::byte* const params[] = {frame.slots[in.args[0]], frame.slots[in.args[1]]};
    kernel_(key_, frame.first_row * in.width, frame.rows * in.width, params, in.uniform, frame.slots[in.out]);
  }

 private:
  DrawKernel kernel_;
  DrawKey draw_key_;
  math::Key key_{};
};

class CheckTask final : public Task {
 public:
  using Task::Task;

  void run(const Instruction& in, Frame& frame) const override {
    const std::byte* good = frame.slots[in.args[0]];
    const void* bad = std::memchr(good, 0, frame.rows * in.width);
    if (bad == nullptr) return;
    const std::int64_t at = static_cast<const std::byte*>(bad) - good;
    const double number = with_type(site_.node.args[1].dtype(), [&]<class T>(T) {
      return static_cast<double>(reinterpret_cast<const T*>(frame.slots[in.args[1]])[at]);
    });
    frame.fault.note({Status::bad_value, site_.id, frame.first_row * in.width + at, number});
  }
};

class RowsTask final : public Task {
 public:
  explicit RowsTask(TaskSite site)
      : Task(std::move(site)),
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
    kernel_ = static_cast<const RowsOp&>(node.op).kernel(
        sizes(node.args), {node.type.dtype, sizes(node.type.shape)}, node.attrs);
  }

  void run(const Instruction& in, Frame& frame) const override {
    if (is_empty_) return;
    std::byte** args = frame.slots + site_.spare_slots;
    for (std::size_t i = 0; i < site_.operands.size(); ++i) args[i] = frame.slots[site_.operands[i]];
    const RowsOp::Rows rows{args, frame.slots[site_.member.crosses_rows ? site_.totals : in.out],
                            frame.first_row * own_rows_, frame.rows * own_rows_, site_.kernels.products};
    const std::int64_t finished = kernel_(rows);
    if (finished < rows.count) frame.fault.note({Status::bad_value, site_.id, rows.first + finished});
  }

 private:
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
    case Kind::draw: return std::make_unique<DrawTask>(std::move(site));
    case Kind::check: return std::make_unique<CheckTask>(std::move(site));
    case Kind::rows: return std::make_unique<RowsTask>(std::move(site));
    default: return make_strided_task(std::move(site));
  }
}

}  // namespace variate::cpu
