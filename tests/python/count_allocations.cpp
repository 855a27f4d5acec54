// Preloaded into a program, this counts its calls of each allocator, and prints the counts at each fflush.
#include <dlfcn.h>

#include <atomic>
#include <cstdio>
#include <new>

namespace {

std::atomic<long> from_malloc, from_new, from_tbb;

template <class Result = void*, class... Args>
Result pass_on(std::atomic<long>& count, const char* symbol, Args... args) {
  ++count;
  return reinterpret_cast<Result (*)(Args...)>(dlsym(RTLD_NEXT, symbol))(args...);
}

}  // namespace

using std::size_t;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {
int fflush(std::FILE* file) {
  std::fprintf(stderr, "%ld %ld %ld\n", from_malloc.load(), from_new.load(), from_tbb.load());
  return fflush_unlocked(file);
}

// dlsym itself may call these three, so they go straight to glibc's own.
void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* old, size_t size);
void* malloc(size_t size) noexcept { return ++from_malloc, __libc_malloc(size); }
void* calloc(size_t count, size_t size) noexcept { return ++from_malloc, __libc_calloc(count, size); }
void* realloc(void* old, size_t size) noexcept { return ++from_malloc, __libc_realloc(old, size); }

void* aligned_alloc(size_t step, size_t size) noexcept {
  return pass_on(from_malloc, "aligned_alloc", step, size);
}
int posix_memalign(void** out, size_t step, size_t size) noexcept {
  return pass_on<int>(from_malloc, "posix_memalign", out, step, size);
}
void* scalable_malloc(size_t size) { return pass_on(from_tbb, "scalable_malloc", size); }
void* scalable_aligned_malloc(size_t size, size_t step) {
  return pass_on(from_tbb, "scalable_aligned_malloc", size, step);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// The forms for arrays call these two.
void* operator new(size_t size) { return pass_on(from_new, "_Znwm", size); }
void* operator new(size_t size, std::align_val_t step) {
  return pass_on(from_new, "_ZnwmSt11align_val_t", size, step);
}
