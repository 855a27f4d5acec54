#include "variate/executor/executor.h"

#include <atomic>
#include <mutex>

#include "variate/core/fail.h"
#include "variate/executor/binding.h"
#include "variate/executor/sharding/team.h"

namespace variate {
namespace {

/// The sequence of runs that an Executor and its Functions share.
class RunSequence {
 public:
  explicit RunSequence(std::uint64_t seed) : seed_(seed) {}
  Generator peek() const { return {seed_, next_.load(std::memory_order_relaxed)}; }
  Generator take(const Program& program) {
    return {program.seed().value_or(seed_), next_.fetch_add(1, std::memory_order_relaxed)};
  }
  void set(Generator generator) {
    seed_ = generator.seed;
    next_ = generator.run;
  }

 private:
  std::uint64_t seed_;
  std::atomic<std::uint64_t> next_{0};
};

/// The bindings that no one is running. A caller takes one out, so each has its workspace to itself.
class BindingCache {
 public:
  /// Null if none fits.
  std::unique_ptr<ProgramBinding> take(const Program& program, const Feeds& feeds, const Exprs& fetches) {
    const std::uint64_t wanted = size_class(feeds);
    const std::lock_guard lock(mutex_);
    for (auto idle = idle_.end(); idle != idle_.begin();) {
      if ((*--idle)->size_class() != wanted || !(*idle)->serves(program, feeds, fetches) ||
          !(*idle)->fits(feeds))
        continue;
      std::unique_ptr<ProgramBinding> binding = std::move(*idle);
      idle_.erase(idle);
      bytes_ -= binding->machine().workspace_bytes();
      return binding;
    }
    return nullptr;
  }

  /// Drops those that were used longest ago, once there are too many or they hold too much.
  void put(std::unique_ptr<ProgramBinding> binding) {
    constexpr std::size_t max_count = 128;
    constexpr std::int64_t max_bytes = 256 << 20;
    const std::lock_guard lock(mutex_);
    while (!idle_.empty() && (idle_.size() >= max_count || bytes_ > max_bytes)) {
      bytes_ -= idle_.front()->machine().workspace_bytes();
      idle_.erase(idle_.begin());
    }
    bytes_ += binding->machine().workspace_bytes();
    idle_.push_back(std::move(binding));
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    idle_.clear();
    bytes_ = 0;
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<ProgramBinding>> idle_;
  std::int64_t bytes_ = 0;
};

}  // namespace

struct Executor::State {
  State(const Place& place, std::uint64_t seed)
      : back_end(std::visit([](const auto& where) { return variate::back_end(where); }, place)),
        runs(std::make_shared<RunSequence>(seed)) {}
  State(const Sharding& sharding, const CPUPlace& place, std::uint64_t seed)
      : team(std::in_place, sharding, place),
        back_end(std::bind_front(&sharding::Team::make_machine, &*team)),
        runs(std::make_shared<RunSequence>(team->first_seed(seed))) {}

  /// An Output is a Tensor or a DeviceTensor.
  template <class Output>
  std::unique_ptr<ProgramBinding> bind(const Program& program, const Feeds& feeds, const Exprs& fetches,
                                       std::vector<Output>& outputs) {
    std::unique_ptr<ProgramBinding> binding;
    const auto work = [&] {
      binding = cache.take(program, feeds, fetches);
      if (!binding) binding = std::make_unique<ProgramBinding>(program, feeds, fetches, back_end);
      binding->bind(feeds, outputs);
    };
    if (team) {
      if (team->count_rows(feeds)) cache.clear();
      team->communicator().together(work);
    } else {
      work();
    }
    return binding;
  }

  template <class Output>
  std::vector<Output> run(const Program& program, const Feeds& feeds, const Exprs& fetches,
                          const std::optional<Generator>& generator) {
    std::vector<Output> outputs;
    std::unique_ptr<ProgramBinding> binding = bind(program, feeds, fetches, outputs);
    const Status status = binding->run(generator ? *generator : runs->take(program));
    const std::string fault = status == Status::ok ? "" : binding->describe(status);
    cache.put(std::move(binding));
    if (status != Status::ok) throw Error(fault);
    return outputs;
  }

