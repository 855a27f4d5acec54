#pragma once

#include "feed_sources.h"
#include "options.h"

namespace variate::cli {

/// Runs `work`. If it fails on any rank, it does on all.
void on_all_ranks(const Options& options, const std::function<void()>& work);

/// A program with its feeds, ready to run: the Scope holds its parameters.
struct Job {
  explicit Job(const Options& options, Readings readings = Readings::many);

  Executor executor;
  Program program;
  /// The program's outputs.
  Exprs fetches;
  FeedSources sources;
  Feeds feeds;
};

}  // namespace variate::cli
