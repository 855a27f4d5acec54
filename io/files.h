#pragma once
// Whole files, read and written.

#include <filesystem>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

#include "variate/core/tensor.h"

namespace variate::io {

/// The bytes of a file or of a pipe. A file is mapped, not copied.
class FileBytes {
 public:
  explicit FileBytes(const std::filesystem::path& path);
  std::string_view view() const { return view_; }

 private:
  std::shared_ptr<const void> owner_;
  std::string_view view_;
};

/// An uninitialised tensor for a file's numbers. It asks for huge pages, since faulting small ones in takes
/// longer than reading the file.
Tensor tensor_to_fill(DType dtype, const Shape& shape);

/// A text without its byte-order mark, converted if that says it is UTF-16. The bytes must outlive it.
class Utf8Text {
 public:
  explicit Utf8Text(std::string_view bytes);
  Utf8Text(const Utf8Text&) = delete;
  Utf8Text& operator=(const Utf8Text&) = delete;
  std::string_view view() const { return view_; }

 private:
  std::string converted_;
  std::string_view view_;
};

/// Writes the pieces one after the other. The file is replaced in one step, or else left as it was.
void write_file(const std::filesystem::path& path, std::initializer_list<std::string_view> pieces);

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

}  // namespace variate::io
