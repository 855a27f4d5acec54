#include "variate/ops/math/philox.h"

#include <doctest/doctest.h>

#include <cmath>
#include <set>

#include "variate/ops/draw_ops.h"

namespace variate::math {
namespace {

constexpr unsigned long long join(unsigned low, unsigned high) { return low | 0x100000000ULL * high; }

TEST_CASE("Philox4x32-10 gives Random123's known answers") {
  const struct {
    unsigned counter[4], key[2], answer[4];
  } rows[] = {
      {{0, 0, 0, 0}, {0, 0}, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
      {{~0U, ~0U, ~0U, ~0U}, {~0U, ~0U}, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
      {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
       {0xa4093822, 0x299f31d0},
       {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
  };
  for (const auto& row : rows) {
    const auto block = philox(Key{join(row.key[0], row.key[1])}, join(row.counter[0], row.counter[1]),
                              join(row.counter[2], row.counter[3]));
    CHECK(block.low == join(row.answer[0], row.answer[1]));
    CHECK(block.high == join(row.answer[2], row.answer[3]));
  }
}

TEST_CASE("derived keys differ") {
  std::set<unsigned long long> keys;
  const unsigned long long parts[] = {0, 1, 2, 1ULL << 32, 1ULL << 63};
  for (const auto seed : parts) {
    for (const auto a : parts) {
      for (const auto b : parts) keys.insert(derive(Key{seed}, a, b).bits);
    }
  }
  CHECK(keys.size() == 125);
}

TEST_CASE("uniform draws take the words of a counter in order") {
  const unsigned words[] = {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
  for (int i = 0; i < 4; ++i) {
    CHECK(op::draw_one<op::RandomUniform, float>(Key{0}, i, nullptr) ==
          std::ldexp((words[i] >> 9) + 0.5, -23));
  }
  for (int i = 0; i < 2; ++i) {
    const auto cell = double(join(words[2 * i], words[2 * i + 1]) >> 12);
    CHECK(op::draw_one<op::RandomUniform, double>(Key{0}, i, nullptr) == std::ldexp(cell + 0.5, -52));
  }
}

TEST_CASE_TEMPLATE("the extreme bits stay inside the support and reach the tails", T, float, double) {
  constexpr Bits<T> none = 0, every = ~none, along_the_axis = sign_bit<T>;
  CHECK(open_uniform<T>(none) > 0);
  CHECK(open_uniform<T>(every) == 1 - open_uniform<T>(none));
  CHECK(open_uniform<T>(every) < 1);
  CHECK(standard_normals<T>(none, along_the_axis).first > (is_single<T> ? 6.6 : 8.5));
  CHECK(standard_normals<T>(every, along_the_axis).first > 0);
  CHECK(standard_normals<T>(every, along_the_axis).second != 0);
}

}  // namespace
}  // namespace variate::math
