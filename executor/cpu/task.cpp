#include "variate/executor/cpu/task.h"

#include <cstring>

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
  using Task::Task;

  void resize(const Sizes& sizes) override {
    const auto& op = static_cast<const RowsOp&>(site_.node.op);
    const std::vector<Type> args = sizes(site_.node.args);
    const Shape& planned = site_.node.type.shape;
    const Type result{site_.node.type.dtype, sizes(planned)};
    own_rows_ = site_.width(planned.head(op.row_rank(args, result.shape, site_.node.attrs)), sizes);
    is_empty_ = result.shape.size() == 0;
    kernel_ = op.kernel(args, result, site_.node.attrs);
  }

  void run(const Instruction& in, Frame& frame) const override {
    if (is_empty_) return;
    std::byte** args = frame.slots + site_.spare_slots;
    for (std::size_t i = 0; i < site_.operands.size(); ++i) args[i] = frame.slots[site_.operands[i]];
    const RowsOp::Rows rows{args, frame.slots[in.out], frame.first_row * own_rows_, frame.rows * own_rows_};
    const std::int64_t finished = kernel_(rows);
    if (finished < rows.count) frame.fault.note({Status::bad_value, site_.id, rows.first + finished});
  }

 private:
  RowsOp::Kernel kernel_;
  /// The op's rows in one of the loop's.
  std::int64_t own_rows_ = 0;
  bool is_empty_ = false;
};

}  // namespace

std::unique_ptr<Task> make_task(TaskSite site) {
  switch (site.node.op.kind) {
    case Kind::draw: return std::make_unique<DrawTask>(std::move(site));
    case Kind::check: return std::make_unique<CheckTask>(std::move(site));
    case Kind::rows: return std::make_unique<RowsTask>(std::move(site));
    default: return make_strided_task(std::move(site));
  }
}

}  // namespace variate::cpu
