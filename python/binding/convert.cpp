#include "python/binding/convert.h"

#include <nanobind/stl/string.h>

#include "python/binding/dlpack.h"
#include "python/binding/eager.h"
#include "python/binding/gpu.h"
#include "variate/core/fail.h"
#include "variate/core/primitives.h"
#include "variate/distributions/formula.h"

namespace variate::python {
namespace {

using Array = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

constexpr std::array dtypes{DType::float32, DType::float64, DType::int32, DType::int64, DType::boolean};

nb::handle numpy() {
  static const nb::handle module = nb::module_::import_("numpy").release();
  return module;
}

bool is_tensor(nb::handle value) {
  return PyObject_TypeCheck(value.ptr(), reinterpret_cast<PyTypeObject*>(tensor_class().ptr()));
}

const Expr& node_of(nb::handle tensor) { return nb::cast<const Expr&>(tensor.attr("_node")); }

bool is_sequence(nb::handle value) {
  return nb::isinstance<nb::list>(value) || nb::isinstance<nb::tuple>(value);
}

/// NumPy's scalars count: they are mostly constants such as np.log(2), which must not widen a tensor.
bool is_literal(nb::handle value) {
  static const nb::handle scalar = nb::object(numpy().attr("generic")).release();
  return PyFloat_Check(value.ptr()) || PyLong_Check(value.ptr()) || is_sequence(value) ||
         nb::isinstance(value, scalar);
}

/// A view of the value's elements, which `array` keeps alive. They are copied only if they are not dense.
Tensor view_of(nb::handle value, Array& array) {
  if (is_tensor(value)) return value_of(node_of(value));
  if (PyBool_Check(value.ptr())) return Tensor(nb::cast<bool>(value));
  if (PyFloat_CheckExact(value.ptr())) return Tensor(nb::cast<double>(value));
  if (std::int64_t whole = 0; PyLong_CheckExact(value.ptr()) && nb::try_cast(value, whole))
    return Tensor(whole);
  const bool is_array = !is_sequence(value) && nb::try_cast(value, array);
  if (is_array || nb::try_cast(numpy().attr("array")(value, "order"_a = "C"), array)) {
    if (const std::optional<DType> dtype = from_dlpack(array.dtype())) {
      const Shape shape(std::span(array.shape_ptr(), array.ndim()));
      return with_type(*dtype,
                       [&]<class T>(T) { return Tensor::view(static_cast<const T*>(array.data()), shape); });
    }
  }
  const nb::str message =
      nb::str("got {} of dtype {}, expected float32, float64, int32, int64 or bool")
          .format(value.type().attr("__name__"), numpy().attr("asarray")(value).attr("dtype"));
  throw nb::type_error(message.c_str());
}

Attr to_attr(const std::string& name, nb::handle value) {
  if (name == "dtype") return to_dtype(value);
  if (PyBool_Check(value.ptr())) return nb::cast<bool>(value);
  if (nb::isinstance<nb::str>(value)) return nb::cast<std::string>(value);
  if (is_sequence(value)) return to_shape(value);
  const Tensor numbers = to_tensor(value);
  if (!numbers.shape().empty()) return Shape(numbers.to_vector<std::int64_t>());
  return is_float(numbers.dtype()) ? Attr(numbers.item<double>()) : Attr(numbers.item<std::int64_t>());
}

/// No Python tensor is a literal, and under `no_grad` none has a gradient, in static mode either.
Expr as_result(const Expr& value) {
  const Expr typed = value.type().weak ? with_type_of(value, {default_dtype()}) : value;
  return keeps_history() || Program::current() == nullptr ? typed : stop_gradient(typed);
}

}  // namespace

nb::handle& tensor_class() {
  static nb::handle type;
  return type;
}

DType& default_dtype() {
  static DType dtype = DType::float32;
  return dtype;
}

Expr to_expr(nb::handle value) {
  if (is_tensor(value))
    return Program::current() != nullptr ? without_history(node_of(value)) : node_of(value);
  return is_literal(value) ? literal(to_tensor(value)) : Expr(to_tensor(value));
}

Exprs to_exprs(nb::handle values) {
  Exprs each;
  for (const nb::handle value : values) each.push_back(to_expr(value));
  return each;
}

nb::object wrap_as_is(const Expr& value) { return tensor_class()(nb::cast(value, nb::rv_policy::copy)); }

nb::object wrap(const Expr& value) {
  return wrap_as_is(is_eager() ? computed({as_result(value)})[0] : as_result(value));
}

nb::list wrap(const Exprs& values) {
  Exprs each;
  for (const Expr& value : values) each.push_back(as_result(value));
  nb::list tensors;
  for (const Expr& value : is_eager() ? computed(each) : each) tensors.append(wrap_as_is(value));
  return tensors;
}

Shape to_shape(nb::handle dims) {
  Shape shape;
  for (const nb::handle dim : dims) {
    shape.push_back(PyLong_Check(dim.ptr()) ? nb::cast<std::int64_t>(dim)
                                            : to_tensor(dim).item<std::int64_t>());
  }
  return shape;
}

nb::list to_list(const Shape& shape) {
  nb::list dims;
  for (const std::int64_t dim : shape) dims.append(dim);
  return dims;
}

nb::object to_numpy(DType dtype) {
  static std::array<nb::handle, dtypes.size()> made;
  nb::handle& object = made[static_cast<int>(dtype)];
  if (!object) object = numpy().attr("dtype")(std::string(name_of(dtype))).release();
  return nb::borrow(object);
}

DType to_dtype(nb::handle dtype) {
  for (const DType known : dtypes) {
    if (dtype.is(to_numpy(known))) return known;
  }
  const nb::object name =
      nb::isinstance<nb::str>(dtype) ? nb::borrow(dtype) : numpy().attr("dtype")(dtype).attr("name");
  return dtype_named(nb::cast<std::string>(name));
}

Attrs to_attrs(const nb::dict& attrs) {
  Attrs converted;
  for (const auto entry : attrs) {
    if (entry.second.is_none()) continue;
    const auto name = nb::cast<std::string>(entry.first);
    converted.set(name, converting(name, [&] { return to_attr(name, entry.second); }));
  }
  return converted;
}

Tensor to_tensor(nb::handle value) {
  Array array;
  Tensor view = view_of(value, array);
  return view.is_sole_owner() ? std::move(view) : view.clone();
}

nb::object to_numpy(Tensor value, bool writable) {
  const std::vector<std::size_t> dims(value.shape().begin(), value.shape().end());
  const auto* kept = new Tensor(std::move(value));
  const nb::capsule owner(kept, [](void* tensor) noexcept { delete static_cast<Tensor*>(tensor); });
  const auto array = [&]<class... Traits>(Traits...) {
    void* data = const_cast<std::byte*>(kept->bytes());
    return nb::ndarray<nb::numpy, Traits...>(data, dims.size(), dims.data(), owner, nullptr,
                                             dlpack_dtype(kept->dtype()))
        .cast();
  };
  return writable ? nb::object(array()) : nb::object(array(nb::ro()));
}

BorrowedFeeds::BorrowedFeeds(const nb::dict& values) {
  feeds_.reserve(values.size());
  arrays_.reserve(values.size());
  for (const auto entry : values) {
    const auto name = nb::cast<std::string>(entry.first);
    const auto feed = [&] {
      if (const std::optional<DeviceTensor> on_device = on_gpu(entry.second)) return Feed(name, *on_device);
      return Feed(name, view_of(entry.second, arrays_.emplace_back()));
    };
    feeds_.push_back(converting("feed '" + name + "'", feed));
    feeds_.back().is_literal = is_literal(entry.second);
  }
}

}  // namespace variate::python
