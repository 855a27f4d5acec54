#pragma once
// Families and functions that are written in Python, as the library's own.

#include "python/binding/convert.h"
#include "variate/distributions/distribution.h"

namespace variate::python {

/// Calls `function` with a variate.Tensor.
TensorFunction traced(nb::handle function);

/// The distribution whose formulas are the methods of `object`, a variate.distribution.Distribution. `draw`
/// is the type of one draw. `inherited` is the built-in family that it extends, if it does.
Distribution from_subclass(nb::handle object, const Type& draw, const Argument& inherited);

}  // namespace variate::python
