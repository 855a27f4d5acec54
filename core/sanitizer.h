#pragma once
// VARIATE_SANITIZER is defined under a sanitizer that follows allocations: the address or the thread
// sanitizer. GCC and Clang each announce them in their own way.

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define VARIATE_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define VARIATE_SANITIZER
#endif
#endif

namespace variate {

#ifdef VARIATE_SANITIZER
inline constexpr bool is_sanitized = true;
#else
inline constexpr bool is_sanitized = false;
#endif

}  // namespace variate
