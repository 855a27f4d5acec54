#pragma once

#include <stdexcept>
#include <string>

namespace variate {

/// What Variate throws for bad input. The message names the place and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  /// For a handler that knows more of the place, and then throws the same error on.
  void reword(const std::string& message) { std::runtime_error::operator=(std::runtime_error(message)); }
};

/// A method, a gradient or a KL pair that has no formula.
class Unavailable : public Error {
 public:
  using Error::Error;
};

}  // namespace variate
