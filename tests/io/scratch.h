#pragma once
// What the tests of files and of the command line share.

#include <doctest/doctest.h>

#include <cstring>
#include <string>

#include "tests/support/scratch_folder.h"
#include "variate/core/error.h"
#include "variate/core/tensor.h"

namespace variate::test {

inline void check_holds(const std::string& text, const std::string& part) {
  CHECK_MESSAGE(text.find(part) != std::string::npos, text, "\nlacks: ", part);
}

/// Checks that `work` throws an Error with these words in it.
template <class Work>
void check_refused(const Work& work, const std::string& words) {
  std::string message = "nothing was refused";
  try {
    work();
  } catch (const Error& error) {
    message = error.what();
  }
  check_holds(message, words);
}

inline bool same_bits(const Tensor& a, const Tensor& b) {
  return a.dtype() == b.dtype() && a.shape() == b.shape() &&
         std::memcmp(a.bytes(), b.bytes(), a.byte_size()) == 0;
}

}  // namespace variate::test
