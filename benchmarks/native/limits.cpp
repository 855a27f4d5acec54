// What this machine can do on all its cores, in a second: multiply-adds, or bytes read and written.
// Usage: variate_limits SECONDS [READ_BYTES [WRITTEN_BYTES]]
#include <sched.h>
#include <sys/mman.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <memory>
#include <string>
#include <xsimd/xsimd.hpp>

#include "timing.h"

namespace benchmarks {
namespace {

using Floats = xsimd::batch<float>;

cpu_set_t allowed_cores() {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof(cores), &cores);
  return cores;
}

/// Adds up `rate(core count)` from a thread on each core. They are pinned, or two might share one.
template <class Rate>
double total_of_cores(const Rate& rate) {
  const cpu_set_t allowed = allowed_cores();
  std::vector<std::future<double>> rates;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (!CPU_ISSET(core, &allowed)) continue;
    rates.push_back(std::async(std::launch::async, [&, core] {
      cpu_set_t own{};
      CPU_SET(core, &own);
      sched_setaffinity(0, sizeof(own), &own);
      return rate(CPU_COUNT(&allowed));
    }));
  }
  double total = 0;
  for (std::future<double>& each : rates) total += each.get();
  return total;
}

/// On huge pages, as large tensors are.
std::unique_ptr<Floats[], void (*)(void*)> make_buffer(std::size_t packs) {
  constexpr std::size_t huge_page = 2 << 20;
  const std::size_t bytes = (packs * sizeof(Floats) / huge_page + 1) * huge_page;
  auto* buffer = static_cast<Floats*>(std::aligned_alloc(huge_page, bytes));
  madvise(buffer, bytes, MADV_HUGEPAGE);
  std::fill_n(buffer, packs, Floats(1.0F));
  return {buffer, std::free};
}

/// Reads one buffer and writes another, a little of each in turn.
double bytes_a_second(double seconds, std::size_t read_bytes, std::size_t written_bytes) {
  return total_of_cores([&](int cores) {
    const std::size_t reads = read_bytes / cores / sizeof(Floats),
                      writes = written_bytes / cores / sizeof(Floats);
    const auto buffer = make_buffer(reads + writes);
    const Floats* in = buffer.get();
    Floats* out = buffer.get() + reads;
    const double writes_for_read = static_cast<double>(writes) / static_cast<double>(reads);
    const auto stream = [&] {
      constexpr std::size_t group = 16;
      Floats total = 0;
      std::size_t written = 0;
      for (std::size_t read = 0; read + group <= reads; read += group) {
        Floats bits = in[read];
#pragma GCC unroll 16
        for (std::size_t i = 1; i < group; ++i) bits |= in[read + i];
        total |= bits;
        const auto due = static_cast<std::size_t>(static_cast<double>(read + group) * writes_for_read);
        for (; written < due; ++written) out[written] = bits;
      }
      const Floats result = total;
      keep(&result);
    };
    return static_cast<double>(read_bytes + written_bytes) / cores / median_seconds(seconds, stream);
  });
}

double multiply_adds_a_second(double seconds) {
  return total_of_cores([&](int /*cores*/) {
    constexpr std::size_t steps = 1'200'000;
    const auto multiply = [] {
      // Enough independent sums to hide the latency of each.
      std::array<Floats, 12> sums;
      for (std::size_t j = 0; j < sums.size(); ++j) sums[j] = static_cast<float>(j);
      for (std::size_t i = 0; i < steps; i += sums.size()) {
#pragma GCC unroll 12
        for (Floats& sum : sums) sum = xsimd::fma(sum, Floats(0.3F), Floats(0.5F));
      }
      const auto results = sums;
      keep(&results);
    };
    return static_cast<double>(steps * Floats::size) / median_seconds(seconds, multiply);
  });
}

}  // namespace
}  // namespace benchmarks

int main(int argc, char** argv) {
  if (argc < 2) {
    std::fputs("usage: variate_limits SECONDS [READ_BYTES [WRITTEN_BYTES]]\n", stderr);
    return 2;
  }
  const double seconds = std::stod(argv[1]);
  const auto bytes = [&](int at) { return argc > at ? std::stoull(argv[at]) : 0; };
  std::printf("%g\n", argc > 2 ? benchmarks::bytes_a_second(seconds, bytes(2), bytes(3))
                               : benchmarks::multiply_adds_a_second(seconds));
}
