#include "variate/core/memory_limit.h"

#include <sys/sysinfo.h>

#include <fstream>

#include "variate/core/fail.h"

namespace variate {

double memory_limit() {
  static const double limit = [] {
    struct sysinfo machine {};
    sysinfo(&machine);
    const double swap = static_cast<double>(machine.totalswap) * machine.mem_unit;
    double memory = static_cast<double>(machine.totalram) * machine.mem_unit;
    for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
      if (double allowed = 0; std::ifstream(path) >> allowed) memory = std::min(memory, allowed);
    }
    return memory + swap;
  }();
  return limit;
}

void expect_memory(double bytes, std::string_view what) {
  if (bytes <= memory_limit()) return;
  fail("{} would take {:.1f} GB of memory, but there is only {:.1f} GB", what, bytes / 1e9,
       memory_limit() / 1e9);
}

}  // namespace variate
