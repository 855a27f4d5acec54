#pragma once

#include <atomic>
#include <map>
#include <optional>

#include "variate/distributions/param.h"
#include "variate/distributions/registry.h"

namespace variate {

/// What a bad parameter leads to.
enum class Validation {
  error,  ///< the default
  nan,    ///< `validate_args` is off
  none,   ///< whoever holds this object has checked the parameters already
};

/// What every family and transform takes by name, beside its own parameters.
struct Options {
  static constexpr auto names = "validate_args dtype seed";

  Validation validation = Validation::error;
  std::optional<DType> dtype{};
  std::optional<std::uint64_t> seed{};
  /// How many draws have used the seed. Copies share the count, so that no two draws get the same noise.
  std::shared_ptr<std::atomic<std::uint64_t>> draws{};
};

/// A family or a transform with its arguments: matched, converted to one dtype, and checked.
class Binding {
 public:
  Binding(const Schema& schema, const Arguments& arguments);

  /// The same with some arguments or options replaced. Setting a parameter unsets its alternatives.
  Binding with(const NamedArguments& overrides) const;
  Binding with(Validation validation) const;

  const Schema& schema() const { return *schema_; }
  const Options& options() const { return options_; }
  /// The arguments that are set, in the table's order.
  NamedArguments arguments() const;
  /// Unset if it was not given. Throws if there is no such parameter.
  const Argument& argument(std::string_view name) const;

  bool is_complete() const { return law_ != nullptr; }
  /// The struct of formulas. Throws, naming the parameter, if one is missing.
  const void* law() const;
  /// Never computed. It has the dtype of all the arguments, and the batch shape of those that are tensors.
  const Expr& like() const { return like_; }
  /// The type in which `values` meet the parameters.
  Type type_with(Exprs values) const;

  /// `result`, made to depend on every check, or NaN where one fails. Its last `event_rank` axes follow the
  /// batch.
  Expr checked(const Expr& result, int event_rank = 0) const;
  /// For each tensor argument, where it is valid.
  std::map<std::string, Expr> masks() const;

  /// Two bindings with the same key and the same tensors are the same function.
  const std::string& key() const { return key_; }
  const Exprs& tensors() const { return tensors_; }
  /// The arguments that are transforms, and the items of those that are lists.
  std::vector<Transform> transforms() const;

 private:
  /// The bindings of the distributions and transforms among the arguments.
  std::vector<const Binding*> parts() const;
  Binding(const Schema& schema, std::vector<Argument> arguments, Options options);
  void bind();
  void find_type();
  void find_key();
  void make_law();
  void make_checks();
  /// The first required parameter that is unset, with its alternatives; empty if there is none.
  std::string missing() const;
  Conditions conditions() const;
  std::size_t index_of(std::string_view name) const;

  const Schema* schema_;
  /// As given, which is what a copy starts from, and as the law holds them.
  std::vector<Argument> given_, arguments_;
  Options options_;
  std::shared_ptr<void> law_;
  Expr like_, valid_;
  Exprs checks_, tensors_;
  std::string key_;
};

/// The registry entry of a family or a transform. `wrap` makes the handle.
DistributionRegistry::Entry registry_entry_of(DistributionRegistry::Role role, const Schema& schema,
                                              const std::function<Argument(Binding)>& wrap);

}  // namespace variate
