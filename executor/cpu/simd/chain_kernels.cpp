#include "variate/executor/cpu/chain.h"
#include "variate/executor/cpu/simd/entry_points.h"
#include "variate/executor/cpu/simd/pack.h"
#include "variate/executor/cpu/simd/prefetcher.h"
#include "variate/ops/arithmetic_ops.h"

namespace variate::cpu::VARIATE_ISA {
namespace {

template <class T>
VARIATE_INLINE Pack<T> sign_of(bool is_negative) {
  return is_negative ? T(-0.0) : T(0);
}

template <class T>
VARIATE_INLINE Pack<T> with_sign(Pack<T> x, Pack<T> sign) {
  return math::from_bits<Pack<T>>(math::to_bits(x) ^ math::to_bits(sign));
}

/// One step of a chain, ready for a block.
template <class T, Link How>
class ReadyStep {
 public:
  using P = Pack<T>;

  VARIATE_INLINE ReadyStep(const Chain::Step& step, const Block& block)
      : data_(reinterpret_cast<const T*>(block.slots[step.slot])), is_strong_(step.is_strong) {
    if constexpr (is_one) one_ = with_sign<T>(*data_, sign_of<T>(step.negates_operand));
    sign_ = sign_of<T>(is_one ? step.negates_value : step.negates_operand);
  }

  /// Unless it `IsCareful`, a strong op gives NaN where it should give 0.
  template <bool IsCareful>
  VARIATE_INLINE P take(P x, std::int64_t at) const {
    if constexpr (How == Link::none) return x;
    if constexpr (How == Link::square) return x * x;
    const P y = is_one ? one_ : P::load(data_ + at);
    if constexpr (How == Link::add_one) return with_sign(x, sign_) + y;
    if constexpr (How == Link::add_each) return x + with_sign(y, sign_);
    if (IsCareful && is_strong_)
      return divides(How) ? op::StrongDivide::eval(x, y) : op::StrongMultiply::eval(x, y);
    return divides(How) ? x / y : x * y;
  }

 private:
  static constexpr bool is_one = How == Link::add_one || How == Link::multiply_one || How == Link::divide_one;

  const T* data_;
  bool is_strong_;
  P one_{}, sign_;
};

/// The scale and the shift, which every kernel applies: by 1 and -0, if the chain has none.
template <class T, bool ShiftsEach>
class Ending {
 public:
  using P = Pack<T>;

  VARIATE_INLINE Ending(const Chain::Step& scale, const Chain::Step& shift, const Block& block)
      : shifts_(reinterpret_cast<const T*>(block.slots[shift.slot])),
        scale_(scale.link == Link::none ? T(1) : *reinterpret_cast<const T*>(block.slots[scale.slot])),
        shift_(sign_of<T>(shift.link == Link::none || shift.negates_operand)) {
    scale_ = with_sign(scale_, sign_of<T>(scale.negates_value != shift.negates_value));
    if (!ShiftsEach && shift.link != Link::none) shift_ = with_sign<T>(*shifts_, shift_);
  }

  VARIATE_INLINE P take(P x, std::int64_t at) const {
    return x * scale_ + (ShiftsEach ? with_sign(P::load(shifts_ + at), shift_) : shift_);
  }

 private:
  const T* shifts_;
  /// If it shifts each element, `shift_` is just the sign.
  P scale_, shift_;
};

/// The last stage, which few chains have.
template <class T>
class Closing {
 public:
  using P = Pack<T>;

  VARIATE_INLINE Closing(const Chain::Step& step, const Block& block)
      : terms_(step.link == Link::none ? nullptr : reinterpret_cast<const T*>(block.slots[step.slot])),
        value_sign_(sign_of<T>(step.negates_value)),
        term_sign_(sign_of<T>(step.negates_operand)) {}

  template <int Count>
  VARIATE_INLINE void take(P (&x)[Count], std::int64_t at) const {
    if (terms_ == nullptr) return;
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i)
      x[i] = with_sign(x[i], value_sign_) + with_sign(P::load(terms_ + at + i * P::size), term_sign_);
  }

