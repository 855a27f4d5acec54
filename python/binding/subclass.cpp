#include "python/binding/subclass.h"

#include <nanobind/stl/string.h>

#include "python/binding/eager.h"
#include "variate/core/fail.h"
#include "variate/distributions/family.h"

namespace variate::python {
namespace {

/// A Python object, in the one kind of parameter that can hold it.
struct Callable {
  Expr operator()(const Expr& x) const {
    const Tracing tracing;
    return to_expr(object(wrap_as_is(x.type().weak ? with_type_of(x, {default_dtype()}) : x)));
  }

  nb::object object;
};

struct PythonLaw {
  TensorFunction holder;
  Expr zero;
  Shape shape;
  Distribution inherited;
  static constexpr auto name = "Distribution";
  static constexpr std::array params{Param{"object", &PythonLaw::holder},
                                     Param{"zero", &PythonLaw::zero, real}, Param{"shape", &PythonLaw::shape},
                                     Param{"inherited", &PythonLaw::inherited, Need::optional}};

  nb::handle object() const { return holder.target<Callable>()->object; }
  bool has(Method method) const {
    return nb::cast<bool>(object().attr("_defines")(std::string(name_of(method))));
  }

  Support support() const {
    const Constraint& kind = constraint_named(nb::cast<std::string>(object().attr("support")));
    const int rank = to_shape(object().attr("event_shape")).rank();
    if (rank < kind.event_rank) fail("the support {} needs an event of {} axes", kind.name, kind.event_rank);
    return Support(kind).widened_by(rank - kind.event_rank);
  }
  Expr like() const { return broadcast_to(zero, shape); }

  Expr log_prob(const Expr& x) const { return at("log_prob", x); }
  Expr prob(const Expr& x) const { return at("prob", x); }
  Expr cdf(const Expr& x) const { return at("cdf", x); }
  Expr log_cdf(const Expr& x) const { return at("log_cdf", x); }
  Expr survival_function(const Expr& x) const { return at("survival_function", x); }
  Expr log_survival_function(const Expr& x) const { return at("log_survival_function", x); }
  Expr quantile(const Expr& p) const { return at("quantile", p); }
  Expr log_prob_between(const Expr& low, const Expr& high) const { return at("log_prob_between", low, high); }
  Expr mean() const { return at("mean"); }
  Expr variance() const { return at("variance"); }
  Expr stddev() const { return at("stddev"); }
  Expr mode() const { return at("mode"); }
  Expr entropy() const { return at("entropy"); }
  Expr covariance() const { return at("covariance"); }
  Expr sample(Noise& noise) const { return call("sample", sample_shape(noise)); }
  Expr rsample(Noise& noise) const { return call("rsample", sample_shape(noise)); }
  bool has_kl_with(const PythonLaw& q) const { return !object().attr("_kl_with")(q.object()).is_none(); }
  Expr kl_divergence(const PythonLaw& q) const {
    const Tracing tracing;
    return to_expr(object().attr("_kl_with")(q.object())(object(), q.object()));
  }

 private:
  template <class... Args>
  Expr call(const char* method, const Args&... args) const {
    const Tracing tracing;
    return with_type_of(to_expr(object().attr("_formula")(method, args...)), zero.type());
  }
  template <class... Values>
  Expr at(const char* method, const Values&... values) const {
    return call(method, wrap_as_is(with_type_of(values, zero.type()))...);
  }
  nb::list sample_shape(const Noise& noise) const {
    const Shape& wanted = noise.like().shape();
    if (!may_match(wanted.tail(shape.rank()), shape))
      fail("a subclass whose draws have the shape {} cannot give {}; broadcast its parameters", shape,
           wanted);
    return to_list(wanted.head(wanted.rank() - shape.rank()));
  }
};

struct ExtendedLaw : PythonLaw {
  Distribution equivalent() const { return inherited; }
  Support support() const { return inherited.support(); }
  Expr like() const { return inherited.like(); }
};

}  // namespace

TensorFunction traced(nb::handle function) { return Callable{nb::borrow(function)}; }

Distribution from_subclass(nb::handle object, const Type& draw, const Argument& inherited) {
  const Argument holder = Callable{nb::borrow(object)}, zero = cast(0, draw.dtype);
  if (inherited.is_set()) return Family<ExtendedLaw>(holder, zero, draw.shape, inherited);
  return Family<PythonLaw>(holder, zero, draw.shape);
}

}  // namespace variate::python
