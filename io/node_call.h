#pragma once
// Matching a node's "args" and "attrs" to an op's signature.

#include <vector>

#include "variate/core/signature.h"
#include "variate/io/json.h"

namespace variate::io {

/// Either may be given as the other: by name in "args" or in "attrs", or by position with the attrs after
/// the parameters.
struct NodeCall {
  NodeCall(const Signature& signature, const Json& node);

  const Signature& signature;
  /// One for each parameter, then one for each further argument of a variadic op; null if it is left out.
  std::vector<const Json*> params;
  /// One for each of the signature's attrs; null if it is left out.
  std::vector<const Json*> attrs;

 private:
  void bind_positions(const Json::List& args);
  void bind_names(const Json::Object& members, const char* what);
  void bind_param(std::size_t index, const Json& value);
};

/// A string that is not one of the three numbers.
bool is_name(const Json& json);
bool is_list_of_names(const Json& json);

}  // namespace variate::io
