#include "variate/executor/cuda/libraries.h"

#include <dlfcn.h>

#include <cstdlib>
#include <vector>

#include "variate/core/fail.h"

namespace variate::cuda {
namespace {

/// A shared library, which stays loaded.
class Library {
 public:
  /// The file that the environment's `variable` names, or else the first of `files` that the system finds.
  Library(const char* title, const char* variable, std::vector<const char*> files) : title_(title) {
    if (const char* path = std::getenv(variable); path != nullptr && *path != '\0') files = {path};
    std::string reason;
    for (const char* file : files) {
      handle_ = dlopen(file, RTLD_NOW | RTLD_LOCAL);
      if (handle_ != nullptr) return;
      if (reason.empty()) reason = dlerror();
    }
    fail("cannot load {} ({}); install it, or set {} to its file", title, reason, variable);
  }

  template <class Function>
  void find(Function*& function, const char* symbol) const {
    function = reinterpret_cast<Function*>(dlsym(handle_, symbol));
    if (function == nullptr) fail("{} has no {}; Variate needs CUDA 12 or later", title_, symbol);
  }

 private:
  const char* title_;
  void* handle_ = nullptr;
};

#define VARIATE_FIND(member, symbol, ...) library.find(functions.member, #symbol);

Driver load_driver() {
  const Library library("NVIDIA's driver", "VARIATE_CUDA_DRIVER", {"libcuda.so.1"});
  Driver functions{};
  VARIATE_DRIVER_FUNCTIONS(VARIATE_FIND)
  return functions;
}

Nvrtc load_nvrtc() {
  const Library library("NVRTC", "VARIATE_NVRTC", {"libnvrtc.so.13", "libnvrtc.so.12"});
  Nvrtc functions{};
  VARIATE_NVRTC_FUNCTIONS(VARIATE_FIND)
  return functions;
}

Cublas load_cublas() {
  const Library library("cuBLAS", "VARIATE_CUBLAS", {"libcublas.so.13", "libcublas.so.12"});
  Cublas functions{};
  VARIATE_CUBLAS_FUNCTIONS(VARIATE_FIND)
  return functions;
}

}  // namespace

const Driver& driver() {
  static const Driver functions = load_driver();
  return functions;
}

const Nvrtc& nvrtc() {
  static const Nvrtc functions = load_nvrtc();
  return functions;
}

const Cublas& cublas() {
  static const Cublas functions = load_cublas();
  return functions;
}

void check(int status, const char* task) {
  if (status == 0) return;
  const char* text = nullptr;
  driver().error_text(status, &text);
  fail("CUDA failed to {}: {} (error {})", task, text != nullptr ? text : "no reason is given", status);
}

}  // namespace variate::cuda
