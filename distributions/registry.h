#pragma once
// Families, transforms and their methods by name, for the program file and the bindings.

#include <functional>
#include <map>
#include <string>

#include "variate/core/signature.h"
#include "variate/distributions/argument.h"

namespace variate {

struct FamilyDefinition;
struct Schema;

class DistributionRegistry {
 public:
  enum class Role { family, transform, method };
  /// Gets one argument for each of the signature's parameters, unset where an optional one was left out.
  using Builder = std::function<Argument(const std::vector<Argument>&, const Attrs&)>;

  using Divergence = std::function<Expr(const Distribution& p, const Distribution& q)>;

  struct Entry {
    /// Matches the arguments and attrs to the signature, then builds: a distribution for a family, a
    /// transform for a transform, and a tensor for a method. An error's message starts with the name.
    Argument operator()(const Arguments& args, const Attrs& attrs = {}) const;

    Role role;
    Signature signature;
    Builder builder;
    /// The parameter table of a family or a transform.
    const Schema* schema = nullptr;
  };

  /// Adds families, such as `Laplace`, and transforms, such as `ExpTransform`.
  template <class... Classes>
  void add() {
    (add(Classes::registry_entry()), ...);
  }
  /// A name can be taken only once.
  void add(Entry entry);

  /// Adds KL(p ‖ q) for two families, as a function of a `const P&` and a `const Q&`. It replaces any
  /// earlier formula for the pair. A family's KL against itself can also stand among its own formulas.
  template <class P, class Q, class Formula>
  void add_kl(Formula formula) {
    add_kl(P::definition(), Q::definition(), [formula](const Distribution& p, const Distribution& q) {
      return formula(*P::from(p), *Q::from(q));
    });
  }
  void add_kl(const FamilyDefinition& p, const FamilyDefinition& q, Divergence formula) {
    divergences_[{&p, &q}] = std::move(formula);
  }
  /// Null if none was added.
  const Divergence* find_kl(const FamilyDefinition& p, const FamilyDefinition& q) const;

  /// Null if there is none of that name. `mean` is also a tensor op: where a name is both, it is the method
  /// if any of its arguments is not a tensor.
  const Entry* find(std::string_view name) const;
  const std::map<std::string, Entry, std::less<>>& entries() const { return entries_; }

 private:
  std::map<std::string, Entry, std::less<>> entries_;
  std::map<std::pair<const FamilyDefinition*, const FamilyDefinition*>, Divergence> divergences_;
};

/// The built-in entries, and any that the application adds before it starts threads.
DistributionRegistry& distribution_registry();

/// Makes `kl_divergence` use `formula(const P&, const Q&)` for this pair of families.
template <class P, class Q, class Formula>
void register_kl(Formula formula) {
  distribution_registry().add_kl<P, Q>(std::move(formula));
}

}  // namespace variate
