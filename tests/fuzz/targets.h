#pragma once
// The readers of files, as the fuzzer calls them. docs/building.md says how to run it.

#include <string>
#include <string_view>
#include <vector>

namespace variate::test {

struct FuzzTarget {
  std::string name;
  /// Whatever the bytes, it must soon return or throw an Error.
  void (*read)(std::string_view bytes);
  /// Bytes that it accepts.
  std::vector<std::string> seeds;
};

/// The seeds come from the project's own files, under `root`.
std::vector<FuzzTarget> fuzz_targets(const std::string& root);

}  // namespace variate::test
