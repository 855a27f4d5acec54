#include "tests/distributions/rows.h"
#include "variate/distributions/families/bernoulli.h"
#include "variate/distributions/families/binomial.h"
#include "variate/distributions/families/geometric.h"
#include "variate/distributions/families/negative_binomial.h"
#include "variate/distributions/families/poisson.h"

namespace variate::test {
namespace {

const Tensor probs = numbers({0.25, 0.8}), log_odds = numbers({-1.25, 0.5});

const FamilyRows count_families{
    {{probs}, [](const Exprs& p) { return Bernoulli(p[0]); }},
    {{log_odds},
     [](const Exprs& p) {
       return Bernoulli({"logits", p[0]});
     }},
    {{probs}, [](const Exprs& p) { return Geometric(p[0]); }},
    {{log_odds},
     [](const Exprs& p) {
       return Geometric({"logits", p[0]});
     }},
    {{numbers({0.7, 45.5})}, [](const Exprs& p) { return Poisson(p[0]); }},
    {{probs},
     [](const Exprs& p) {
       return Binomial(std::vector{7, 200}, p[0]);
     }},
    {{log_odds},
     [](const Exprs& p) {
       return Binomial(12, {"logits", p[0]});
     }},
    {{numbers({0.6, 14.5}), probs}, [](const Exprs& p) { return NegativeBinomial(p[0], p[1]); }},
    {{number(3.5), log_odds},
     [](const Exprs& p) {
       return NegativeBinomial(p[0], {"logits", p[1]});
     }},
};

}  // namespace
}  // namespace variate::test
