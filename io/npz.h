#pragma once
// NumPy's .npz format: a zip archive with a .npy file for each array. It may hold texts beside them.

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "variate/core/names.h"
#include "variate/core/tensor.h"
#include "variate/io/draft.h"

struct zip;

namespace variate::io {

bool is_npz(std::string_view bytes);

struct DiscardZip {
  void operator()(zip* archive) const;
};

/// Reads stored or compressed entries, each when it is asked for, and verifies their checksums.
class NpzReader {
 public:
  /// The bytes must outlive it.
  explicit NpzReader(std::string_view bytes);

  bool has_array(const std::string& name) const { return has_text(name + ".npy"); }
  Names array_names() const;
  Tensor array(const std::string& name) const;
  bool has_text(const std::string& file) const;
  std::string text(const std::string& file) const;

 private:
  std::size_t byte_count_;
  std::unique_ptr<zip, DiscardZip> archive_;
};

/// The arrays, and a text that says what they are, unless `text_file` is empty.
struct NpzContents {
  std::string text_file, text;
  std::vector<std::pair<std::string, Tensor>> arrays;
};

/// The file is replaced in one step, or else left as it was. The same contents give the same bytes.
void write_npz(const std::filesystem::path& path, const NpzContents& contents, Sync sync = Sync::wait);

}  // namespace variate::io
