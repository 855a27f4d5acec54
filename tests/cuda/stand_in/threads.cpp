// A warp runs as far ahead of the others as barriers allow, and blocks alternate in which end goes first. So
// a missing barrier gives a wrong result, and one that only some threads reach is reported.

#include <algorithm>
#include <array>
#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>
#include <vector>

#include "tests/cuda/stand_in/stand_in.h"
// Last, since the standard library uses names that these define.
#include "tests/cuda/stand_in/intrinsics.h"
// For the linter, which sees device code only here.
#define VARIATE_INDEX unsigned
#include "variate/executor/cuda/device/prelude.h"

Coordinates threadIdx, blockIdx, gridDim;

namespace stand_in {
namespace {

namespace context = boost::context;
using variate::device::warp_threads;

enum class State { ready, at_shuffle, at_barrier, done };

struct Thread {
  context::fiber fiber, scheduler;
  State state = State::ready;
  long offered = 0, shown = 0;
};
std::vector<Thread> block;

void pause(State state) {
  Thread& thread = block[threadIdx.x];
  thread.state = state;
  thread.scheduler = std::move(thread.scheduler).resume();
}

bool all_are(State state, unsigned first, unsigned count) {
  const auto is_so = [&](const Thread& thread) { return thread.state == state; };
  const auto so = std::count_if(block.begin() + first, block.begin() + first + count, is_so);
  expect(so == 0 || so == count, "every thread must reach a barrier, and every lane a shuffle");
  return so > 0;
}

void run_warp(unsigned first, bool backwards) {
  do {
    for (unsigned lane = 0; lane < warp_threads; ++lane)
      block[first + lane].shown = block[first + lane].offered;
    for (unsigned lane = 0; lane < warp_threads; ++lane) {
      threadIdx.x = first + (backwards ? warp_threads - 1 - lane : lane);
      context::fiber& fiber = block[threadIdx.x].fiber;
      fiber = std::move(fiber).resume();
    }
  } while (all_are(State::at_shuffle, first, warp_threads));
}

void run_block(unsigned threads, const std::function<void()>& kernel, bool backwards) {
  static context::pooled_fixedsize_stack stacks(256 << 10);
  block.resize(threads);
  for (Thread& thread : block) {
    thread.fiber = context::fiber(std::allocator_arg, stacks, [&](context::fiber&& scheduler) {
      thread.scheduler = std::move(scheduler);
      kernel();
      thread.state = State::done;
      return std::move(thread.scheduler);
    });
  }
  do {
    for (unsigned first = 0; first < threads; first += warp_threads)
      run_warp(backwards ? threads - warp_threads - first : first, backwards);
  } while (all_are(State::at_barrier, 0, threads));
}

}  // namespace

void run_grid(unsigned blocks, unsigned parts, unsigned threads, const std::function<void()>& kernel) {
  static bool backwards = false;
  gridDim = {blocks, parts};
  backwards = !backwards;
  for (unsigned part = 0; part < parts; ++part) {
    for (unsigned turn = 0; turn < blocks; ++turn) {
      blockIdx = {backwards ? blocks - 1 - turn : turn, part};
      run_block(threads, kernel, backwards != (turn % 2 == 1));
    }
  }
}

}  // namespace stand_in

void __syncthreads() {
  stand_in::pause(stand_in::State::at_barrier);
}  // NOLINT(bugprone-reserved-identifier)

long shuffle_bits(long bits, int gap) {
  stand_in::block[threadIdx.x].offered = bits;
  stand_in::pause(stand_in::State::at_shuffle);
  return stand_in::block[threadIdx.x ^ gap].shown;
}
