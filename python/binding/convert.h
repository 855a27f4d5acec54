#pragma once
// Between Python's objects and the library's. Each function throws for an object of the wrong kind.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "variate/core/fail.h"
#include "variate/core/program.h"
#include "variate/executor/feed.h"

namespace variate::python {

namespace nb = nanobind;
using namespace nb::literals;

/// The class variate.Tensor, which holds an Expr as `_node`.
nb::handle& tensor_class();
/// What Python's floats become when they meet no tensor.
DType& default_dtype();

/// A variate.Tensor, or a copy of a NumPy array. Python's numbers, and lists of them, are literals.
Expr to_expr(nb::handle value);
Exprs to_exprs(nb::handle values);
/// A variate.Tensor. In dynamic mode it is computed now.
nb::object wrap(const Expr& value);
nb::list wrap(const Exprs& values);
/// The same for an Expr that must stay the node that it is.
nb::object wrap_as_is(const Expr& value);

/// Whole numbers, in any sequence.
Shape to_shape(nb::handle dims);
nb::list to_list(const Shape& shape);
/// A name, or whatever NumPy takes for a dtype.
DType to_dtype(nb::handle dtype);
nb::object to_numpy(DType dtype);
/// An entry that is None is left out.
Attrs to_attrs(const nb::dict& attrs);

/// A copy of an array or a variate.Tensor, or of numbers in int64 or float64.
Tensor to_tensor(nb::handle value);
/// An array that shares the tensor's elements, and keeps them alive.
nb::object to_numpy(Tensor value, bool writable = true);

/// As `at_place`, for a TypeError too.
template <class Work>
auto converting(std::string_view place, Work&& work) {
  try {
    return at_place(place, work);
  } catch (const nb::builtin_exception& error) {
    throw nb::type_error(fmt::format("{}: {}", place, error.what()).c_str());
  }
}

/// A dict of feeds. Dense arrays are read where they lie, for as long as this lives. Python's numbers and
/// lists take their inputs' dtypes.
class BorrowedFeeds {
 public:
  explicit BorrowedFeeds(const nb::dict& values);
  const Feeds& feeds() const { return feeds_; }

 private:
  Feeds feeds_;
  std::vector<nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>> arrays_;
};

}  // namespace variate::python
