// Most comparisons with fixed bounds guard against something rare. The extremes of a block can show that it
// is not there, in half the time that it takes to store the booleans and look through them.

#include "variate/executor/cpu/simd/entry_points.h"
#include "variate/executor/cpu/simd/lanes.h"
#include "variate/ops/logic_ops.h"

namespace variate::cpu::VARIATE_ISA {
namespace {

template <class O, class... Listed>
constexpr bool is_among = (std::is_same_v<O, Listed> || ...);

/// Whether an op that is true, or false, at two values of one argument is so at all between them.
template <class O>
constexpr bool is_true_between =
    is_among<O, op::LessThan, op::LessEqual, op::Within, op::WithinOrAt, op::IsFinite>;
template <class O>
constexpr bool is_false_between = is_among<O, op::LessThan, op::LessEqual, op::Outside, op::IsNan>;

/// Three floats in each lane, whose range covers all that it has seen, or of which one is NaN. They are found
/// on 32-bit words, which is quicker than comparing floats. For float64 each takes its two words from
/// different elements, which can only widen the range: the largest words make a magnitude that none exceeds.
template <class T>
class Extremes {
 public:
  using P = Pack<T>;

  VARIATE_INLINE explicit Extremes(P first)
      : most_positive_(Vector<int>(first.lanes)), highest_(Unsigned(first.lanes)), lowest_(highest_) {}

  VARIATE_INLINE void add_four(const T* from) {
    const auto words = [&](int i) { return in_register(Unsigned(P::load(from + i * P::size).lanes)); };
    const auto max = [](auto x, auto y) { return x > y ? x : y; };
    const auto min = [](auto x, auto y) { return x < y ? x : y; };
    const Unsigned a = words(0), b = words(1), c = words(2), d = words(3);
    const auto update = [&]<class Words>(Words& extreme, auto pick) {
      extreme = pick(extreme, pick(pick(Words(a), Words(b)), pick(Words(c), Words(d))));
    };
    update(most_positive_, max), update(highest_, max), update(lowest_, min);
  }

  /// Whether none is NaN, and `test` is true of all.
  template <class Test>
  VARIATE_INLINE bool all_pass(Test test) const {
    using Bits = typename P::Bits;
    // The lower word of a float64 has no sign.
    constexpr math::Bits<T> lower = math::is_single<T> ? 0 : ~0U;
    const P a = math::from_bits<P>((Bits(most_positive_) & ~lower) | (Bits(highest_) & lower));
    const P b = math::from_bits<P>(Bits(highest_)), c = math::from_bits<P>(Bits(lowest_));
    return all(test(a) && test(b) && test(c) && !(isnan(a) || isnan(b)));
  }

 private:
  using Unsigned = Vector<unsigned>;

  Vector<int> most_positive_;
  /// With the sign as the top bit, the highest is the most negative if any is negative.
  Unsigned highest_, lowest_;
};

template <class T, class Test>
VARIATE_INLINE bool holds_throughout(const T* x, std::int64_t count, Test test) {
  constexpr std::int64_t group = 4 * Pack<T>::size;
  Extremes<T> extremes(Pack<T>::load(x));
  for (std::int64_t at = 0; at + group < count; at += group) extremes.add_four(x + at);
  extremes.add_four(x + count - group);
  return extremes.all_pass(test);
}

/// Argument `Varying` has a value for each element, and the others one for all.
template <class O, class T, std::size_t Varying, std::size_t... I>
__attribute__((flatten)) void run_survey(const Instruction& in, Block& block) {
  using P = Pack<T>;
  const T* args[] = {reinterpret_cast<const T*>(block.slots[in.args[I]])...};
  const std::int64_t count = block.rows * *in.width;
  block.finding = Finding::unknown;
  if (count < 4 * P::size) return;
  const P fixed[] = {P(*args[I])...};
  const auto is_true = [&](P x) { return O::eval((I == Varying ? x : fixed[I])...); };
  const auto is_false = [&](P x) { return !is_true(x); };
  const T* x = args[Varying];
  // A comparison that guards against nothing rare mostly shows it in the first pack.
  const PackMask<T> first = is_true(P::load(x));
  if (is_true_between<O> && all(first) && holds_throughout(x, count, is_true))
    block.finding = Finding::all_true;
  if (is_false_between<O> && !any(first) && holds_throughout(x, count, is_false))
    block.finding = Finding::all_false;
}

struct Surveying {
  template <class O, class T, std::size_t... I>
  static Instruction::Kernel kernel(unsigned uniform, std::index_sequence<I...> /*arguments*/) {
    Instruction::Kernel found = nullptr;
    if constexpr (std::is_floating_point_v<T> && (is_true_between<O> || is_false_between<O>)) {
      constexpr Instruction::Kernel by_varying[] = {run_survey<O, T, I, I...>...};
      ((found = (uniform ^ 1U << I) + 1 == 1U << O::arity ? by_varying[I] : found), ...);
    }
    return found;
  }
};

}  // namespace

Instruction::Kernel survey_kernel(const char* op, DType lane, unsigned uniform) {
  return find_kernel<Surveying>(op::Logic{}, op, lane, uniform);
}

}  // namespace variate::cpu::VARIATE_ISA
