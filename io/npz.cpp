#include "variate/io/npz.h"

#include <zip.h>

#include <cerrno>
#include <deque>

#include "variate/core/fail.h"
#include "variate/core/memory_limit.h"
#include "variate/core/names.h"
#include "variate/io/npy.h"

namespace variate::io {
namespace {

struct ZipError : zip_error_t {
  ZipError() { zip_error_init(this); }
  ZipError(const ZipError&) = delete;
  ZipError& operator=(const ZipError&) = delete;
  ~ZipError() { zip_error_fini(this); }
};

/// Takes over `source`, which may be null.
std::unique_ptr<zip, DiscardZip> open_zip(zip_source_t* source, int flags, ZipError& error,
                                          const char* failure) {
  zip_t* archive = source != nullptr ? zip_open_from_source(source, flags, &error) : nullptr;
  if (archive == nullptr) {
    zip_source_free(source);
    fail("{}: {}", failure, zip_error_strerror(&error));
  }
  return std::unique_ptr<zip, DiscardZip>(archive);
}

struct Destination {
  Draft draft;
  ZipError error{};
};

/// Lets libzip write to a Draft, which it takes for an empty file. Its own drafts are not synced, and outlive
/// a process that is killed.
zip_int64_t serve_zip(void* state, void* data, zip_uint64_t length, zip_source_cmd_t command) {
  auto& [draft, error] = *static_cast<Destination*>(state);
  zip_int64_t result = 0;
  switch (command) {
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_ERROR: return zip_error_to_data(&error, data, length);
    case ZIP_SOURCE_TELL_WRITE: result = ftello(draft.stream()); break;
    case ZIP_SOURCE_WRITE:
      result = std::fwrite(data, 1, length, draft.stream()) == length ? static_cast<zip_int64_t>(length) : -1;
      break;
    case ZIP_SOURCE_SEEK_WRITE: {
      const auto* seek = static_cast<const zip_source_args_seek_t*>(data);
      result = fseeko(draft.stream(), seek->offset, seek->whence);
      break;
    }
    default: break;
  }
  if (result < 0) zip_error_set(&error, ZIP_ER_WRITE, errno);
  return result;
}

void expect_written(bool succeeded, zip_t* archive) {
  if (!succeeded) fail("cannot write the file: {}", zip_strerror(archive));
}

/// The pieces are read when the archive is closed.
void add_entry(zip_t* archive, const std::string& file, std::initializer_list<std::string_view> pieces) {
  constexpr zip_uint16_t first_of_january_1980 = 1 << 5 | 1;
  if (file.find('\0') != std::string::npos) fail("the name {} holds a zero byte", excerpt(file));
  std::vector<zip_buffer_fragment_t> fragments;
  for (const std::string_view piece : pieces) {
    if (piece.empty()) continue;
    fragments.push_back({reinterpret_cast<zip_uint8_t*>(const_cast<char*>(piece.data())), piece.size()});
  }
  zip_source_t* source = zip_source_buffer_fragment(archive, fragments.data(), fragments.size(), 0);
  const zip_int64_t index =
      source != nullptr ? zip_file_add(archive, file.c_str(), source, ZIP_FL_ENC_UTF_8) : -1;
  if (index < 0) zip_source_free(source);
  // Weights hardly compress, and trying takes thirty times as long.
  expect_written(index >= 0 && zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0 &&
                     zip_file_set_dostime(archive, index, 0, first_of_january_1980, 0) == 0,
                 archive);
}

}  // namespace

bool is_npz(std::string_view bytes) { return bytes.starts_with("PK"); }

void DiscardZip::operator()(zip* archive) const { zip_discard(archive); }

NpzReader::NpzReader(std::string_view bytes) : byte_count_(bytes.size()) {
  if (!is_npz(bytes)) fail("not a .npz file");
  ZipError error;
  archive_ = open_zip(zip_source_buffer_create(bytes.data(), bytes.size(), 0, &error), ZIP_RDONLY, error,
                      "the .npz file is damaged or cut short");
}

bool NpzReader::has_text(const std::string& file) const {
  return zip_name_locate(archive_.get(), file.c_str(), 0) >= 0;
}

std::string NpzReader::text(const std::string& file) const {
  constexpr std::size_t best_compression = 1032;  // deflate's
  zip_stat_t status;
  if (zip_stat(archive_.get(), file.c_str(), 0, &status) != 0) fail("it holds no {}", excerpt(file));
  return at_place(excerpt(file), [&] {
    if (status.size > byte_count_ * (status.comp_method == ZIP_CM_STORE ? 1 : best_compression))
      fail("it claims {} bytes, which a file of {} cannot hold", status.size, byte_count_);
    expect_memory(2 * static_cast<double>(status.size), "unpacking it");
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> entry(
        zip_fopen_index(archive_.get(), status.index, 0), zip_fclose);
    if (!entry) fail("cannot read it: {}", zip_strerror(archive_.get()));
    std::string bytes(status.size, '\0');
    char past_end = 0;  // the checksum is verified on reading this
    if (zip_fread(entry.get(), bytes.data(), bytes.size()) != std::ssize(bytes) ||
        zip_fread(entry.get(), &past_end, 1) != 0) {
      fail("it is damaged: its size or checksum is wrong");
    }
    return bytes;
  });
}

Names NpzReader::array_names() const {
  Names names;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive_.get(), 0); ++i) {
    const char* entry = zip_get_name(archive_.get(), i, 0);
    const std::string_view file = entry != nullptr ? entry : "";
    if (file.ends_with(".npy")) names.emplace_back(file.substr(0, file.rfind('.')));
  }
  return names;
}

Tensor NpzReader::array(const std::string& name) const {
  const std::string file = name + ".npy", bytes = text(file);
  return at_place(excerpt(file), [&] { return parse_npy(bytes); });
}

void write_npz(const std::filesystem::path& path, const NpzContents& contents, Sync sync) {
  ZipError error;
  Destination destination{Draft(path)};
  auto archive = open_zip(zip_source_function_create(serve_zip, &destination, &error),
                          ZIP_CREATE | ZIP_TRUNCATE, error, "cannot write the file");
  if (!contents.text_file.empty()) add_entry(archive.get(), contents.text_file, {contents.text});
  std::deque<std::string> headers;
  for (const auto& [name, tensor] : contents.arrays) {
    const std::string_view bytes(reinterpret_cast<const char*>(tensor.bytes()), tensor.byte_size());
    add_entry(archive.get(), name + ".npy", {headers.emplace_back(npy_header(tensor)), bytes});
  }
  zip_t* closing = archive.release();
  if (zip_close(closing) == 0) return destination.draft.commit(sync);
  archive.reset(closing);
  expect_written(false, closing);
}

}  // namespace variate::io
