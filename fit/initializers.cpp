#include "variate/fit/initializers.h"

#include <fmt/ranges.h>

#include <cmath>

#include "variate/core/fail.h"
#include "variate/core/names.h"
#include "variate/core/signature.h"
#include "variate/distributions/families/truncated_normal.h"
#include "variate/distributions/transform.h"

namespace variate {
namespace {

struct Fans {
  explicit Fans(const Shape& shape) {
    if (shape.empty()) return;
    const int first = shape.rank() > 2 ? 1 : 0, second = shape.rank() == 2 ? 1 : 0;
    const std::int64_t field = shape.rank() > 2 ? shape.from(2).size() : 1;
    // An empty parameter has no fan, and needs none.
    in = static_cast<double>(std::max<std::int64_t>(1, shape[first] * field));
    out = static_cast<double>(std::max<std::int64_t>(1, shape[second] * field));
  }

  double in = 1, out = 1;
};

double xavier_deviation(const Initializer::Xavier& xavier, const Fans& fans) {
  return xavier.gain * std::sqrt(2 / (xavier.fan_in.value_or(fans.in) + xavier.fan_out.value_or(fans.out)));
}

double gain_of(const std::string& nonlinearity, double negative_slope) {
  if (nonlinearity == "relu") return std::sqrt(2.0);
  if (nonlinearity == "leaky_relu") return std::sqrt(2 / (1 + negative_slope * negative_slope));
  if (nonlinearity == "tanh") return 5.0 / 3;
  if (nonlinearity == "selu") return 0.75;
  if (nonlinearity == "sigmoid" || nonlinearity == "linear" || nonlinearity.starts_with("conv")) return 1;
  fail("the nonlinearity is '{}', expected relu, leaky_relu, tanh, selu, sigmoid or linear", nonlinearity);
}

double kaiming_deviation(const Initializer::Kaiming& kaiming, const Fans& fans) {
  const bool outwards = kaiming.mode == "fan_out";
  if (!outwards && kaiming.mode != "fan_in")
    fail("the mode is '{}', expected fan_in or fan_out", kaiming.mode);
  if (outwards && kaiming.fan_in) fail("fan_in is given, but the mode is fan_out");
  return gain_of(kaiming.nonlinearity, kaiming.negative_slope) /
         std::sqrt(outwards ? fans.out : kaiming.fan_in.value_or(fans.in));
}

Initializer normal_with(double deviation) { return Initializer::normal(0, deviation); }
Initializer uniform_with(double deviation) {
  return Initializer::uniform(-std::sqrt(3.0) * deviation, std::sqrt(3.0) * deviation);
}

/// Draws around 0, with a standard deviation that depends on the shape.
template <class Settings>
Initializer by_fans(Initializer (*law)(double), double (*deviation)(const Settings&, const Fans&),
                    const Settings& settings) {
  return Initializer(
      [=](const Shape& shape, DType dtype) { return law(deviation(settings, Fans(shape)))(shape, dtype); });
}

std::optional<double> number_if_given(const Attrs& attrs, std::string_view name) {
  return attrs.has(name) ? std::optional(attrs.number(name)) : std::nullopt;
}

Initializer::Xavier xavier_of(const Attrs& a) {
  return {number_if_given(a, "fan_in"), number_if_given(a, "fan_out"), a.number("gain", 1)};
}

Initializer::Kaiming kaiming_of(const Attrs& a) {
  Initializer::Kaiming kaiming{number_if_given(a, "fan_in"), a.number("negative_slope", 0)};
  if (a.has("nonlinearity")) kaiming.nonlinearity = a.text("nonlinearity");
  if (a.has("mode")) kaiming.mode = a.text("mode");
  return kaiming;
}

}  // namespace

Initializer Initializer::assign(const Expr& value) {
  return Initializer([value](const Shape& shape, DType dtype) {
    // Unlike `cast`, this refuses a number that does not fit.
    const Tensor* numbers = constant_value(value);
    const Expr typed = numbers != nullptr ? Expr(numbers->to(dtype)) : cast(value, dtype);
    return typed.shape() == shape ? typed : broadcast_to(typed, shape);
  });
}

Initializer Initializer::uniform(double low, double high) {
  if (!(low <= high && std::isfinite(high - low)))
    fail("the range is from {} to {}, expected finite ends in order", low, high);
  return Initializer(
      [=](const Shape& shape, DType dtype) { return low + (high - low) * random_uniform(shape, dtype); });
}

Initializer Initializer::normal(double mean, double std) {
  if (!(std >= 0 && std::isfinite(mean + std)))
    fail("the mean is {} and std is {}, expected finite numbers and a std of 0 or more", mean, std);
  return Initializer(
      [=](const Shape& shape, DType dtype) { return mean + std * random_normal(shape, dtype); });
}

Initializer Initializer::truncated_normal(double mean, double std, double a, double b) {
  return Initializer([=](const Shape& shape, DType dtype) {
    return TruncatedNormal(full({}, mean, dtype), std, a, b).sample(shape);
  });
}

Initializer Initializer::xavier_uniform(const Xavier& settings) {
  return by_fans(uniform_with, xavier_deviation, settings);
}

Initializer Initializer::xavier_normal(const Xavier& settings) {
  return by_fans(normal_with, xavier_deviation, settings);
}

Initializer Initializer::kaiming_uniform(const Kaiming& settings) {
  return by_fans(uniform_with, kaiming_deviation, settings);
}

Initializer Initializer::kaiming_normal(const Kaiming& settings) {
  return by_fans(normal_with, kaiming_deviation, settings);
}

Initializer Initializer::centre(const std::string& constraint) {
  return Initializer([&set = constraint_named(constraint)](const Shape& shape, DType dtype) {
    if (set.joint == nullptr && (set.whole || set.low == -infinity)) return assign(0)(shape, dtype);
    const Transform onto = at_place("an initial value is needed", [&] { return set.onto(); });
    const Expr event = shape_only(shape.tail(std::min(set.event_rank, shape.rank())));
    return assign(onto.forward(full(onto.inverse(event).shape(), 0, DType::float64)).eval())(shape, dtype);
  });
}

Initializer Initializer::named(std::string_view name, const Attrs& settings) {
  struct Entry {
    const char *name, *settings;
    Initializer (*make)(const Attrs&);
  };
  constexpr auto xavier = "fan_in fan_out gain", kaiming = "fan_in negative_slope nonlinearity mode";
  static constexpr Entry entries[] = {
      {"Constant", "value", [](const Attrs& a) { return constant(a.number("value", 0)); }},
      {"Uniform", "low high",
       [](const Attrs& a) { return uniform(a.number("low", -1), a.number("high", 1)); }},
      {"Normal", "mean std", [](const Attrs& a) { return normal(a.number("mean", 0), a.number("std", 1)); }},
      {"TruncatedNormal", "mean std a b",
       [](const Attrs& a) {
         return truncated_normal(a.number("mean", 0), a.number("std", 1), a.number("a", -2),
                                 a.number("b", 2));
       }},
      {"XavierUniform", xavier, [](const Attrs& a) { return xavier_uniform(xavier_of(a)); }},
      {"XavierNormal", xavier, [](const Attrs& a) { return xavier_normal(xavier_of(a)); }},
      {"KaimingUniform", kaiming, [](const Attrs& a) { return kaiming_uniform(kaiming_of(a)); }},
      {"KaimingNormal", kaiming, [](const Attrs& a) { return kaiming_normal(kaiming_of(a)); }}};
  std::vector<std::string_view> names;
  for (const Entry& entry : entries) {
    if (names.emplace_back(entry.name) != name) continue;
    return at_place(name, [&] {
      Signature(name, "", entry.settings).check_names(settings);
      return entry.make(settings);
    });
  }
  fail_unknown("initializer", name, {names.begin(), names.end()});
}

}  // namespace variate
