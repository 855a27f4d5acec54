#include "variate/executor/cpu/threads.h"

#include <sched.h>
#include <tbb/parallel_for.h>

#include <chrono>
#include <thread>

namespace variate::cpu {
namespace {

/// Linux may wake a worker on the core of the thread that it is to help. The worker then yields at once
/// whenever it has no task, so it seems to need no core, and may be left there for good. This moves it, and
/// gives it back all the cores that it had.
void leave_core(int core) {
  // With more threads than cores some must share, and should not keep moving.
  constexpr std::chrono::milliseconds patience(2);
  thread_local std::chrono::steady_clock::time_point last_move;
  const auto now = std::chrono::steady_clock::now();
  cpu_set_t allowed;
  if (now - last_move < patience || sched_getaffinity(0, sizeof(allowed), &allowed) != 0) return;
  last_move = now;
  cpu_set_t others = allowed;
  CPU_CLR(core, &others);
  if (sched_setaffinity(0, sizeof(others), &others) == 0) sched_setaffinity(0, sizeof(allowed), &allowed);
}

}  // namespace

void on_threads(std::size_t count, void (*work)(const void*, std::size_t), const void* context) {
  const std::thread::id caller = std::this_thread::get_id();
  const int callers_core = sched_getcpu();
  const auto run = [&](std::size_t index) {
    if (callers_core >= 0 && std::this_thread::get_id() != caller && sched_getcpu() == callers_core)
      leave_core(callers_core);
    work(context, index);
  };
  tbb::parallel_for(std::size_t{0}, count, run, tbb::simple_partitioner());
}

}  // namespace variate::cpu
