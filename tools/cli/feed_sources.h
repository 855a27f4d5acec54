#pragma once

#include <map>

#include "options.h"
#include "variate/core/names.h"
#include "variate/io/files.h"

namespace variate::cli {

/// How often a command reads its feeds. For one reading, copying a file would take longer than using it.
enum class Readings { one, many };

/// What `--feed` and `--feeds` name. It must outlive the feeds that it gives.
class FeedSources {
 public:
  /// Of inputs and parameters. A --feed comes before any --feeds file, but two of a kind may not give one
  /// name.
  Feeds load(const Options& options, const Program& program, Readings readings);

  /// Says where the feed was looked for, and what stands there under a name like it.
  [[noreturn]] void fail_missing(const std::string& name) const;
  /// Throws if a file that is read where it lies has been written to.
  void expect_unchanged() const;

 private:
  Feed from_text(const Program::Input& input, const std::string& value, const Share& share,
                 Readings readings);

  /// By path, the keys or headings that name no input or parameter.
  std::map<std::string, Names> spare_names_;
  std::vector<std::pair<std::string, io::FileBytes>> in_place_;
};

}  // namespace variate::cli
