#pragma once
// Tables for the walks that planning spends its time in. An insertion moves their entries.

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <cstdint>

#include "variate/core/expr.h"

namespace variate {

/// These tables use only a hash's low bits, in which addresses hardly differ.
constexpr std::size_t mix_bits(std::uint64_t bits) { return bits * 0x9e3779b97f4a7c15 >> 32; }

struct HashAddress {
  std::size_t operator()(const Node* node) const { return mix_bits(reinterpret_cast<std::uintptr_t>(node)); }
};

template <class T>
using FlatNodeMap = tsl::robin_map<const Node*, T, HashAddress>;
using FlatNodeSet = tsl::robin_set<const Node*, HashAddress>;

}  // namespace variate
