#include "variate/distributions/registry.h"

#include "variate/core/fail.h"
#include "variate/distributions/binding.h"

namespace variate {
namespace {

Argument argument_from(const Attrs::Entry& attr) {
  const Attr& value = attr.second;
  if (attr.first == "dtype") return Attrs{attr}.dtype("dtype");
  if (const auto* flag = std::get_if<bool>(&value)) return *flag;
  if (const auto* number = std::get_if<std::int64_t>(&value)) return *number;
  return Attrs{attr}.integers(attr.first);
}

Signature signature_of(const Schema& schema) {
  std::string params, attrs = Options::names;
  for (std::size_t i = 0; i < schema.params.size(); ++i) {
    const ParamSpec& param = schema.params[i];
    const bool has_alternative = i + 1 < schema.params.size() && schema.params[i + 1].need == Need::instead;
    params += fmt::format("{}{} ", param.name, param.need != Need::required || has_alternative ? "?" : "");
    if (param.kind == ParamSpec::Slot::integer || param.kind == ParamSpec::Slot::shape) {
      attrs += fmt::format(" {}", param.name);
    }
  }
  return {schema.name, params, attrs};
}

}  // namespace

Argument DistributionRegistry::Entry::operator()(const Arguments& args, const Attrs& attrs) const {
  std::vector<Argument> matched;
  at_place(signature.name, [&] {
    signature.check_names(attrs);
    matched = args.matched_to(signature.params);
  });
  // Families and transforms put their own names in their messages.
  return at_place(role == Role::method ? std::string_view(signature.name) : std::string_view(), [&] {
    for (std::size_t i = 0; role == Role::method && i < signature.required; ++i) {
      if (!matched[i].is_set()) fail("argument '{}' is missing", signature.params[i]);
    }
    return builder(matched, attrs);
  });
}

void DistributionRegistry::add(Entry entry) {
  const std::string name = entry.signature.name;
  if (!entries_.emplace(name, std::move(entry)).second) fail("'{}' is registered already", name);
}

const DistributionRegistry::Entry* DistributionRegistry::find(std::string_view name) const {
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : &found->second;
}

const DistributionRegistry::Divergence* DistributionRegistry::find_kl(const FamilyDefinition& p,
                                                                      const FamilyDefinition& q) const {
  const auto found = divergences_.find({&p, &q});
  return found == divergences_.end() ? nullptr : &found->second;
}

DistributionRegistry::Entry registry_entry_of(DistributionRegistry::Role role, const Schema& schema,
                                              const std::function<Argument(Binding)>& wrap) {
  return {role, signature_of(schema),
          [&schema, wrap](const std::vector<Argument>& args, const Attrs& attrs) {
            Arguments arguments{args};
            at_place(schema.name, [&] {
              for (const Attrs::Entry& attr : attrs)
                arguments.named.push_back({attr.first, argument_from(attr)});
            });
            Binding binding(schema, arguments);
            binding.law();  // a call by name cannot give a parameter later
            return wrap(std::move(binding));
          },
          &schema};
}

}  // namespace variate
