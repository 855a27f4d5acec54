// What this machine can do on all its cores, in a second: bytes read from a buffer, or multiply-adds.
// Usage: variate_limits SECONDS [BYTES]
#include <sched.h>

#include <array>
#include <cstdio>
#include <future>
#include <string>
#include <xsimd/xsimd.hpp>

#include "timing.h"

namespace benchmarks {
namespace {

using Floats = xsimd::batch<float>;

/// Runs `step(sum, i)` for i below `steps`, on enough independent sums to hide the latency of each.
template <class Step>
void accumulate(std::size_t steps, const Step& step) {
  constexpr std::size_t chains = 12;
  std::array<Floats, chains> sums;
  for (std::size_t j = 0; j < chains; ++j) sums[j] = static_cast<float>(j);
  for (std::size_t i = 0; i + chains <= steps; i += chains) {
#pragma GCC unroll 12
    for (std::size_t j = 0; j < chains; ++j) sums[j] = step(sums[j], i + j);
  }
  const auto results = sums;
  keep(&results);
}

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

double bytes_a_second(double seconds, std::size_t bytes) {
  return total_of_cores([&](int cores) {
    const std::vector<Floats> buffer(bytes / cores / sizeof(Floats), Floats(1.0F));
    const auto add = [first = buffer.data()](Floats sum, std::size_t i) { return sum + first[i]; };
    return static_cast<double>(bytes) / cores /
           median_seconds(seconds, [&] { accumulate(buffer.size(), add); });
  });
}

double multiply_adds_a_second(double seconds) {
  return total_of_cores([&](int /*cores*/) {
    constexpr std::size_t steps = 1'200'000;
    const auto multiply = [](Floats sum, std::size_t /*i*/) {
      return xsimd::fma(sum, Floats(0.3F), Floats(0.5F));
    };
    return static_cast<double>(steps * Floats::size) /
           median_seconds(seconds, [&] { accumulate(steps, multiply); });
  });
}

}  // namespace
}  // namespace benchmarks

int main(int argc, char** argv) {
  if (argc < 2) {
    std::fputs("usage: variate_limits SECONDS [BYTES]\n", stderr);
    return 2;
  }
  const double seconds = std::stod(argv[1]);
  std::printf("%g\n", argc > 2 ? benchmarks::bytes_a_second(seconds, std::stoull(argv[2]))
                               : benchmarks::multiply_adds_a_second(seconds));
}
