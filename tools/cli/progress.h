#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

namespace variate::cli {

/// A bar on standard error, if that is a terminal and the work takes a while. It is wiped at the end.
class Progress {
 public:
  explicit Progress(std::int64_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// `remark` is called only when the bar is drawn.
  void advance_to(std::int64_t done, const std::function<std::string()>& remark);

 private:
  using Clock = std::chrono::steady_clock;

  std::int64_t total_;
  bool on_terminal_, drawn_ = false;
  Clock::time_point start_ = Clock::now(), last_drawn_ = start_;
};

}  // namespace variate::cli
