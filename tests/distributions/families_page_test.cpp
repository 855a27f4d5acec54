// docs/families.md is generated from the registry and the rows. With VARIATE_UPDATE_DOCS set, this rewrites
// it.

#include <fmt/ranges.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "tests/distributions/walk.h"

namespace variate::test {
namespace {

constexpr auto preface = R"(# Families

Every family has `log_prob`, `prob` and `sample`. "Tails" stands for `cdf`, `log_cdf`, `survival_function`,
`log_survival_function` and `log_prob_between`, and `variance` comes with `stddev`. A ✓ in brackets depends on the
parts that the family is built from. [Distributions](distributions.md) describes the methods.

Parameters are in positional order, each with its constraint. `a | b` means either, by name; a positional
argument is the first. A support of `interval` or `integer_interval` has ends that the parameters set.

<!-- Generated: VARIATE_UPDATE_DOCS=1 build/tests/distributions_tests -tc="the families page*" -->
)";

constexpr std::array columns{Method::cdf,  Method::quantile, Method::mean,       Method::variance,
                             Method::mode, Method::entropy,  Method::covariance, Method::rsample};

/// The rows' members of each family.
using Members = std::map<std::string, std::vector<Distribution>>;

bool is_composite(const Distribution& d) {
  return std::ranges::any_of(d.parameters(),
                             [](const NamedArgument& given) { return given.value.is_distribution(); });
}

std::string parameters_of(const Distribution& d) {
  std::string text;
  for (const ParamSpec& param : d.family().schema.params) {
    if (!text.empty()) text += param.need == Need::instead ? " \\| " : ", ";
    text += fmt::format("`{}`", param.name);
    if (param.kind == ParamSpec::Slot::tensor) text += fmt::format(" {}", param.constraint.name);
    if (param.need == Need::optional) text += " (optional)";
  }
  return text;
}

std::string method_table(const Members& members) {
  std::string text = "| family | parameters | support | tails |";
  for (const Method method : std::span(columns).subspan(1)) text += fmt::format(" {} |", name_of(method));
  text += "\n|---|---|---|";
  for (std::size_t i = 0; i < columns.size(); ++i) text += "---|";
  for (const auto& [name, each] : members) {
    const bool composite = is_composite(each[0]);
    text += fmt::format("\n| `{}` | {} | {} |", name, parameters_of(each[0]),
                        composite ? "from its parts" : each[0].support().kind.name);
    for (const Method method : columns) {
      const bool has = std::ranges::any_of(each, [&](const Distribution& d) { return d.has(method); });
      text += has ? (composite ? " (✓) |" : " ✓ |") : " |";
    }
  }
  return text;
}

std::string divergence_table(const Members& members) {
  std::string text = "| p | q |\n|---|---|";
  for (const auto& [name, p] : members) {
    std::vector<std::string> others;
    for (const auto& [other, q] : members) {
      if (has_kl_divergence(p[0], q[0]) && is_composite(p[0]) == is_composite(q[0])) others.push_back(other);
    }
    if (!others.empty()) text += fmt::format("\n| `{}` | {} |", name, fmt::join(others, ", "));
  }
  return text;
}

}  // namespace

TEST_CASE("the families page matches the registry") {
  Members members;
  for (const FamilyRow& row : family_rows()) {
    const Distribution d = row.make(constants(row.params));
    members[std::string(d.name())].push_back(d);
  }
  const std::string page = fmt::format(
      "{}\n{}\n\n## KL(p ‖ q)\n\nTwo families built from others need a KL between their parts, and two "
      "transformed ones need equal transforms.\n\n{}\n",
      preface, method_table(members), divergence_table(members));
  const std::string path = project_file("docs/families.md");
  if (std::getenv("VARIATE_UPDATE_DOCS") != nullptr) std::ofstream(path) << page;
  std::ostringstream saved;
  saved << std::ifstream(path).rdbuf();
  CHECK_MESSAGE((saved.str() == page), "run this test with VARIATE_UPDATE_DOCS=1 to rewrite ", path);
}

}  // namespace variate::test
