#include "variate/io/draft.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>

#include "variate/core/fail.h"

namespace variate::io {
namespace {

namespace fs = std::filesystem;

void expect_success(bool succeeded) {
  if (!succeeded) fail("cannot write the file: {}", std::generic_category().message(errno));
}

/// Best effort, since the file is in place by now, and not every folder can be opened or synced.
void sync_folder(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

}  // namespace

Draft::Draft(const fs::path& path) {
  std::error_code error;
  path_ = fs::weakly_canonical(fs::path(".") / path, error);
  if (error) fail("cannot write the file: {}", error.message());
  struct stat old {};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode))
    fail("cannot write the file: it is a {}", S_ISDIR(old.st_mode) ? "folder" : "device or a pipe");
  folder_ = path_.parent_path();
  name_ = folder_ / fmt::format(".variate-{:x}", std::random_device()());

  const mode_t mode = exists ? old.st_mode & 0777 : 0666;
  int descriptor = open(folder_.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  // NFS and FAT have no unnamed files.
  is_named_ = descriptor < 0;
  if (is_named_) descriptor = open(name_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
  expect_success(descriptor >= 0);
  if (exists) fchmod(descriptor, mode);  // which the umask may have narrowed
  stream_ = fdopen(descriptor, "wb");
  expect_success(stream_ != nullptr);
}

Draft::~Draft() {
  std::fclose(stream_);
  if (is_named_) unlink(name_.c_str());
}

void Draft::write(std::string_view bytes) {
  constexpr std::size_t piece_size = 4 << 20;
  for (std::size_t start = 0; start < bytes.size(); start += piece_size) {
    const std::string_view piece = bytes.substr(start, piece_size);
    expect_success(std::fwrite(piece.data(), piece.size(), 1, stream_) == 1);
    // The disk takes each piece while the next is copied.
    if (piece.size() == piece_size) sync_file_range(fileno(stream_), 0, 0, SYNC_FILE_RANGE_WRITE);
  }
}

void Draft::commit(Sync sync) {
  const int descriptor = fileno(stream_);
  // NFS tells of a full disk only on a sync or a close.
  expect_success(std::fflush(stream_) == 0 &&
                 (sync == Sync::wait ? fsync(descriptor) : close(dup(descriptor))) == 0);
  // A link cannot replace a file, so the draft has a name for the moment before it does.
  const std::string handle = fmt::format("/proc/self/fd/{}", descriptor);
  expect_success(is_named_ ||
                 linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, name_.c_str(), AT_SYMLINK_FOLLOW) == 0);
  is_named_ = true;
  expect_success(std::rename(name_.c_str(), path_.c_str()) == 0);
  is_named_ = false;
  if (sync == Sync::wait) sync_folder(folder_);
}

}  // namespace variate::io
