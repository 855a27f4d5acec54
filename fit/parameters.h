#pragma once

#include <string>

#include "variate/core/program.h"
#include "variate/fit/initializers.h"

namespace variate {

/// Declares a parameter of the current Program, which the startup program initializes. `constraint` names the
/// set that optimizers and fits keep it in. An empty name stands for `unique_name("parameter")`. With no
/// initializer, an unconstrained float starts from `xavier_uniform`, as in Paddle, and any other at `centre`.
Expr create_parameter(const std::string& name, const Shape& shape, DType dtype = DType::float32,
                      const std::optional<Initializer>& initializer = {},
                      const std::string& constraint = "real");

/// "prefix_0", then "prefix_1" and so on, counted through the process.
std::string unique_name(const std::string& prefix);

/// A parameter for `Program::add_parameter`, with an initial value that is checked against the constraint: at
/// once if it is a constant, and otherwise when the startup program runs.
Parameter make_parameter(const std::string& name, const Shape& shape, DType dtype,
                         const Initializer& initializer, const std::string& constraint = "real");

/// `value` in the parameter's dtype. Throws unless it has the parameter's shape and lies in its set.
Tensor value_for(const Parameter& parameter, const Tensor& value);

/// `value`, in any run in which it lies in the set. The set "real" takes anything.
Expr checked_in(const std::string& constraint, const Expr& value, const std::string& subject);

/// The numbers that an initial value repeats, or null if it is computed.
const Tensor* initial_numbers(const Parameter& parameter);

}  // namespace variate
