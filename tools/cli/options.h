#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "variate/executor/executor.h"

namespace variate::cli {

/// What the command line says.
struct Options {
  std::string program;
  /// Each is NAME=VALUE.
  std::vector<std::string> feeds;
  std::vector<std::string> feed_files;
  std::vector<std::string> fetches;
  std::optional<std::uint64_t> seed;
  std::string device = "cpu";
  CPUPlace place;
  std::vector<std::string> shard;
  /// Set if there is something to shard.
  std::shared_ptr<Communicator> ranks;

  std::string load;

  std::int64_t steps = 1;
  std::string save, save_model;
  std::string out, out_dir;
  /// For `list` and `help`.
  std::string topic;
  double seconds = 1;
  bool json = false, csv = false, summary = false, dot = false;
  double level = 0.95;
};

}  // namespace variate::cli
