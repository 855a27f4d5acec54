#include "variate/distributions/transforms/elementary.h"

#include "tests/distributions/rows.h"
#include "variate/distributions/families/cauchy.h"
#include "variate/distributions/families/laplace.h"
#include "variate/distributions/families/log_normal.h"
#include "variate/distributions/families/normal.h"
#include "variate/distributions/families/uniform.h"
#include "variate/distributions/transforms/inline.h"

namespace variate::test {
namespace {

const FamilyRows elementary_families{
    {{numbers({0.5, -2}), numbers({1.5, 0.3})}, [](const Exprs& p) { return Normal(p[0], p[1]); }},
    {{numbers({0.5, -2}), number(0.4)}, [](const Exprs& p) { return LogNormal(p[0], p[1]); }},
    {{number(0.5), numbers({1.5, 0.3})}, [](const Exprs& p) { return Laplace(p[0], p[1]); }},
    {{numbers({0.5, -2}), numbers({1.5, 3})}, [](const Exprs& p) { return Uniform(p[0], p[1]); }},
    {{numbers({0.5, -2}, {2, 1}), numbers({1.5, 0.3})}, [](const Exprs& p) { return Cauchy(p[0], p[1]); }},
};

const Tensor points = numbers({-1.5, 0.25, 2});

const TransformRows elementary_transforms{
    {{}, [](const Exprs&) { return ExpTransform(); }, points},
    {{}, [](const Exprs&) { return SigmoidTransform(); }, points},
    {{}, [](const Exprs&) { return TanhTransform(); }, points},
    {{number(1), number(-2.5)}, [](const Exprs& p) { return AffineTransform(p[0], p[1]); }, points},
    {{number(1), number(-2.5)},
     [](const Exprs& p) {
       return ChainTransform({ExpTransform(), AffineTransform(p[0], p[1])});
     },
     points},
    {{number(3)},
     [](const Exprs& p) {
       return InlineTransform([p](const Expr& x) { return exp(p[0] * x); },
                              [p](const Expr& y) { return log(y) / p[0]; });
     },
     points},
};

}  // namespace
}  // namespace variate::test
