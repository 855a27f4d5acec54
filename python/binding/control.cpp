// Branches and loops in a graph. Each function is called as the graph is built, on a flat list of tensors.

#include "variate/ops/control.h"

#include "python/binding/topics.h"

namespace variate::python {

void bind_control(nb::module_& module) {
  module.def("cond", [](nb::handle predicate, nb::handle if_true, nb::handle if_false) {
    return wrap(cond(
        to_expr(predicate), [&] { return to_exprs(if_true()); }, [&] { return to_exprs(if_false()); }));
  });
  module.def("while_loop", [](nb::handle condition, nb::handle body, nb::handle values) {
    return wrap(while_loop([&](const Exprs& now) { return to_expr(condition(wrap(now))); },
                           [&](const Exprs& now) { return to_exprs(body(wrap(now))); }, to_exprs(values)));
  });
}

}  // namespace variate::python
