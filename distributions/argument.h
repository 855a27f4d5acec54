#pragma once
// What families, transforms and methods take when they are called by name.

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "variate/core/expr.h"

namespace variate {

class Distribution;
class Transform;

using TensorFunction = std::function<Expr(const Expr&)>;

/// A tensor, a distribution, a transform, a list of transforms, a dtype or a function; by default, unset.
/// Whole numbers, flags and shapes are literal tensors. A cheap handle.
class Argument {
 public:
  Argument() = default;
  Argument(Expr tensor);
  template <class T>
  requires std::is_arithmetic_v<T> Argument(T number) : Argument(Expr(number)) {}
  template <Element T>
  Argument(const std::vector<T>& values) : Argument(Expr(values)) {}
  Argument(Tensor values) : Argument(Expr(std::move(values))) {}
  Argument(const Shape& shape);
  Argument(DType dtype);
  Argument(const Distribution& distribution);
  Argument(const Transform& transform);
  Argument(std::vector<Transform> transforms);
  template <class Function>
  requires std::is_invocable_r_v<Expr, Function, const Expr&> Argument(Function function)
      : Argument(of_function(std::move(function))) {}
  /// A list of transforms. Throws if an item is anything else.
  static Argument list(const std::vector<Argument>& items);

  bool is_set() const { return held_ != nullptr; }
  bool is_tensor() const;
  bool is_distribution() const;
  bool is_transform() const;
  /// For messages, such as "a tensor" or "a list of transforms".
  std::string_view kind() const;

  // Each throws if the argument is of another kind.
  const Expr& tensor() const;
  const Distribution& distribution() const;
  const Transform& transform() const;
  /// One transform counts as a list of one.
  std::vector<Transform> transforms() const;
  DType dtype() const;
  const TensorFunction& function() const;
  /// A number that no other function in this process has.
  std::uint64_t function_id() const;
  /// The values of a constant.
  std::int64_t integer() const;
  Shape shape() const;

 private:
  struct Held;
  static Argument of_function(TensorFunction function);
  template <class T>
  const T& get(std::string_view expected) const;

  std::shared_ptr<const Held> held_;
};

struct NamedArgument {
  std::string name;
  Argument value;
};
using NamedArguments = std::vector<NamedArgument>;

/// One argument of a constructor: a value, `{"name", value}`, a braced list of transforms, or `{}` for unset.
struct CallArgument {
  CallArgument() = default;
  template <class T>
  requires std::is_convertible_v<const T&, Argument> CallArgument(const T& value) : value(value) {}
  CallArgument(std::initializer_list<Transform> transforms);
  CallArgument(const char* name, Argument value) : name(name), value(std::move(value)) {}

  const char* name = nullptr;
  Argument value;
};

/// The arguments of one call.
struct Arguments {
  static Arguments of(std::initializer_list<const CallArgument*> given);
  /// One argument for each of `params`, unset where none was given.
  std::vector<Argument> matched_to(const std::vector<std::string>& params) const;

  std::vector<Argument> positional{};
  NamedArguments named{};
};

}  // namespace variate
