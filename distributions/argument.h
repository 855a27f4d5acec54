#pragma once
// What families, transforms and methods take when they are called by name.

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "variate/core/expr.h"

namespace variate {

class Distribution;
class Transform;

/// A tensor, a distribution, a transform or a list of transforms; by default, unset. A cheap handle.
class Argument {
 public:
  Argument() = default;
  Argument(Expr tensor);
  template <class T>
  requires std::is_arithmetic_v<T> Argument(T number) : Argument(Expr(number)) {}
  template <Element T>
  Argument(const std::vector<T>& values) : Argument(Expr(values)) {}
  Argument(Tensor values) : Argument(Expr(std::move(values))) {}
  Argument(const Distribution& distribution);
  Argument(const Transform& transform);
  Argument(std::vector<Transform> transforms);
  /// A list of transforms. Throws if an item is anything else.
  static Argument list(const std::vector<Argument>& items);

  bool is_set() const { return held_ != nullptr; }
  bool is_tensor() const;
  bool is_distribution() const;
  bool is_transform() const;
  /// For messages: "a tensor", "a distribution", "a transform", "a list of transforms" or "nothing".
  std::string_view kind() const;

  // Each throws if the argument is of another kind.
  const Expr& tensor() const;
  const Distribution& distribution() const;
  const Transform& transform() const;
  /// One transform counts as a list of one.
  std::vector<Transform> transforms() const;

 private:
  struct Held;
  std::shared_ptr<const Held> held_;
};

struct NamedArgument {
  std::string name;
  Argument value;
};
using NamedArguments = std::vector<NamedArgument>;

/// The arguments of one call.
struct Arguments {
  std::vector<Argument> positional{};
  NamedArguments named{};
};

}  // namespace variate
