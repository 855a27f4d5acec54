#pragma once

#include <cstddef>

namespace variate::cpu {

/// Calls `work(context, index)` for each index below `count`, on as many of TBB's threads as are free.
void on_threads(std::size_t count, void (*work)(const void* context, std::size_t index), const void* context);

template <class Work>
void on_threads(std::size_t count, const Work& work) {
  on_threads(
      count, [](const void* context, std::size_t index) { (*static_cast<const Work*>(context))(index); },
      &work);
}

}  // namespace variate::cpu
