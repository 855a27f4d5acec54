// NVRTC and cuBLAS.

#include "variate/executor/cuda/libraries.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "tests/cuda/stand_in/stand_in.h"

using namespace variate::cuda;

namespace stand_in {
namespace {

struct Compilation {
  std::filesystem::path folder = make_folder();
  std::string log, binary;
};
Compilation& compilation(Handle handle) { return *static_cast<Compilation*>(handle); }

std::string contents(const std::filesystem::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return bytes.str();
}

template <class T>
struct Matrices {
  /// Stored by columns.
  T& at(std::int64_t member, std::int64_t row, std::int64_t column) const {
    return data[member * gap + (operation == transposed ? row * leading + column : column * leading + row)];
  }
  void check(std::int64_t rows, std::int64_t columns) const {
    expect(is_on_device(data) && leading >= (operation == transposed ? columns : rows),
           "a matrix must be on the GPU, with columns that do not overlap");
  }

  T* data;
  std::int64_t leading, gap;
  int operation = as_stored;
};

template <class T>
int multiply(Handle handle, int a_operation, int b_operation, std::int64_t m, std::int64_t n, std::int64_t k,
             const T* alpha, const T* a_data, std::int64_t a_leading, long long a_gap, const T* b_data,
             std::int64_t b_leading, long long b_gap, const T* beta, T* c_data, std::int64_t c_leading,
             long long c_gap, std::int64_t count) {
  const Matrices<const T> a{a_data, a_leading, a_gap, a_operation}, b{b_data, b_leading, b_gap, b_operation};
  const Matrices<T> c{c_data, c_leading, c_gap};
  a.check(m, k);
  b.check(k, n);
  c.check(m, n);
  enqueue(*static_cast<Handle*>(handle), [=, scale = *alpha, kept = *beta] {
    ++counts().products;
    for (std::int64_t at = 0; at < count * m * n; ++at) {
      const std::int64_t member = at / (m * n), row = at % m, column = at / m % n;
      double total = 0;
      for (std::int64_t l = 0; l < k; ++l) total += a.at(member, row, l) * b.at(member, l, column);
      T& entry = c.at(member, row, column);
      entry = static_cast<T>(scale * total + (kept == 0 ? 0 : kept * entry));
    }
  });
  return 0;
}

}  // namespace

std::filesystem::path make_folder() {
  std::string name = std::filesystem::temp_directory_path() / "variate-kernels-XXXXXX";
  expect(mkdtemp(name.data()) != nullptr, "a temporary folder can be made");
  return name;
}

extern "C" {

#define DECLARE(member, symbol, ...) int symbol(__VA_ARGS__);
VARIATE_NVRTC_FUNCTIONS(DECLARE)
VARIATE_CUBLAS_FUNCTIONS(DECLARE)

/// No NVRTC has this version, so the cache keeps the two kinds of binary apart.
int nvrtcVersion(int* major, int* minor) { return *major = *minor = 0; }

int nvrtcCreateProgram(Handle* handle, const char* source, const char*, int count, const char* const* texts,
                       const char* const* names) {
  const std::filesystem::path& folder = compilation(*handle = new Compilation).folder;
  std::ofstream(folder / "kernels.cpp") << source;
  for (int i = 0; i < count; ++i) {
    std::filesystem::create_directories((folder / names[i]).parent_path());
    std::ofstream(folder / names[i]) << texts[i];
  }
  return 0;
}

int nvrtcDestroyProgram(Handle* handle) {
  std::filesystem::remove_all(compilation(*handle).folder);
  delete &compilation(*handle);
  return 0;
}

int nvrtcCompileProgram(Handle handle, int, const char* const*) {
  Compilation& job = compilation(handle);
  ++counts().compilations;
  const std::string command = "cd '" + job.folder.string() + "' && " COMPILE_COMMAND " >log 2>&1";
  const int status = std::system(command.c_str());
  job.log = contents(job.folder / "log");
  const std::string library = contents(job.folder / "kernels.so");
  const std::streamsize bytes = std::ssize(library);
  job.binary = std::string(reinterpret_cast<const char*>(&bytes), sizeof bytes) + library;
  return status;
}

int nvrtcGetProgramLogSize(Handle handle, std::size_t* size) {
  *size = compilation(handle).log.size();
  return 0;
}
int nvrtcGetProgramLog(Handle handle, char* log) {
  std::ranges::copy(compilation(handle).log, log);
  return 0;
}
int nvrtcGetCUBINSize(Handle handle, std::size_t* size) {
  *size = compilation(handle).binary.size();
  return 0;
}
int nvrtcGetCUBIN(Handle handle, char* binary) {
  std::ranges::copy(compilation(handle).binary, binary);
  return 0;
}

/// A handle holds its stream.
int cublasCreate_v2(Handle* handle) {
  ++counts().cublas_handles;
  *handle = new Handle(nullptr);
  return 0;
}
int cublasSetStream_v2(Handle handle, Handle stream) {
  *static_cast<Handle*>(handle) = stream;
  return 0;
}
int cublasSetWorkspace_v2(Handle, void* workspace, std::size_t) {
  expect(reinterpret_cast<std::uintptr_t>(workspace) % 256 == 0, "a workspace is aligned to 256 bytes");
  return 0;
}

#define DEFINE_PRODUCT(symbol, T)                                                                            \
  int symbol(Handle handle, int a_operation, int b_operation, std::int64_t m, std::int64_t n,                \
             std::int64_t k, const T* alpha, const T* a, std::int64_t lda, long long a_gap, const T* b,      \
             std::int64_t ldb, long long b_gap, const T* beta, std::add_pointer_t<T> c, std::int64_t ldc,    \
             long long c_gap, std::int64_t count) {                                                          \
    return multiply(handle, a_operation, b_operation, m, n, k, alpha, a, lda, a_gap, b, ldb, b_gap, beta, c, \
                    ldc, c_gap, count);                                                                      \
  }
DEFINE_PRODUCT(cublasSgemmStridedBatched_64, float)
DEFINE_PRODUCT(cublasDgemmStridedBatched_64, double)

}  // extern "C"

}  // namespace stand_in
