#pragma once
// What the tests of files and of the command line share.

#include <doctest/doctest.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include "variate/core/error.h"
#include "variate/core/tensor.h"

namespace variate::test {

/// An empty folder that is removed with all that it holds.
class Scratch {
 public:
  Scratch() { REQUIRE(mkdtemp(folder_.data()) != nullptr); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(folder_); }

  std::string path(const std::string& name = "") const { return folder_ + "/" + name; }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& bytes) const {
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
  }
  std::string read(const std::string& name) const {
    std::ifstream file(path(name), std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }
  std::ptrdiff_t file_count() const {
    return std::distance(std::filesystem::directory_iterator(folder_), {});
  }

 private:
  std::string folder_ = std::filesystem::temp_directory_path() / "variate-XXXXXX";
};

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
