// libFuzzer's entry points, for the target that VARIATE_FUZZ names. tests/fuzz/run calls the program.
#include <fmt/format.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

#include "tests/fuzz/mutations.h"
#include "tests/fuzz/targets.h"
#include "variate/core/error.h"
#include "variate/io/files.h"
#include "variate/io/program_schema.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace {

variate::test::FuzzTarget target;

/// The quoted names of the seeds and of the schema.
std::vector<std::string> names;

std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace

/// Adds the target's seeds to the folder "corpus", and collects the names in its files.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* wanted = std::getenv("VARIATE_FUZZ");
  for (const auto& each : variate::test::fuzz_targets(SOURCE_DIR)) {
    if (wanted != nullptr && each.name == wanted) target = each;
  }
  if (target.read == nullptr) {
    fmt::print(stderr, "VARIATE_FUZZ must name a target of tests/fuzz/targets.cpp\n");
    std::exit(2);
  }
  std::filesystem::create_directory("corpus");
  for (std::size_t i = 0; i < target.seeds.size(); ++i)
    std::ofstream(fmt::format("corpus/seed-{}", i), std::ios::binary) << target.seeds[i];

  std::set<std::string> found;
  const auto collect = [&](std::string_view text) {
    for (const std::string_view word : variate::test::words_of(text)) {
      if (word.starts_with('"')) found.emplace(word);
    }
  };
  collect(variate::program_schema());
  for (const auto& entry : std::filesystem::directory_iterator("corpus")) {
    if (entry.path().filename().string().starts_with("seed")) collect(variate::io::FileBytes(entry).view());
  }
  names.assign(found.begin(), found.end());
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room,
                                               unsigned seed) {
  variate::test::Random random(seed);
  const unsigned choice = random() % 4;
  if (choice == 0) return LLVMFuzzerMutate(data, size, room);
  const std::string changed = choice > 1 && target.name == "run"
                                  ? variate::test::careless_program(random)
                                  : variate::test::with_a_word_changed(as_text(data, size), names, random);
  return changed.copy(reinterpret_cast<char*>(data), room);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    target.read(as_text(data, size));
  } catch (const variate::Error&) {
    // A refusal is a right answer.
  }
  return 0;
}
