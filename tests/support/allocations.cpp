#include "tests/support/allocations.h"

#include <atomic>
#include <cstdlib>
#include <new>

#include "variate/core/sanitizer.h"

namespace {

std::atomic<std::int64_t> allocations{0};

}  // namespace

#ifdef VARIATE_SANITIZER
// The sanitizer keeps its own operator new, with which it matches each delete, and reports to this.
extern "C" void __sanitizer_malloc_hook(const volatile void* /*memory*/, std::size_t /*bytes*/) {
  ++allocations;
}
#else
void* operator new(std::size_t bytes) {
  ++allocations;
  if (void* memory = std::malloc(bytes)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
#endif

std::int64_t variate::test::allocation_count() { return allocations; }
