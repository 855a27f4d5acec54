// Maximum likelihood, and log densities for samplers.

#include "variate/fit/fit.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "python/binding/topics.h"
#include "variate/core/fail.h"
#include "variate/fit/log_density.h"
#include "variate/io/tensor_files.h"
#include "variate/ops/fed_sizes.h"

namespace variate::python {
namespace {

using Point = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

nb::dict to_dict(const Feeds& values) {
  nb::dict arrays;
  for (const Feed& each : values) arrays[each.name.c_str()] = to_numpy(each.value);
  return arrays;
}

auto by_parameter(Tensor Estimate::*column) {
  return [column](const Fit& found) {
    Feeds values;
    for (const Estimate& each : found.estimates) values.emplace_back(each.name, (each.*column).clone());
    return to_dict(values);
  };
}

/// As from a file, numbers are accepted if they fit their inputs' dtypes.
Feeds fitted_to(const Program& program, Feeds feeds) {
  for (Feed& feed : feeds) {
    const Expr& input = program.input(feed.name);
    if (feed.is_literal || feed.on_device || is_size_input(input)) continue;
    feed.value = at_place("feed '" + feed.name + "'", [&] { return feed.value.to(input.dtype()); });
  }
  return feeds;
}

Fit fit_in_python(const Program& program, nb::handle objective, const nb::dict& feed, double level,
                  const Executor& executor) {
  const BorrowedFeeds borrowed(feed);
  const Expr value = to_expr(objective);
  const nb::gil_scoped_release unlocked;
  return fit(program, value, fitted_to(program, borrowed.feeds()), {level, executor});
}

/// A density with the arrays that it reads.
struct BoundDensity : BorrowedFeeds, LogDensity {
  BoundDensity(const Program& program, nb::handle log_density, const nb::dict& feed, const Executor& executor)
      : BorrowedFeeds(feed),
        LogDensity(program, to_expr(log_density), fitted_to(program, feeds()), executor) {}
};

nb::tuple value_and_gradient(BoundDensity& density, const Point& point) {
  if (point.size() != density.names().size())
    fail("the point has {} numbers, expected {}", point.size(), density.dim());
  Tensor gradient(DType::float64, {density.dim()});
  const LogDensity::Result result =
      density.value_and_gradient({point.data(), point.size()}, {gradient.data<double>(), point.size()});
  return nb::make_tuple(result.value, to_numpy(std::move(gradient)));
}

}  // namespace

void bind_fit(nb::module_& module) {
  module.def("fit", &fit_in_python);
  module.def("load_feeds", [](const std::string& path, const Program& program) {
    return to_dict(load_feeds(path, program.inputs()));
  });

  nb::class_<Fit>(module, "Fit")
      .def_ro("converged", &Fit::converged)
      .def_ro("message", &Fit::message)
      .def_ro("objective", &Fit::objective)
      .def_prop_ro("estimates", by_parameter(&Estimate::value))
      .def_prop_ro("standard_errors", by_parameter(&Estimate::standard_error))
      .def_prop_ro("low", by_parameter(&Estimate::low))
      .def_prop_ro("high", by_parameter(&Estimate::high))
      .def_prop_ro("covariance", [](const Fit& found) { return to_numpy(found.covariance); })
      .def_prop_ro("table", [](const Fit& found) { return to_string(found); });

  nb::class_<BoundDensity>(module, "LogDensity")
      .def(nb::init<const Program&, nb::handle, const nb::dict&, const Executor&>())
      .def("names", &LogDensity::names)
      .def("value_and_gradient", &value_and_gradient)
      .def("error", &LogDensity::error)
      .def("constrain",
           [](BoundDensity& density, const Point& point) {
             return to_dict(density.constrain({point.data(), point.size()}));
           })
      .def("unconstrain", [](const BoundDensity& density, const nb::dict& values) {
        return to_numpy(Tensor(density.unconstrain(BorrowedFeeds(values).feeds())));
      });
}

}  // namespace variate::python
