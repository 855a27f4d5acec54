#pragma once
// Whole files, read and written.

#include <filesystem>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

#include "variate/core/names.h"
#include "variate/io/draft.h"

namespace variate::io {

/// The bytes of a file or of a pipe. A file is mapped, not copied.
class FileBytes {
 public:
  explicit FileBytes(const std::filesystem::path& path);
  std::string_view view() const { return view_; }
  /// Whether the file has been written to since it was mapped. One that was replaced or removed has not.
  bool has_changed() const;

 private:
  struct Mapping;
  std::shared_ptr<const Mapping> mapping_;
  std::shared_ptr<const std::string> piped_;
  std::string_view view_;
};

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
void write_file(const std::filesystem::path& path, std::initializer_list<std::string_view> pieces,
                Sync sync = Sync::wait);

/// For the end of a message that a file lacks `name`: the nearest of those that it has, if one is near.
std::string nearest_remark(std::string_view name, const Names& present);

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

}  // namespace variate::io
