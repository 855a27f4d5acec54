#pragma once
// NumPy's .npy format.

#include <string>
#include <string_view>

#include "variate/core/tensor.h"
#include "variate/executor/communicator.h"

namespace variate::io {

/// Reads any version, byte order and axis order. Narrow and unsigned numbers widen to a dtype that holds
/// them.
Tensor parse_npy(std::string_view bytes, const Share& share = {});
/// The same, but a read-only view of the bytes if they hold the elements as a tensor would.
Tensor view_npy(std::string_view bytes, const Share& share = {});

/// What comes before the tensor's own bytes in its file.
std::string npy_header(const Tensor& tensor);

}  // namespace variate::io
