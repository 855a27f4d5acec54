#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace variate {

class Attrs;

/// How an op is called by name.
struct Signature {
  /// Both lists are names separated by spaces. A parameter that ends in '?' is optional, and a last one
  /// that ends in "..." takes any number of arguments.
  Signature(std::string_view name, std::string_view params, std::string_view attrs = "");

  void check_count(std::size_t args) const;
  void check_names(const Attrs& given) const;

  std::string name;
  /// Without their marks.
  std::vector<std::string> params;
  std::vector<std::string> attrs;
  std::size_t required = 0;
  bool variadic = false;
};

}  // namespace variate
