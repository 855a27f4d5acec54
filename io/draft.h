#pragma once

#include <cstdio>
#include <filesystem>

namespace variate::io {

/// Whether a write returns only once the disk has the file, which takes several times as long.
enum class Sync { wait, start };

/// A file being written. It replaces the one at its path on `commit`, in one step. Until then it has no name,
/// so a process that dies leaves nothing behind.
class Draft {
 public:
  explicit Draft(const std::filesystem::path& path);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  std::FILE* stream() const { return stream_; }
  void write(std::string_view bytes);
  /// The file keeps its permissions, and a symbolic link to it stays one.
  void commit(Sync sync);

 private:
  std::filesystem::path path_, folder_, name_;
  bool is_named_ = false;
  std::FILE* stream_ = nullptr;
};

}  // namespace variate::io
