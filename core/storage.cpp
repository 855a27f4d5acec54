#include "variate/core/storage.h"

#include <sys/mman.h>
#include <tbb/scalable_allocator.h>

#include <atomic>

#include "variate/core/fail.h"
#include "variate/core/memory_limit.h"

namespace variate {

std::shared_ptr<std::byte[]> allocate(std::int64_t bytes) {
  constexpr std::int64_t small = 1024, huge_page = 2 << 20;
  if (bytes <= small) {
    // One allocation for the count and the data; the element type aligns it for every dtype.
    const auto words = std::make_shared_for_overwrite<std::int64_t[]>(bytes / 8 + 1);
    return {words, reinterpret_cast<std::byte*>(words.get())};
  }
  // Blocks that fit one by one may not fit together.
  static std::atomic<std::int64_t> held = 0;
  const std::int64_t counted = bytes < huge_page ? 0 : bytes;
  if (counted > 0) expect_memory(static_cast<double>(bytes + held), "the tensors");
  // TBB keeps freed blocks, where malloc returns them to the kernel and a loop of runs pays page faults.
  void* memory = scalable_aligned_malloc(bytes, bytes < huge_page ? cache_line : huge_page);
  if (memory == nullptr) fail("cannot allocate {} bytes of memory", bytes);
  // Streaming through small pages spends much of its time on address translation.
  if (bytes >= huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
  if (counted > 0) held += counted;
  return {static_cast<std::byte*>(memory), [counted](std::byte* block) {
            if (counted > 0) held -= counted;
            scalable_aligned_free(block);
          }};
}

}  // namespace variate
