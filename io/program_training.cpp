#include "variate/io/program_training.h"

#include "variate/core/fail.h"
#include "variate/fit/optimizers.h"
#include "variate/io/json_tensor.h"
#include "variate/ops/arithmetic.h"

namespace variate::io {
namespace {

/// The members of an object, but for those that its reader takes itself.
Attrs settings_of(const Json& json, const Names& others) {
  Attrs settings;
  for (const Json::Member& member : json.object()) {
    if (member.value.is_null() || std::ranges::count(others, member.name) > 0) continue;
    const auto setting = [&]<class T>(const T& value) -> Attr {
      if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) return value;
      at_place(member.name, [&] { member.value.fail_expecting("a number, a boolean or a string"); });
      return false;
    };
    settings.set(member.name, std::visit(setting, member.value.value));
  }
  return settings;
}

Expr value_of(const Json& json, const NodeReader& reader) {
  return is_name(json) ? reader.tensor(json.text()) : literal(tensor_from_json(json));
}

std::string name_in(const Json& json) {
  const Json& name = json.at("name");
  return at_place("name", [&] { return name.text(); });
}

}  // namespace

Initializer read_initializer(const Json& json, const NodeReader& reader) {
  if (is_name(json)) return reader.tensor(json.text());
  if (json.as<Json::Object>() == nullptr) return tensor_from_json(json);
  return Initializer::named(name_in(json), settings_of(json, {"name"}));
}

void read_optimizer(const Json& json, const NodeReader& reader) {
  const auto value_at = [&](const char* key) {
    const Json* given = json.find(key);
    return given != nullptr ? at_place(key, [&] { return value_of(*given, reader); }) : Expr();
  };
  const Expr lower = value_at("minimize"), higher = value_at("maximize"), rate = value_at("learning_rate");
  if (lower.defined() == higher.defined()) fail(R"(expected either "minimize" or "maximize")");
  Exprs parameters;
  if (const Json* listed = json.find("parameters")) {
    at_place("parameters", [&] {
      for (const Json& name : listed->list())
        parameters.push_back(default_main_program().parameter(name.text()).value);
      if (parameters.empty()) fail("the list is empty");
    });
  }
  const Attrs settings =
      settings_of(json, {"name", "minimize", "maximize", "learning_rate", "parameters", "doc"});
  const OriginScope origin("optimizer");
  optimizer_named(name_in(json), rate.defined() ? rate : default_learning_rate, settings)
      ->minimize(lower.defined() ? lower : -higher, parameters);
}

}  // namespace variate::io
