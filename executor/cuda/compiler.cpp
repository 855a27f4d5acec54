#include "variate/executor/cuda/compiler.h"

#include <fmt/ranges.h>

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

#include "variate/core/fail.h"
#include "variate/executor/cuda/libraries.h"

namespace variate::cuda {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> options_for(const std::string& architecture) {
  // As on the CPU, nothing is contracted: the math headers ask for each fused multiply-add that they want.
  return {"--gpu-architecture=" + architecture, "--std=c++20", "--device-as-default-execution-space",
          "--fmad=false", "--disable-warnings"};
}

void check_nvrtc(int status, const char* task) {
  if (status != 0) fail("NVRTC failed to {} (status {})", task, status);
}

std::string run_nvrtc(const std::string& source, const std::vector<std::string>& options) {
  std::vector<const char*> names, texts, flags;
  for (const Header& header : embedded_headers()) {
    names.push_back(header.name);
    texts.push_back(header.text);
  }
  flags.reserve(options.size());
  for (const std::string& option : options) flags.push_back(option.c_str());
  Handle program = nullptr;
  check_nvrtc(nvrtc().create(&program, source.c_str(), "kernels.cu", static_cast<int>(names.size()),
                             texts.data(), names.data()),
              "take the source");
  const std::unique_ptr<Handle, int (*)(Handle*)> owner(&program, nvrtc().destroy);
  const auto fetch = [&](auto get_size, auto get) {
    std::size_t size = 0;
    check_nvrtc(get_size(program, &size), "give its result");
    std::string bytes(size, '\0');
    check_nvrtc(get(program, bytes.data()), "give its result");
    return bytes;
  };
  if (nvrtc().compile(program, static_cast<int>(flags.size()), flags.data()) != 0)
    fail("NVRTC failed to compile the kernels: {:.2000}", fetch(nvrtc().log_size, nvrtc().log).c_str());
  return fetch(nvrtc().binary_size, nvrtc().binary);
}

/// Empty if there is to be no cache.
fs::path cache_folder() {
  if (const char* folder = std::getenv("VARIATE_CUDA_CACHE")) return folder;
  if (const char* caches = std::getenv("XDG_CACHE_HOME"); caches != nullptr && *caches == '/')
    return fs::path(caches) / "variate/cuda";
  const char* home = std::getenv("HOME");
  return home != nullptr && *home == '/' ? fs::path(home) / ".cache/variate/cuda" : fs::path();
}

constexpr std::size_t digest_length = 16;
std::string digest(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(bytes));
}

/// A file holds its whole key, the binary's digest and the binary, so neither damage nor a clash of names can
/// give wrong code. Empty unless all is well.
std::string read_entry(const fs::path& file, const std::string& key) {
  std::ostringstream contents;
  contents << std::ifstream(file, std::ios::binary).rdbuf();
  const std::string entry = contents.str();
  if (!entry.starts_with(key) || entry.size() < key.size() + digest_length) return {};
  const std::string binary = entry.substr(key.size() + digest_length);
  return entry.substr(key.size(), digest_length) == digest(binary) ? binary : "";
}

/// Others see the whole file or none. A failure only means compiling again.
void write_entry(const fs::path& file, const std::string& key, const std::string& binary) {
  std::error_code error;
  fs::create_directories(file.parent_path(), error);
  const fs::path draft = fmt::format("{}.{}.{:x}", file.string(), getpid(),
                                     std::hash<std::thread::id>()(std::this_thread::get_id()));
  std::ofstream stream(draft, std::ios::binary);
  stream << key << digest(binary) << binary;
  stream.close();
  if (stream) fs::rename(draft, file, error);
  if (!stream || error) fs::remove(draft, error);
}

}  // namespace

std::string compile(const std::string& source, const std::string& architecture) {
  const std::vector<std::string> options = options_for(architecture);
  const fs::path folder = cache_folder();
  if (folder.empty()) return run_nvrtc(source, options);
  int major = 0, minor = 0;
  check_nvrtc(nvrtc().version(&major, &minor), "give its version");
  const std::string key = fmt::format("NVRTC {}.{} {}\nheaders {}\n{}", major, minor, fmt::join(options, " "),
                                      embedded_headers_digest(), source);
  const fs::path file = folder / (digest(key) + ".kernels");
  std::string binary = read_entry(file, key);
  if (binary.empty()) {
    binary = run_nvrtc(source, options);
    write_entry(file, key, binary);
  }
  return binary;
}

}  // namespace variate::cuda
