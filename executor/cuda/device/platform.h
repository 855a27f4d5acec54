#pragma once
// The files in this folder are compiled by NVRTC, with the ops' headers. This one comes first, and gives
// NVRTC the few GCC built-ins that those use.

#ifdef __CUDACC_RTC__
#define __builtin_sqrt ::sqrt
#define __builtin_sqrtf ::sqrtf
#define __builtin_floor ::floor
#define __builtin_floorf ::floorf
#define __builtin_ceil ::ceil
#define __builtin_ceilf ::ceilf
#define __builtin_exp ::exp
#define __builtin_expf ::expf
#define __builtin_expm1 ::expm1
#define __builtin_expm1f ::expm1f
#define __builtin_log ::log
#define __builtin_logf ::logf
#define __builtin_log1p ::log1p
#define __builtin_log1pf ::log1pf
#define __builtin_sin ::sin
#define __builtin_sinf ::sinf
#define __builtin_cos ::cos
#define __builtin_cosf ::cosf
#define __builtin_tan ::tan
#define __builtin_tanf ::tanf
#define __builtin_atan ::atan
#define __builtin_atanf ::atanf
#define __builtin_tanh ::tanh
#define __builtin_tanhf ::tanhf
#define __builtin_atanh ::atanh
#define __builtin_atanhf ::atanhf
#define __builtin_pow ::pow
#define __builtin_powf ::powf
#define __builtin_atan2 ::atan2
#define __builtin_atan2f ::atan2f
#define __builtin_copysign ::copysign
#define __builtin_copysignf ::copysignf
#define __builtin_fma ::fma
#define __builtin_fmaf ::fmaf
#define __builtin_fabs ::fabs
#define __builtin_fabsf ::fabsf
#define __builtin_scalbn ::scalbn
#define __builtin_isnan ::isnan
#define __builtin_isfinite ::isfinite
#define __builtin_huge_val() __builtin_bit_cast(double, 0x7ff0000000000000ULL)
#define __builtin_nan(payload) __builtin_bit_cast(double, 0x7ff8000000000000ULL)

namespace variate::device {
template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;
}  // namespace variate::device
#define __is_same(...) ::variate::device::is_same<__VA_ARGS__>
#endif
