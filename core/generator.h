#pragma once

#include <cstdint>
#include <optional>

#include "variate/core/attrs.h"

namespace variate {

/// A position in a sequence of runs. The same Generator always gives the same noise.
struct Generator {
  std::uint64_t seed = 0;
  std::uint64_t run = 0;
};

/// Seeds dynamic-mode draws, and the Executors made from here on. Otherwise the system's entropy does.
void seed(std::uint64_t value);

/// The next of the sequence of seeds that `seed` fixes.
std::uint64_t fresh_seed();

/// Hands out the attrs that key the noise of successive draws: "ordinal", and perhaps "seed" and "run".
class DrawKeys {
 public:
  /// In a Program, each run of the Executor draws afresh. In dynamic mode, the noise is fixed now.
  DrawKeys() = default;
  /// The same, but the noise depends on this seed alone, not on the Executor's or on other draws.
  DrawKeys(std::uint64_t seed) : seed_(seed) {}
  /// The same noise on every run.
  DrawKeys(Generator generator) : seed_(generator.seed), run_(generator.run) {}
  /// From the attrs "seed" and "run", where they are given.
  explicit DrawKeys(const Attrs& attrs);

  Attrs next();

 private:
  std::optional<std::uint64_t> seed_, run_;
  std::int64_t count_ = 0;
};

}  // namespace variate
