#pragma once

#include <array>

#include "variate/executor/repetition.h"

namespace variate {

/// What both kinds of loop have: arguments, from the second on, that are carried from pass to pass.
class CarryingLoop : public Repetition {
 public:
  std::string describe_fault() const override { return last_run_->describe_fault(); }
  std::int64_t own_bytes() const override { return own_bytes_; }

 protected:
  /// A subgraph whose first parameters are the node's arguments.
  struct Routine {
    Subgraph graph;
    /// The arguments whose next values its first results are.
    std::vector<std::size_t> replaces;
    std::unique_ptr<Machine> machine{};
  };

  /// `first_result` is the index of the first carried value among the node's results.
  CarryingLoop(const Plan& plan, const Step& step, RepetitionServices services, std::size_t first_result);

  const Node& node() const { return *loop_.node.node(); }
  static std::vector<std::size_t> counted_from(std::size_t first, std::size_t count);

  // For `resize`, in this order.
  void take_sizes(const Sizes& sizes, std::size_t carried);
  void fit(Routine& routine, const std::vector<Shape>& further_inputs = {});
  std::shared_ptr<std::byte[]> allocate(std::int64_t bytes);

  static std::int64_t bytes_of(const Type& type) { return type.shape.size() * size_of(type.dtype); }
  std::int64_t bytes_of(std::size_t arg) const { return bytes_of(args_[arg]); }
  std::byte* address_of(std::size_t arg) const { return services_.address(loop_.operands[arg]); }

  template <class T>
  T first_argument() const {
    T value{};
    services_.copy(reinterpret_cast<std::byte*>(&value), Memory::host, address_of(0), Memory::device,
                   sizeof value);
    return value;
  }
  template <class T>
  void set_result(std::size_t index, T value) const {
    if (results_[index] == unused) return;
    services_.copy(services_.address(results_[index]), Memory::device,
                   reinterpret_cast<const std::byte*>(&value), Memory::host, sizeof value);
  }

  // For `run`, in this order.
  void give_arguments(const Routine& routine) const;
  void start_carrying();
  Status run_routine(const Routine& routine, const RunKey& key);
  /// Runs the routine, and takes its results as the next carried values.
  Status carry(const Routine& routine, const RunKey& key);
  void finish_carrying() const;

 private:
  static constexpr ValueId unused = -1;

  /// The passes write to two buffers in turn. If the value is used after the loop, its place there is the
  /// first.
  struct Carried {
    std::array<std::shared_ptr<std::byte[]>, 2> owned;
    std::byte *now = nullptr, *next = nullptr, *after_next = nullptr;
  };

  RepetitionServices services_;
  const Value& loop_;
  std::vector<ValueId> results_;
  std::size_t first_result_;
  std::vector<Type> args_;
  std::vector<Carried> carried_;
  std::int64_t own_bytes_ = 0;
  const Machine* last_run_ = nullptr;
};

std::unique_ptr<Repetition> make_reversal(const Plan& plan, const Step& step, RepetitionServices services);

}  // namespace variate
