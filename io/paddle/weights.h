#pragma once

#include <map>
#include <string>
#include <string_view>

#include "variate/core/expr.h"

namespace variate::paddle {

/// The tensors of a .pdiparams file. It holds no names: they lie in the order of their names, and each must
/// have the type that the program declares.
std::map<std::string, Tensor> read_weights(std::string_view bytes,
                                           const std::map<std::string, Type>& declared);

}  // namespace variate::paddle
