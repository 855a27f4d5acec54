#pragma once
// Draws a run of elements at once. A sampler makes its first attempt at every element of a batch, and each
// further attempt at only those that are left, packed together.

#include "variate/executor/cpu/simd/streams.h"
#include "variate/ops/draw_ops.h"

namespace variate::cpu::VARIATE_ISA {

/// A batch's noise fits in the first-level cache.
inline constexpr int batch_elements = 1024;

/// 64 flags as the bits of one number.
VARIATE_INLINE std::uint64_t as_bits(const bool* flags) {
  std::uint64_t bits = 0;
#pragma GCC unroll 8
  for (int i = 0; i < 64; i += 8) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, flags + i, 8);
    bits |= (eight * 0x0102040810204080 >> 56)
            << i;  // the product gathers the bytes' low bits in its top byte
  }
  return bits;
}

/// The elements of a batch that have no value yet, and the noise of their next attempt.
template <class T>
class Pending {
 public:
  VARIATE_INLINE Pending(math::Key key, std::uint64_t first, int count)
      : key_(key), first_(first), count_(count) {}

  VARIATE_INLINE int count() const { return count_; }
  VARIATE_INLINE unsigned attempt() const { return attempt_; }
  /// After the first attempt, where the ith of them lies in the batch.
  VARIATE_INLINE int offset(int i) const { return offsets_[i]; }

  /// Variate k of them all. It is made when a sampler first asks for it.
  template <class Kind>
  VARIATE_INLINE const T* variates(unsigned k) {
    if (__builtin_expect(!is_made_[k], 0)) {
      const unsigned stream = attempt_ * math::variates_per_attempt + k;
      Pack<T>(T(0.5)).store(variates_[k] + count_);  // lanes past the end then take no slow path
      attempt_ == 0 ? draw_run<Kind>(key_, stream, first_, count_, variates_[k])
                    : draw_scattered<Kind>(key_, stream, first_, offsets_, count_, variates_[k]);
      is_made_[k] = true;
    }
    return variates_[k];
  }

  /// Goes on to the next attempt. `accepted` needs room for 64 more flags.
  __attribute__((noinline)) void keep_rejected(bool* accepted) {
    std::memset(accepted + count_, 1, 64);
    int left = 0;
    for (int start = 0; start < count_; start += 64) {
      for (std::uint64_t rejected = ~as_bits(accepted + start); rejected != 0; rejected &= rejected - 1) {
        const int i = start + __builtin_ctzll(rejected);
        offsets_[left++] = attempt_ == 0 ? i : offsets_[i];
      }
    }
    count_ = left;
    ++attempt_;
    for (bool& is_made : is_made_) is_made = false;
  }

 private:
  alignas(register_bytes) T variates_[math::variates_per_attempt][batch_elements + Pack<T>::size];
  bool is_made_[math::variates_per_attempt] = {};
  math::Key key_;
  std::uint64_t first_;
  int count_;
  unsigned attempt_ = 0;
  int offsets_[batch_elements];
};

/// The noise of the pack that starts at pending element `at`.
template <class T>
struct PackNoise {
  Pending<T>& pending;
  int at;

  template <class Kind>
  VARIATE_INLINE Pack<T> operator()(Kind /*kind*/, unsigned k) const {
    return Pack<T>::load(pending.template variates<Kind>(k) + at);
  }
};

/// One attempt at each pending element, whose parameters and results lie packed together.
template <class Op, class T>
__attribute__((noinline, flatten)) void propose_all(Pending<T>& pending, const T* const* params,
                                                    unsigned uniform, T* values, bool* accepted) {
  const bool is_shared = uniform + 1 == 1U << Op::arity;
  for (int at = 0, count = pending.count(); at < count;) {
    Pack<T> own[Op::arity];
    for (int k = 0; k < Op::arity; ++k)
      own[k] = uniform >> k & 1 ? Pack<T>(params[k][0]) : Pack<T>::load(params[k] + at);
    const auto sampler = op::sampler_for<Op>(own);
    do {
      const PackNoise<T> noise{pending, at};
      const math::Proposal<Pack<T>> proposal = sampler.propose(noise);
      proposal.value.store(values + at);
      proposal.accepted.store(accepted + at);
      at += Pack<T>::size;
    } while (is_shared && at < count);
  }
}

/// Draws the pending elements, which start at element `start` of the arrays.
template <class Op, class T>
VARIATE_INLINE void draw_batch(Pending<T>& pending, std::int64_t start, const T* const* params,
                               unsigned uniform, T* out) {
  bool accepted[batch_elements + 64];
  alignas(register_bytes) T packed[Op::arity][batch_elements], values[batch_elements];
  const T* own[Op::arity];
  for (int k = 0; k < Op::arity; ++k) own[k] = uniform >> k & 1 ? params[k] : params[k] + start;
  propose_all<Op>(pending, own, uniform, out + start, accepted);
  while (pending.keep_rejected(accepted), pending.count() > 0 && pending.attempt() < math::most_attempts) {
    const int count = pending.count(), padded = (count + Pack<T>::size - 1) / Pack<T>::size * Pack<T>::size;
    for (int k = 0; k < Op::arity; ++k) {
      if (uniform >> k & 1) continue;
      for (int i = 0; i < padded; ++i)
        packed[k][i] = params[k][start + pending.offset(math::min(i, count - 1))];
      own[k] = packed[k];
    }
    propose_all<Op>(pending, own, uniform, values, accepted);
    for (int i = 0; i < count; ++i) out[start + pending.offset(i)] = values[i];
  }
}

/// Writes the `count` elements from index `first` on. Bit k of `uniform` says that params[k] is one value for
/// all of them. The arrays need room up to the next multiple of 16 elements.
template <class Op, class T>
VARIATE_INLINE void draw_block(math::Key key, std::uint64_t first, std::int64_t count,
                               [[maybe_unused]] const T* const* params, [[maybe_unused]] unsigned uniform,
                               T* out) {
  if constexpr (Op::arity == 0) {
    draw_run<typename Op::Kind>(key, 0, first, count, out);
  } else {
    for (std::int64_t start = 0; start < count; start += batch_elements) {
      Pending<T> pending(key, first + start, math::min<std::int64_t>(count - start, batch_elements));
      draw_batch<Op>(pending, start, params, uniform, out);
    }
  }
}

}  // namespace variate::cpu::VARIATE_ISA
