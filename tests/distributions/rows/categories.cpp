#include "tests/distributions/rows.h"
#include "variate/distributions/families/categorical.h"

namespace variate::test {
namespace {

const Tensor logits = numbers({0.5, -1, 1.25, 0, 0.75, -0.5}, {2, 3});

const FamilyRows families{
    {{logits}, [](const Exprs& p) { return Categorical(p[0]); }},
    {{numbers({1, 4, 2, 3})},
     [](const Exprs& p) {
       return Categorical({"probs", p[0]});
     }},
};

}  // namespace
}  // namespace variate::test
