#pragma once
// Ranks that are threads of the test, so that sharding is tested with no MPI.

#include <barrier>
#include <thread>

#include "variate/executor/communicator.h"
#include "variate/executor/scope.h"

namespace variate::test {

class ThreadRank final : public Communicator {
 public:
  struct Meeting {
    explicit Meeting(int ranks) : parts(ranks), all_here(ranks) {}
    std::vector<std::span<const std::byte>> parts;
    std::barrier<> all_here;
  };

  ThreadRank(Meeting& meeting, int rank) : meeting_(meeting), rank_(rank) {}
  int rank() const override { return rank_; }
  int size() const override { return static_cast<int>(meeting_.parts.size()); }
  void all_reduce(std::span<double> values) override { sum<double>(values); }
  void all_reduce(std::span<std::int64_t> values) override { sum<std::uint64_t>(values); }

 private:
  template <class Total, class T>
  void sum(std::span<T> values) {
    meeting_.parts[rank_] = std::as_bytes(values);
    meeting_.all_here.arrive_and_wait();
    std::vector<Total> totals(values.size());
    for (const std::span<const std::byte> part : meeting_.parts) {
      if (part.size() != values.size_bytes()) std::terminate();  // the ranks are out of step
      for (std::size_t i = 0; i < totals.size(); ++i) totals[i] += reinterpret_cast<const T*>(part.data())[i];
    }
    meeting_.all_here.arrive_and_wait();
    std::ranges::copy(totals, values.begin());
  }

  Meeting& meeting_;
  int rank_;
};

/// Calls `work` once for each rank, each on a thread and with a Scope of its own.
inline void on_ranks(int ranks, const std::function<void(const std::shared_ptr<Communicator>&)>& work) {
  ThreadRank::Meeting meeting(ranks);
  std::vector<std::jthread> threads;
  threads.reserve(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    threads.emplace_back([&, rank] {
      const ScopeGuard scope({});
      work(std::make_shared<ThreadRank>(meeting, rank));
    });
  }
}

}  // namespace variate::test
