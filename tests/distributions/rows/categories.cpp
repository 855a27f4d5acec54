#include "tests/distributions/rows.h"
#include "variate/distributions/families/categorical.h"
#include "variate/distributions/families/dirichlet.h"
#include "variate/distributions/families/multinomial.h"
#include "variate/distributions/families/one_hot_categorical.h"
#include "variate/distributions/families/relaxed.h"

namespace variate::test {
namespace {

const Tensor logits = numbers({0.5, -1, 1.25, 0, 0.75, -0.5}, {2, 3});
const Tensor weights = numbers({1, 4, 2, 3, 2.5});

const FamilyRows category_families{
    {{logits}, [](const Exprs& p) { return Categorical(p[0]); }},
    {{weights},
     [](const Exprs& p) {
       return Categorical({"probs", p[0]});
     }},
    {{logits},
     [](const Exprs& p) {
       return OneHotCategorical({"logits", p[0]});
     },
     true},
    {{logits},
     [](const Exprs& p) {
       return Multinomial(std::vector{4, 300}, {"logits", p[0]});
     }},
    {{weights}, [](const Exprs& p) { return Multinomial(12, p[0]); }},
    {{numbers({1.5, 3, 2, 20, 4, 9}, {2, 3})}, [](const Exprs& p) { return Dirichlet(p[0]); }},
    {{number(1.5), logits},
     [](const Exprs& p) {
       return RelaxedOneHotCategorical(p[0], {"logits", p[1]});
     }},
    {{numbers({1.5, 3}), number(0.3)}, [](const Exprs& p) { return RelaxedBernoulli(p[0], p[1]); }},
};

}  // namespace
}  // namespace variate::test
