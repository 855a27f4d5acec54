#include "tests/distributions/rows.h"
#include "variate/distributions/families/beta.h"
#include "variate/distributions/families/chi2.h"
#include "variate/distributions/families/continuous_bernoulli.h"
#include "variate/distributions/families/exponential.h"
#include "variate/distributions/families/fisher_snedecor.h"
#include "variate/distributions/families/gamma.h"
#include "variate/distributions/families/generalized_pareto.h"
#include "variate/distributions/families/gumbel.h"
#include "variate/distributions/families/half_cauchy.h"
#include "variate/distributions/families/half_normal.h"
#include "variate/distributions/families/inverse_gamma.h"
#include "variate/distributions/families/kumaraswamy.h"
#include "variate/distributions/families/logistic.h"
#include "variate/distributions/families/pareto.h"
#include "variate/distributions/families/student_t.h"
#include "variate/distributions/families/von_mises.h"
#include "variate/distributions/families/weibull.h"

namespace variate::test {
namespace {

const FamilyRows continuous_families{
    {{numbers({0.5, -2}), numbers({1.5, 0.3})}, [](const Exprs& p) { return Gumbel(p[0], p[1]); }},
    {{numbers({0.5, -2}), numbers({1.5, 0.3})}, [](const Exprs& p) { return Logistic(p[0], p[1]); }},
    {{numbers({0.8, 1.5, 9}), number(0.5), number(1.5)},
     [](const Exprs& p) { return StudentT(p[0], p[1], p[2]); }},
    {.params = {numbers({0.5, -3}), numbers({0.4, 15})},
     .make = [](const Exprs& p) { return VonMises(p[0], p[1]); },
     .circular = true},
    {{numbers({1.5, 0.3})}, [](const Exprs& p) { return Exponential(p[0]); }},
    {{numbers({0.7, 2.5, 40}), number(1.5)}, [](const Exprs& p) { return Gamma(p[0], p[1]); }},
    {{numbers({7, 40}), number(1.5)}, [](const Exprs& p) { return InverseGamma(p[0], p[1]); }},
    {{numbers({1.5, 7})}, [](const Exprs& p) { return Chi2(p[0]); }},
    {{numbers({1.5, 0.3})}, [](const Exprs& p) { return HalfNormal(p[0]); }},
    {{numbers({1.5, 0.3})}, [](const Exprs& p) { return HalfCauchy(p[0]); }},
    {{number(1.5), numbers({0.8, 3, 400})}, [](const Exprs& p) { return Weibull(p[0], p[1]); }},
    {{number(1.5), numbers({6, 20})}, [](const Exprs& p) { return Pareto(p[0], p[1]); }},
    {{number(0.5), number(1.5), numbers({-0.4, 0, 0.01, 0.15})},
     [](const Exprs& p) { return GeneralizedPareto(p[0], p[1], p[2]); }},
    {{numbers({1.5, 7}), numbers({14, 30})}, [](const Exprs& p) { return FisherSnedecor(p[0], p[1]); }},
    {{numbers({0.7, 2.5, 40}), numbers({3, 1.5, 25})}, [](const Exprs& p) { return Beta(p[0], p[1]); }},
    {{numbers({0.6, 2.5, 400}), numbers({1.5, 4, 25})},
     [](const Exprs& p) { return Kumaraswamy(p[0], p[1]); }},
    {{numbers({0.02, 0.505, 0.7})}, [](const Exprs& p) { return ContinuousBernoulli(p[0]); }},
    {{numbers({-30, 0, 4})},
     [](const Exprs& p) {
       return ContinuousBernoulli({"logits", p[0]});
     }},
};

}  // namespace
}  // namespace variate::test
