#pragma once

#include <string>

#include "variate/core/tensor.h"

namespace variate::cli {

/// A few lines on all the elements of a tensor: moments, quantiles and a histogram.
std::string summary_of(const std::string& name, const Tensor& tensor);

}  // namespace variate::cli
