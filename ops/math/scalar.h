#pragma once
// The math vocabulary for scalars. A SIMD pack offers the same names, found by argument-dependent lookup, so
// `template <class T> T f(T x)` serves both. Write constants as T(0.5), and combine masks with && || and !.
//
// Generic code is lane-independent: a lane's bits never depend on its neighbours. Its loops are bounded for
// any input, NaN included.

/// Always inlined, so that no copy built for one instruction set can be linked into code for another.
#define VARIATE_INLINE inline __attribute__((always_inline))

namespace variate::math {

template <class T>
struct LaneOf {
  using Type = T;
};
template <class T>
requires requires { typename T::Lane; }
struct LaneOf<T> {
  using Type = typename T::Lane;
};

/// The type of one lane of T, which is T itself for a scalar.
template <class T>
using Scalar = typename LaneOf<T>::Type;

/// What comparing two T gives: bool for a scalar.
template <class T>
using Mask = decltype(T() < T());

template <class T>
concept IsScalar = !__is_class(T);

/// Whether T's lanes are float32.
template <class T>
inline constexpr bool is_single = sizeof(Scalar<T>) == 4;

/// The first value for float32 lanes, the second for float64.
template <class T>
VARIATE_INLINE constexpr Scalar<T> by_precision(double single, double wide) {
  return static_cast<Scalar<T>>(is_single<T> ? single : wide);
}

inline constexpr double infinity = __builtin_huge_val();
inline constexpr double not_a_number = __builtin_nan("");
inline constexpr double pi = 3.14159265358979323846;
inline constexpr double ln2 = 0.693147180559945309417;
inline constexpr double sqrt2 = 1.41421356237309504880;
inline constexpr double sqrt_half = 0.707106781186547524401;
inline constexpr double sqrt_pi = 1.77245385090551602730;
inline constexpr double sqrt_two_pi = 2.50662827463100050242;
inline constexpr double log_sqrt_two_pi = 0.918938533204672741780;
inline constexpr double euler_gamma = 0.577215664901532860607;

/// The gap between 1 and the next number.
template <class T>
inline constexpr Scalar<T> epsilon = by_precision<T>(0x1p-23, 0x1p-52);
template <class T>
inline constexpr Scalar<T> smallest_normal = by_precision<T>(0x1p-126, 0x1p-1022);
template <class T>
inline constexpr Scalar<T> largest = by_precision<T>(0x1.fffffep127, 0x1.fffffffffffffp1023);

#define VARIATE_UNARY(name)                                             \
  VARIATE_INLINE float name(float x) { return __builtin_##name##f(x); } \
  VARIATE_INLINE double name(double x) { return __builtin_##name(x); }
#define VARIATE_BINARY(name)                                                        \
  VARIATE_INLINE float name(float x, float y) { return __builtin_##name##f(x, y); } \
  VARIATE_INLINE double name(double x, double y) { return __builtin_##name(x, y); }
VARIATE_UNARY(sqrt)
VARIATE_UNARY(floor)
VARIATE_UNARY(ceil)
VARIATE_UNARY(exp)
VARIATE_UNARY(expm1)
VARIATE_UNARY(log)
VARIATE_UNARY(log1p)
VARIATE_UNARY(sin)
VARIATE_UNARY(cos)
VARIATE_UNARY(tan)
VARIATE_UNARY(atan)
VARIATE_UNARY(tanh)
VARIATE_UNARY(atanh)
VARIATE_BINARY(pow)
VARIATE_BINARY(atan2)
VARIATE_BINARY(copysign)
#undef VARIATE_UNARY
#undef VARIATE_BINARY

/// a b + c. A pack rounds twice on SSE2, so use `product_error` where the result has to be exact.
VARIATE_INLINE float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
VARIATE_INLINE double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }

/// What rounding took from `product` = a * b: exact, short of overflow and underflow.
template <IsScalar T>
VARIATE_INLINE T product_error(T a, T b, T product) {
  return fma(a, b, -product);
}

VARIATE_INLINE float abs(float x) { return __builtin_fabsf(x); }
VARIATE_INLINE double abs(double x) { return __builtin_fabs(x); }
// The most negative integer wraps around to itself.
VARIATE_INLINE int abs(int x) { return x < 0 ? static_cast<int>(0U - x) : x; }
VARIATE_INLINE long abs(long x) { return x < 0 ? static_cast<long>(0UL - x) : x; }

VARIATE_INLINE bool isnan(float x) { return __builtin_isnan(x); }
VARIATE_INLINE bool isnan(double x) { return __builtin_isnan(x); }
VARIATE_INLINE bool isfinite(float x) { return __builtin_isfinite(x); }
VARIATE_INLINE bool isfinite(double x) { return __builtin_isfinite(x); }

/// NaN if either is NaN.
template <IsScalar T>
VARIATE_INLINE T min(T x, T y) {
  return x < y || x != x ? x : y;
}
/// NaN if either is NaN.
template <IsScalar T>
VARIATE_INLINE T max(T x, T y) {
  return x > y || x != x ? x : y;
}

template <IsScalar T>
VARIATE_INLINE T select(bool mask, T chosen, T otherwise) {
  return mask ? chosen : otherwise;
}
VARIATE_INLINE bool any(bool mask) { return mask; }
VARIATE_INLINE bool all(bool mask) { return mask; }

}  // namespace variate::math
