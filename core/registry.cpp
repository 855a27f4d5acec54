#include "variate/core/registry.h"

#include "variate/core/fail.h"

namespace variate {
namespace {

/// A message without the names of ops in front of it.
std::string_view cause_in(std::string_view message) {
  while (true) {
    const std::size_t end = message.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_");
    if (end == std::string_view::npos || message.substr(end, 2) != ": ") return message;
    message.remove_prefix(end + 2);
  }
}

}  // namespace

// An error names the op that was called, and not the parts of a composite, which the caller never wrote.
Expr Registry::Entry::operator()(const Exprs& args, const Attrs& attrs) const {
  try {
    signature.check_count(args.size());
    signature.check_names(attrs);
    return builder(args, attrs);
  } catch (Error& error) {
    error.reword(fmt::format("{}: {}", signature.name, cause_in(error.what())));
    throw;
  }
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
