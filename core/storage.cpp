#include "variate/core/storage.h"

#include <sys/mman.h>
#include <tbb/scalable_allocator.h>

#include "variate/core/fail.h"

namespace variate {

std::shared_ptr<std::byte[]> allocate(std::int64_t bytes) {
  constexpr std::int64_t small = 1024, huge_page = 2 << 20;
  if (bytes <= small) {
    // One allocation for the count and the data; the element type aligns it for every dtype.
    const auto words = std::make_shared_for_overwrite<std::int64_t[]>(bytes / 8 + 1);
    return {words, reinterpret_cast<std::byte*>(words.get())};
  }
  // TBB keeps freed blocks, where malloc returns them to the kernel and a loop of runs pays page faults.
  void* memory = scalable_aligned_malloc(bytes, bytes < huge_page ? cache_line : huge_page);
  if (memory == nullptr) fail("cannot allocate {} bytes of memory", bytes);
  // Streaming through small pages spends much of its time on address translation.
  if (bytes >= huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(memory), scalable_aligned_free};
}

}  // namespace variate