 private:
  const T* terms_;
  P value_sign_, term_sign_;
};

template <class T, Link Opening, Link Factor, Link Power, bool ShiftsEach>
void run_chain(const Instruction& in, Block& block) {
  using P = Pack<T>;
  constexpr int group = 4;
  const Chain& chain = *static_cast<const Chain*>(in.task);
  const Chain::Step* steps = chain.steps;
  const ReadyStep<T, Opening> opening(steps[Chain::opening], block);
  const ReadyStep<T, Factor> factor(steps[Chain::factor], block);
  const ReadyStep<T, Power> power(steps[Chain::power], block);
  const Ending<T, ShiftsEach> ending(steps[Chain::scale], steps[Chain::shift], block);
  const Closing<T> closing(steps[Chain::closing], block);
  const bool is_strong = chain.is_strong, keeps_quotient = divides(Factor) && chain.quotient_slot >= 0;
  const auto elements = [&](int slot) { return reinterpret_cast<T*>(block.slots[slot]); };
  T *start = elements(in.args[0]), *out = elements(in.out);
  T* quotient = keeps_quotient ? elements(chain.quotient_slot) : nullptr;
  const Prefetcher<T> prefetch(in, block);

  const std::int64_t count = block.rows * *in.width;
  for (std::int64_t at = 0; at < count;) {
    for (; at + group * P::size <= count; at += group * P::size) {
      P middle[group], last[group];
#pragma GCC unroll 4
      for (int i = 0; i < group; ++i) {
        const std::int64_t own = at + i * P::size;
        if constexpr (divides(Factor)) prefetch(own);
        middle[i] = factor.template take<false>(opening.template take<false>(P::load(start + own), own), own);
        last[i] = ending.take(power.template take<false>(middle[i], own), own);
      }
      closing.take(last, at);
      // Every link passes NaN on, so one test covers them all.
      if (is_strong && any(isnan((last[0] + last[1]) + (last[2] + last[3])))) [[unlikely]]
        break;
#pragma GCC unroll 4
      for (int i = 0; i < group; ++i) last[i].store(out + at + i * P::size);
      if (!keeps_quotient) continue;
#pragma GCC unroll 4
      for (int i = 0; i < group; ++i) middle[i].store(quotient + at + i * P::size);
    }
    // A group with a NaN, or the last few packs.
    for (const std::int64_t end = at + group * P::size; at < end && at < count; at += P::size) {
      const P middle = factor.template take<true>(opening.template take<true>(P::load(start + at), at), at);
      P last[] = {ending.take(power.template take<true>(middle, at), at)};
      closing.take(last, at);
      last[0].store(out + at);
      if (keeps_quotient) middle.store(quotient + at);
    }
  }
}

template <class T>
void run_summed_product(const Instruction& in, Block& block) {
  using P = Pack<T>;
  // As in the reductions, only so many terms meet in the precision of the elements.
  constexpr std::int64_t group = 4 * P::size, run = 64 * group;
  const Chain& chain = *static_cast<const Chain*>(in.task);
  const Chain::Step& factor = chain.steps[Chain::factor];
  const T* x = reinterpret_cast<const T*>(block.slots[in.args[0]]);
  const T* y = factor.link == Link::none ? x : reinterpret_cast<const T*>(block.slots[factor.slot]);
  for (std::int64_t left = block.rows * *in.width; left > 0; left -= run, x += run, y += run) {
    const std::int64_t count = math::min(left, run);
    const auto sum_by = [&](auto times) {
      const auto term = [&](std::int64_t at) { return times.eval(P::load(x + at), P::load(y + at)); };
      P total = T(0);
      std::int64_t at = 0;
      for (; at + group <= count; at += group)
        total += (term(at) + term(at + P::size)) + (term(at + 2 * P::size) + term(at + 3 * P::size));
      for (; at < count; at += P::size) total += select(first_lanes<T>(count - at), term(at), P(T(0)));
      return fold(total, [](P a, P b) { return a + b; });
    };
    const T sum = sum_by(op::Multiply());
    *reinterpret_cast<double*>(block.slots[in.out]) +=
        chain.is_strong && __builtin_isnan(sum) ? sum_by(op::StrongMultiply()) : sum;
  }
}

/// Calls `next` with `link` as a constant.
template <Link... Options, class Next>
Instruction::Kernel among(Link link, Next next) {
  Instruction::Kernel found = nullptr;
  (void)((link == Options && (found = next(std::integral_constant<Link, Options>()), true)) || ...);
  return found;
}

template <class T, Link Opening, Link Factor>
Instruction::Kernel chain_kernel_after(const Chain& chain) {
  using enum Link;
  return among<none, square, multiply_each>(chain.steps[Chain::power].link, [&](auto power) {
    constexpr Link link = decltype(power)::value;
    if constexpr ((Opening == multiply_each && !divides(Factor)) ||
                  (Factor == none && link == multiply_each)) {
      return Instruction::Kernel();
    } else {
      return chain.steps[Chain::shift].link == add_each ? run_chain<T, Opening, Factor, link, true>
                                                        : run_chain<T, Opening, Factor, link, false>;
    }
  });
}

template <class T>
Instruction::Kernel chain_kernel_of(const Chain& chain) {
  using enum Link;
  if (chain.is_summed) return run_summed_product<T>;
  return among<none, add_one, add_each, multiply_each>(chain.steps[Chain::opening].link, [&](auto opening) {
    return among<none, multiply_one, multiply_each, divide_one, divide_each>(
        chain.steps[Chain::factor].link, [&](auto factor) {
          return chain_kernel_after<T, decltype(opening)::value, decltype(factor)::value>(chain);
        });
  });
}

}  // namespace

Instruction::Kernel chain_kernel(const Chain& chain, DType lane) {
  return lane == DType::float32 ? chain_kernel_of<float>(chain) : chain_kernel_of<double>(chain);
}

}  // namespace variate::cpu::VARIATE_ISA
