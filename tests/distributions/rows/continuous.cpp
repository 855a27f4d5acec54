#include "tests/distributions/rows.h"
#include "variate/distributions/families/beta.h"
#include "variate/distributions/families/exponential.h"
#include "variate/distributions/families/gamma.h"

namespace variate::test {
namespace {

const FamilyRows families{
    {{numbers({1.5, 0.3})}, [](const Exprs& p) { return Exponential(p[0]); }},
    {{numbers({0.7, 2.5, 40}), number(1.5)}, [](const Exprs& p) { return Gamma(p[0], p[1]); }},
    {{numbers({0.7, 2.5, 40}), numbers({3, 1.5, 25})}, [](const Exprs& p) { return Beta(p[0], p[1]); }},
};

}  // namespace
}  // namespace variate::test