  std::optional<sharding::Team> team;
  BackEnd back_end;
  std::shared_ptr<RunSequence> runs;
  BindingCache cache;
};

struct Function::State {
  std::unique_ptr<ProgramBinding> binding;
  Feeds feeds;
  std::vector<Tensor> outputs;
  std::shared_ptr<RunSequence> runs;
  std::vector<DeviceTensor> device_outputs{};
  Status last = Status::ok;
};

Executor::Executor(const Place& place, std::optional<std::uint64_t> seed)
    : state_(std::make_shared<State>(place, seed ? *seed : fresh_seed())) {}

Executor::Executor(const Sharding& sharding, const CPUPlace& place, std::optional<std::uint64_t> seed)
    : state_(std::make_shared<State>(sharding, place, seed ? *seed : fresh_seed())) {}

std::vector<Tensor> Executor::run(const Program& program, const Feeds& feeds, const Exprs& fetches,
                                  std::optional<Generator> generator) {
  return state_->run<Tensor>(program, feeds, fetches, generator);
}

std::vector<Tensor> Executor::run(const Program& program, const Feeds& feeds,
                                  std::initializer_list<std::string_view> fetches,
                                  std::optional<Generator> generator) {
  Exprs values;
  for (const std::string_view name : fetches) values.push_back(program[name]);
  return run(program, feeds, values, generator);
}

Function Executor::compile(const Program& program, const Feeds& feeds, const Exprs& fetches,
                           std::vector<Tensor> outputs) {
  std::unique_ptr<ProgramBinding> binding = state_->bind(program, feeds, fetches, outputs);
  return Function(std::make_unique<Function::State>(
      Function::State{std::move(binding), feeds, std::move(outputs), state_->runs}));
}

std::vector<DeviceTensor> Executor::run_on_device(const Program& program, const Feeds& feeds,
                                                  const Exprs& fetches, std::optional<Generator> generator) {
  return state_->run<DeviceTensor>(program, feeds, fetches, generator);
}

Function Executor::compile_on_device(const Program& program, const Feeds& feeds, const Exprs& fetches,
                                     std::vector<DeviceTensor> outputs) {
  std::unique_ptr<ProgramBinding> binding = state_->bind(program, feeds, fetches, outputs);
  return Function(std::make_unique<Function::State>(
      Function::State{std::move(binding), feeds, {}, state_->runs, std::move(outputs)}));
}

Profile Executor::profile(const Program& program, const Feeds& feeds, const Exprs& fetches, double seconds) {
  std::vector<Tensor> outputs;
  return state_->bind(program, feeds, fetches, outputs)->machine().profile({generator()}, seconds);
}

Generator Executor::generator() const { return state_->runs->peek(); }

void Executor::set_generator(Generator generator) { state_->runs->set(generator); }

Function::Function(std::unique_ptr<State> state) : state_(std::move(state)) {}
Function::Function(Function&&) noexcept = default;
Function& Function::operator=(Function&&) noexcept = default;
Function::~Function() = default;

void Function::operator()() {
  if (try_run() != Status::ok) throw Error(error());
}

Status Function::try_run() noexcept { return try_run(state_->runs->take(state_->binding->program())); }

Status Function::try_run(Generator generator) noexcept {
  return state_->last = state_->binding->run(generator);
}

std::string Function::error() const {
  return state_->last == Status::ok ? "" : state_->binding->describe(state_->last);
}

Tensor Function::input(std::size_t index) const {
  if (index >= state_->feeds.size()) fail("there is no input {} among {}", index, state_->feeds.size());
  if (state_->feeds[index].on_device) fail("input {} is on a GPU; write to its DeviceTensor", index);
  return state_->binding->tensor_of(state_->feeds, index);
}

const Tensor& Function::output(std::size_t index) const {
  if (index < state_->device_outputs.size()) fail("output {} is on a GPU; use device_output", index);
  if (index >= state_->outputs.size()) fail("there is no output {} among {}", index, state_->outputs.size());
  return state_->outputs[index];
}

const DeviceTensor& Function::device_output(std::size_t index) const {
  const std::vector<DeviceTensor>& outputs = state_->device_outputs;
  if (index >= outputs.size()) fail("there is no output {} among {} on a GPU", index, outputs.size());
  return outputs[index];
}

}  // namespace variate
