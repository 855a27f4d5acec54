#pragma once
// Paddle's program file: PIR, its intermediate representation, as JSON.

#include <optional>
#include <string>
#include <vector>

#include "variate/core/expr.h"
#include "variate/io/json.h"

namespace variate::paddle {

/// One result of an operation, as the file declares it.
struct Result {
  std::int64_t id = 0;
  bool is_list = false;
  /// That of the tensor, or of each in the list. Empty where Variate has no such type.
  std::vector<std::optional<Type>> types;
};

struct Operation {
  /// Without its dialect for Paddle's own ops, and otherwise as in "builtin.split".
  std::string name;
  /// The ids of earlier results; 0 for an operand that is left out.
  std::vector<std::int64_t> operands;
  std::vector<Result> results;
  /// A list of integers is a Shape if it is short enough, and any other list a Tensor.
  Attrs attrs;
  /// The name of an attr whose kind Attrs cannot hold, if there is one.
  std::string unreadable_attr;
  /// The bodies of a control-flow op.
  std::vector<std::vector<Operation>> blocks;
  /// Whether the value lies in the .pdiparams file, under the attr "name".
  bool is_stored = false;
  bool trainable = false;
};

/// The operations of the program's outermost block, in order.
std::vector<Operation> read_pir(const io::Json& file);

}  // namespace variate::paddle
