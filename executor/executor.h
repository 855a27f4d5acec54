#pragma once

#include <memory>
#include <optional>

#include "variate/core/generator.h"
#include "variate/core/program.h"
#include "variate/executor/communicator.h"
#include "variate/executor/feed.h"
#include "variate/executor/function.h"
#include "variate/executor/place.h"
#include "variate/executor/profile.h"

namespace variate {

/// Plans and runs Programs, and keeps the plans. Any number of threads may use one Executor at once.
class Executor {
 public:
  /// One seed gives one sequence of runs. With none, `variate::seed` or else the system's entropy gives it.
  explicit Executor(const Place& place = {}, std::optional<std::uint64_t> seed = {});
  /// One rank of several, which must all make the same calls in the same order, from one thread. Each gets
  /// the whole results, or else the same Error. The seed is that of rank 0.
  explicit Executor(const Sharding& sharding, const CPUPlace& place = {},
                    std::optional<std::uint64_t> seed = {});

  /// Computes `fetches` and makes the program's updates, in the current Scope. Only the inputs that those
  /// depend on need a feed. A fetched parameter has its updated value, and a run that fails changes none.
  /// Each run draws afresh, unless a `generator` says which run's noise to repeat.
  std::vector<Tensor> run(const Program& program, const Feeds& feeds = {}, const Exprs& fetches = {},
                          std::optional<Generator> generator = {});
  /// The same for outputs, inputs and parameters by name.
  std::vector<Tensor> run(const Program& program, const Feeds& feeds,
                          std::initializer_list<std::string_view> fetches,
                          std::optional<Generator> generator = {});

  /// Binds the program to the memory of `feeds` and of `outputs`, one tensor for each fetch. Pass views to
  /// use your own buffers. With no `outputs`, the Function makes them. It keeps to the current Scope.
  Function compile(const Program& program, const Feeds& feeds, const Exprs& fetches,
                   std::vector<Tensor> outputs = {});

  /// `run` and `compile` for an Executor on a GPU, where the results then stay.
  std::vector<DeviceTensor> run_on_device(const Program& program, const Feeds& feeds, const Exprs& fetches,
                                          std::optional<Generator> generator = {});
  Function compile_on_device(const Program& program, const Feeds& feeds, const Exprs& fetches,
                             std::vector<DeviceTensor> outputs = {});

  /// Runs the program for about this long, timing each step. It changes no parameter.
  Profile profile(const Program& program, const Feeds& feeds, const Exprs& fetches, double seconds = 0.1);

  /// The seed, and the number of the next run.
  Generator generator() const;
  /// Continues from there. No run may be under way.
  void set_generator(Generator generator);

  struct State;

 private:
  std::shared_ptr<State> state_;
};

}  // namespace variate
