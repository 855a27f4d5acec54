#pragma once

#include <functional>
#include <map>
#include <string>

#include "variate/core/op.h"

namespace variate {

/// The tensor ops by name: primitives, and composites that expand into them.
class Registry {
 public:
  using Builder = std::function<Expr(const Exprs&, const Attrs&)>;

  struct Entry {
    /// Checks the number of arguments and the names of the attrs, then builds.
    Expr operator()(const Exprs& args, const Attrs& attrs) const;

    Signature signature;
    Builder builder;
  };

  /// Adds a composite. A name can be taken only once.
  void add(Signature signature, Builder builder);
  /// Adds primitives.
  template <class... Ops>
  void add() {
    (add_primitive(instance<Ops>()), ...);
  }

  /// Null if there is no such op.
  const Entry* find(std::string_view name) const;
  const std::map<std::string, Entry, std::less<>>& entries() const { return entries_; }

 private:
  void add_primitive(const Op& op);

  std::map<std::string, Entry, std::less<>> entries_;
};

}  // namespace variate
