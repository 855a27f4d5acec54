#pragma once
// Families, transforms and their methods by name, for the program file and the bindings.

#include <functional>
#include <map>
#include <string>

#include "variate/core/signature.h"
#include "variate/distributions/argument.h"

namespace variate {

class DistributionRegistry {
 public:
  enum class Role { family, transform, method };
  /// Gets one argument for each of the signature's parameters, unset where an optional one was left out.
  using Builder = std::function<Argument(const std::vector<Argument>&, const Attrs&)>;

  struct Entry {
    /// Matches the arguments and attrs to the signature, then builds: a distribution for a family, a
    /// transform for a transform, and a tensor for a method. An error's message starts with the name.
    Argument operator()(const Arguments& args, const Attrs& attrs = {}) const;

    Role role;
    Signature signature;
    Builder builder;
  };

  /// Adds families, such as `Laplace`, and transforms, such as `ExpTransform`.
  template <class... Classes>
  void add() {
    (add(Classes::registry_entry()), ...);
  }
  /// A name can be taken only once.
  void add(Entry entry);

  /// Null if there is none of that name. `mean` is also a tensor op: where a name is both, it is the method
  /// if any of its arguments is not a tensor.
  const Entry* find(std::string_view name) const;
  const std::map<std::string, Entry, std::less<>>& entries() const { return entries_; }

 private:
  std::map<std::string, Entry, std::less<>> entries_;
};

/// The built-in entries, and any that the application adds before it starts threads.
DistributionRegistry& distribution_registry();

}  // namespace variate
