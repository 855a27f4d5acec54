#include "progress.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

namespace variate::cli {
namespace {

constexpr auto wipe_line = "\r\x1b[K";

/// A line that wrapped could not be wiped.
std::size_t line_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col - 1 : 79;
}

}  // namespace

Progress::Progress(std::int64_t total) : total_(total), on_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (drawn_) std::fputs(wipe_line, stderr);
}

void Progress::advance_to(std::int64_t done, const std::function<std::string()>& remark) {
  constexpr int cells = 20;
  if (!on_terminal_ || Clock::now() - last_drawn_ < std::chrono::milliseconds(100)) return;
  last_drawn_ = Clock::now();
  drawn_ = true;
  const double share = static_cast<double>(done) / static_cast<double>(total_);
  const double seconds_left = std::chrono::duration<double>(last_drawn_ - start_).count() * (1 / share - 1);
  const std::string line =
      fmt::format("[{:<{}}] {}/{}, {:.0f} s left{}", std::string(static_cast<int>(share * cells), '#'), cells,
                  done, total_, seconds_left, remark());
  std::fputs((wipe_line + line.substr(0, line_width())).c_str(), stderr);
}

}  // namespace variate::cli
