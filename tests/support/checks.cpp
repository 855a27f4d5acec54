#include "tests/support/checks.h"

#include <fmt/ranges.h>

#include <cmath>
#include <regex>

namespace variate::test {

bool holds(const Tensor& got, const Shape& shape, const Numbers& want, double tolerance) {
  const Numbers values = got.to_vector<double>();
  const auto agree = [&](double a, double b) {
    return std::isfinite(b) ? std::abs(a - b) <= tolerance * std::abs(b)
                            : a == b || (std::isnan(a) && std::isnan(b));
  };
  if (got.shape() == shape && std::ranges::equal(values, want, agree)) return true;
  MESSAGE(fmt::format("got {} in shape {}", values, to_string(got.shape())));
  return false;
}

std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return std::regex_replace(error.what(), std::regex(R"(\w+\.(cpp|h):\d+: )"), "");
  }
  return "no error";
}

std::string project_file(const std::string& relative) { return SOURCE_DIR "/" + relative; }

}  // namespace variate::test
