#pragma once

#include <span>
#include <string>

namespace variate::cuda {

/// A file that generated source may include, as it was when the library was built.
struct Header {
  const char *name, *text;
};
std::span<const Header> embedded_headers();
/// The SHA-256 of them all.
const char* embedded_headers_digest();

/// Machine code for a GPU of this architecture, such as "sm_90". It comes from the cache on disk, or else
/// from NVRTC, and then goes into the cache. It needs no GPU.
std::string compile(const std::string& source, const std::string& architecture);

}  // namespace variate::cuda
