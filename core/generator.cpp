#include "variate/core/generator.h"

#include <mutex>
#include <random>

#include "variate/core/program.h"

namespace variate {
namespace {

std::uint64_t entropy() {
  std::random_device device;
  return std::uint64_t{device()} << 32 | device();
}

struct ProcessGenerator {
  std::mutex mutex;
  std::optional<std::mt19937_64> seeded;
};

ProcessGenerator& process_generator() {
  static ProcessGenerator generator;
  return generator;
}

}  // namespace

void seed(std::uint64_t value) {
  const std::lock_guard lock(process_generator().mutex);
  process_generator().seeded.emplace(value);
}

std::uint64_t fresh_seed() {
  const std::lock_guard lock(process_generator().mutex);
  std::optional<std::mt19937_64>& seeded = process_generator().seeded;
  // Unseeded, nothing is kept, so that processes forked from this one do not repeat each other.
  return seeded ? (*seeded)() : entropy();
}

DrawKeys::DrawKeys(const Attrs& attrs) {
  if (attrs.has("seed")) seed_ = attrs.integer("seed");
  if (attrs.has("run")) run_ = attrs.integer("run");
}

Attrs DrawKeys::next() {
  Program* program = Program::current();
  if (program != nullptr && !seed_) return {{"ordinal", program->next_draw()}};
  // Negative ordinals keep these draws apart from a Program's own, should the two seeds be equal.
  Attrs attrs{{"ordinal", --count_}, {"seed", static_cast<std::int64_t>(seed_ ? *seed_ : fresh_seed())}};
  if (run_ || program == nullptr) attrs.set("run", static_cast<std::int64_t>(run_.value_or(0)));
  return attrs;
}

}  // namespace variate
