#include "variate/core/registry.h"

#include "variate/core/fail.h"

namespace variate {

Expr Registry::Entry::operator()(const Exprs& args, const Attrs& attrs) const {
  at_place(signature.name, [&] {
    signature.check_count(args.size());
    signature.check_names(attrs);
  });
  return builder(args, attrs);
}

void Registry::add(Signature signature, Builder builder) {
  const std::string name = signature.name;
  if (!entries_.emplace(name, Entry{std::move(signature), std::move(builder)}).second) {
    fail("an op named '{}' is already registered", name);
  }
}

void Registry::add_primitive(const Op& op) {
  add(op.signature, [&op](const Exprs& args, const Attrs& attrs) { return op.apply(args, attrs); });
}

const Registry::Entry* Registry::find(std::string_view name) const {
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : &found->second;
}

}  // namespace variate
