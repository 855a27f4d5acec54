// The fuzzer's seeds, and what it has found.
#include "tests/fuzz/targets.h"
#include "tests/io/scratch.h"
#include "tests/support/checks.h"

namespace variate::test {
namespace {

TEST_CASE("each of the fuzzer's targets accepts its seeds, and refuses what is not text or numbers") {
  for (const FuzzTarget& target : fuzz_targets(project_file("."))) {
    CAPTURE(target.name);
    for (const std::string& seed : target.seeds) CHECK_NOTHROW(target.read(seed));
    CHECK_THROWS_AS(target.read("\xFF\xFE?"), Error);
  }
}

}  // namespace
}  // namespace variate::test
