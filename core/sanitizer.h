#pragma once
// VARIATE_ASAN is defined under the address sanitizer, which GCC and Clang each announce in their own way.

#if defined(__SANITIZE_ADDRESS__)
#define VARIATE_ASAN
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define VARIATE_ASAN
#endif
#endif
