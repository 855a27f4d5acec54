#pragma once

#include <stdexcept>

namespace variate {

/// What Variate throws for bad input. The message names the place and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace variate
