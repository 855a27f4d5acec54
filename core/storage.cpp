#include "variate/core/storage.h"

#include <sys/mman.h>
#include <tbb/scalable_allocator.h>

#include <atomic>
#include <bit>
#include <cstdlib>

#include "variate/core/fail.h"
#include "variate/core/memory_limit.h"
#include "variate/core/sanitizer.h"

namespace variate {
namespace {

#ifdef VARIATE_SANITIZER
// A sanitizer knows neither where TBB's blocks end nor when they are freed.
void* take_block(std::size_t bytes, std::size_t alignment) {
  void* block = nullptr;
  return posix_memalign(&block, alignment, bytes) == 0 ? block : nullptr;
}
constexpr auto free_block = std::free;
#else
// TBB keeps freed blocks, where malloc returns them to the kernel and a loop of runs pays page faults.
constexpr auto take_block = scalable_aligned_malloc;
constexpr auto free_block = scalable_aligned_free;
#endif

/// A freed block serves only its own size again. With just four sizes to each doubling, the outputs of a
/// changing batch find one that is still in cache.
std::int64_t block_size(std::int64_t bytes) {
  constexpr std::int64_t several_pages = 8 << 10, beyond_caches = 32 << 20;
  if (is_sanitized || bytes <= several_pages || bytes >= beyond_caches) return bytes;
  const auto step = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(bytes)) / 4);
  return (bytes + step - 1) / step * step;
}

}  // namespace

std::shared_ptr<std::byte[]> allocate(std::int64_t bytes) {
  constexpr std::int64_t small = 1024, huge_page = 2 << 20;
  if (bytes <= small) {
    // One allocation for the count and the data; the element type aligns it for every dtype.
    const auto words = std::make_shared_for_overwrite<std::int64_t[]>(bytes / 8 + 1);
    return {words, reinterpret_cast<std::byte*>(words.get())};
  }
  // Blocks that fit one by one may not fit together.
  static std::atomic<std::int64_t> held = 0;
  const std::int64_t counted = bytes < huge_page ? 0 : block_size(bytes);
  if (counted > 0) expect_memory(static_cast<double>(counted + held), "the tensors");
  void* memory = take_block(block_size(bytes), bytes < huge_page ? cache_line : huge_page);
  if (memory == nullptr) fail("cannot allocate {} bytes of memory", bytes);
  // Streaming through small pages spends much of its time on address translation.
  if (bytes >= huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
  if (counted > 0) held += counted;
  return {static_cast<std::byte*>(memory), [counted](std::byte* block) {
            if (counted > 0) held -= counted;
            free_block(block);
          }};
}

}  // namespace variate
