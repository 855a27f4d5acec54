#include "variate/io/files.h"

#include <iconv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "variate/core/fail.h"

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

struct FileBytes::Mapping {
  Mapping(File opened, const struct stat& status)
      : file(std::move(opened)),
        status(status),
        memory(mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0)) {
    expect_success(memory != MAP_FAILED, "read");
  }
  ~Mapping() { munmap(memory, status.st_size); }

  File file;
  struct stat status;
  void* memory;
};

FileBytes::FileBytes(const std::filesystem::path& path) {
  File file(std::fopen(path.c_str(), "rbe"));
  struct stat status {};
  expect_success(file && fstat(fileno(file.get()), &status) == 0, "open");
  if (S_ISREG(status.st_mode) && status.st_size > 0) {
    mapping_ = std::make_shared<const Mapping>(std::move(file), status);
    view_ = {static_cast<const char*>(mapping_->memory), static_cast<std::size_t>(status.st_size)};
  } else {
    piped_ = std::make_shared<const std::string>(read_to_end(file.get()));
    view_ = *piped_;
  }
}

bool FileBytes::has_changed() const {
  if (!mapping_) return false;
  struct stat now {};
  const struct stat& then = mapping_->status;
  return fstat(fileno(mapping_->file.get()), &now) != 0 || now.st_size != then.st_size ||
         now.st_mtim.tv_sec != then.st_mtim.tv_sec || now.st_mtim.tv_nsec != then.st_mtim.tv_nsec;
}

Utf8Text::Utf8Text(std::string_view bytes) : view_(bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0)) {
  if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) return;
  converted_.resize(bytes.size() / 2 * 3);
  char *in = const_cast<char*>(bytes.data()), *out = converted_.data();
  std::size_t unread = bytes.size(), room = converted_.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    fail("the text is UTF-16, which this system's iconv cannot read; save it as UTF-8");
  iconv(converter, &in, &unread, &out, &room);
  iconv_close(converter);
  if (unread > 0) fail("the text starts as UTF-16, but is not at byte {}", bytes.size() - unread);
  view_ = {converted_.data(), out};
}

void write_file(const std::filesystem::path& path, std::initializer_list<std::string_view> pieces,
                Sync sync) {
  Draft draft(path);
  for (const std::string_view piece : pieces) draft.write(piece);
  draft.commit(sync);
}

std::string nearest_remark(std::string_view name, const Names& present) {
  const std::string* nearest = nearest_name(name, present);
  return nearest != nullptr ? fmt::format("; the nearest is {}", excerpt(*nearest)) : "";
}

std::string extension_of(const std::filesystem::path& path) { return lower_case(path.extension().string()); }

}  // namespace variate::io
