#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include "variate/core/tensor.h"
#include "variate/executor/device_tensor.h"

namespace variate {

/// The value of one input for a run. A tensor must have the input's dtype, and is read where it lies.
struct Feed {
  Feed(std::string name, Tensor value) : name(std::move(name)), value(std::move(value)) {}
  /// For an Executor on the same GPU.
  Feed(std::string name, const DeviceTensor& value)
      : name(std::move(name)), value(value.alias()), on_device(std::make_shared<DeviceTensor>(value)) {}
  /// A plain number has no dtype of its own, and takes the input's.
  template <class T>
  requires std::is_arithmetic_v<T> Feed(std::string name, T number)
      : name(std::move(name)),
        value(static_cast<std::conditional_t<std::is_integral_v<T>, std::int64_t, double>>(number)),
        is_literal(true) {}

  std::string name;
  Tensor value;
  bool is_literal = false;
  /// Set if the value is on a GPU. `value` is then its alias, of which only the dtype and shape may be read.
  std::shared_ptr<const DeviceTensor> on_device;
};

using Feeds = std::vector<Feed>;

}  // namespace variate
