#include "variate/io/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <random>
#include <system_error>

#include "variate/core/fail.h"
#include "variate/io/names.h"

namespace variate::io {
namespace {

constexpr std::size_t pipe_limit = std::size_t{1} << 30;

void expect_success(bool succeeded, const char* action) {
  if (!succeeded) fail("cannot {} the file: {}", action, std::generic_category().message(errno));
}

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

std::string read_to_end(std::FILE* file) {
  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file)) {
    if (bytes.size() + count > pipe_limit) fail("a pipe can carry at most 1 GiB; use a file");
    bytes.append(block.data(), count);
  }
  expect_success(std::ferror(file) == 0, "read");
  return bytes;
}

}  // namespace

FileBytes::FileBytes(const std::filesystem::path& path) {
  const File file(std::fopen(path.c_str(), "rb"));
  struct stat status {};
  expect_success(file && fstat(fileno(file.get()), &status) == 0, "open");
  if (!S_ISREG(status.st_mode) || status.st_size == 0) {
    const auto bytes = std::make_shared<const std::string>(read_to_end(file.get()));
    owner_ = bytes;
    view_ = *bytes;
    return;
  }
  const std::size_t size = status.st_size;
  void* memory = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0);
  expect_success(memory != MAP_FAILED, "read");
  owner_ = std::shared_ptr<void>(memory, [size](void* mapped) { munmap(mapped, size); });
  view_ = {static_cast<const char*>(memory), size};
}

Tensor tensor_to_fill(DType dtype, const Shape& shape) {
  constexpr std::size_t huge_page = 1 << 21;
  Tensor tensor(dtype, shape);
  void* start = tensor.writable_bytes();
  std::size_t size = tensor.byte_size();
  if (std::align(huge_page, huge_page, start, size) != nullptr) {
    madvise(start, size - size % huge_page, MADV_HUGEPAGE);
  }
  return tensor;
}

std::string_view utf8_text(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    fail("the text is UTF-16; save it as UTF-8");
  }
  return bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

void write_file(const std::filesystem::path& path, std::initializer_list<std::string_view> pieces) {
  const std::filesystem::path draft =
      path.parent_path() / fmt::format(".variate-{:x}", std::random_device()());
  File file(std::fopen(draft.c_str(), "wbx"));
  expect_success(file != nullptr, "write");
  try {
    for (const std::string_view piece : pieces) {
      expect_success(piece.empty() || std::fwrite(piece.data(), piece.size(), 1, file.get()) == 1, "write");
    }
    expect_success(std::fclose(file.release()) == 0, "write");
    expect_success(std::rename(draft.c_str(), path.c_str()) == 0, "write");
  } catch (const Error&) {
    std::remove(draft.c_str());
    throw;
  }
}

std::string extension_of(const std::filesystem::path& path) { return lower_case(path.extension().string()); }

}  // namespace variate::io
