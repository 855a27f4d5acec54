#pragma once
// A change of bytes seldom leaves JSON valid, so the fuzzer mostly makes these changes.

#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace variate::test {

using Random = std::minstd_rand;

/// The short quoted names and the numbers of a text.
std::vector<std::string_view> words_of(std::string_view text);

/// The text with a number made awkward, or with a name changed to another of its words or to one of `names`.
std::string with_a_word_changed(std::string_view text, const std::vector<std::string>& names, Random& random);

/// A program of up to three nodes, whose ops get the arguments and attrs that they name, but of any type.
std::string careless_program(Random& random);

}  // namespace variate::test
