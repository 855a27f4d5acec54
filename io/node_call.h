#pragma once
// Matching a node's "args" and "attrs" to an op's signature.

#include <vector>

#include "variate/core/signature.h"
#include "variate/io/json.h"

namespace variate::io {

/// A parameter or an attr may be given by name, in "args" or in "attrs", or by position in "args".
struct NodeCall {
  /// What the positions stand for.
  enum class Positions { params, params_then_attrs };

  NodeCall(const Signature& signature, const Json& node, Positions positions);

  const Signature& signature;
  /// One for each parameter, then one for each further argument of a variadic op; null if it is left out.
  std::vector<const Json*> params;
  /// One for each of the signature's attrs; null if it is left out.
  std::vector<const Json*> attrs;

 private:
  void bind_positions(const Json::List& args, Positions positions);
  void bind(const std::string& name, const Json& value, const char* what);
  void bind_param(std::size_t index, const Json& value);
};

/// A string that is not one of the three numbers.
bool is_name(const Json& json);
bool is_list_of_names(const Json& json);

}  // namespace variate::io
