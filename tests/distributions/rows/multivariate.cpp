#include "tests/distributions/rows.h"
#include "variate/distributions/families/lkj_cholesky.h"
#include "variate/distributions/families/logistic_normal.h"
#include "variate/distributions/families/low_rank_multivariate_normal.h"
#include "variate/distributions/families/multivariate_normal.h"
#include "variate/distributions/families/normal.h"
#include "variate/distributions/families/wishart.h"
#include "variate/distributions/transforms/composite.h"
#include "variate/distributions/transforms/elementary.h"
#include "variate/distributions/transforms/scalar.h"
#include "variate/distributions/transforms/vector.h"

namespace variate::test {
namespace {

const Tensor loc = numbers({0.5, -2, 1});
const Tensor factor = numbers({1.5, 0, 0, -0.5, 0.8, 0, 0.3, 0.6, 2}, {3, 3});
const Tensor factors = numbers({1.5, 0, -0.5, 0.8, 0.7, 0, 1, 2}, {2, 2, 2});

const FamilyRows multivariate_families{
    {{loc, factor}, [](const Exprs& p) { return MultivariateNormal(p[0], times_own_transpose(p[1])); }},
    {{number(1), factors},
     [](const Exprs& p) {
       return MultivariateNormal(p[0], {"precision_matrix", times_own_transpose(p[1])});
     }},
    {{numbers({0.5, -2, 1, 3}, {2, 1, 2}), factors},
     [](const Exprs& p) {
       return MultivariateNormal(p[0], {"scale_tril", tril(p[1])});
     }},
    {{loc, numbers({1, 0.5, -0.7, 0.2, 0.3, 2}, {3, 2}), numbers({0.5, 1, 2, 3, 0.2, 1}, {2, 3})},
     [](const Exprs& p) { return LowRankMultivariateNormal(p[0], p[1], p[2]); }},
    {{numbers({4.5, 9}), factor}, [](const Exprs& p) { return Wishart(p[0], times_own_transpose(p[1])); }},
    {{number(6), factors},
     [](const Exprs& p) {
       return Wishart(p[0], {"scale_tril", tril(p[1])});
     }},
    {{numbers({1.5, 4})}, [](const Exprs& p) { return LKJCholesky(3, p[0]); }},
    {{loc, number(0.7)}, [](const Exprs& p) { return LogisticNormal(p[0], p[1]); }},
};

const Tensor inputs = numbers({-1.5, 0.25, 2});
const Tensor vectors = numbers({-1.5, 0.25, 2, 0.7, -0.1, 1}, {2, 3});
const Tensor matrices = numbers({-1.5, 0.25, 2, 0.7, -0.1, 1, 0.4, 0.3}, {2, 2, 2});

const TransformRows multivariate_transforms{
    {{}, [](const Exprs&) { return AbsTransform(); }, inputs},
    {{numbers({2.5, -1.5, 0.3})}, [](const Exprs& p) { return PowerTransform(p[0]); }, numbers({0.5, 2, 7})},
    {{}, [](const Exprs&) { return SoftplusTransform(); }, inputs},
    {{number(0.5), number(2)},
     [](const Exprs& p) { return CumulativeDistributionTransform(Normal(p[0], p[1])); },
     inputs},
    {{number(-2.5)}, [](const Exprs& p) { return InvertTransform(AffineTransform(1, p[0])); }, inputs},
    {{loc}, [](const Exprs& p) { return IndependentTransform(AffineTransform(1, p[0]), 1); }, vectors},
    {{},
     [](const Exprs&) {
       return ReshapeTransform(Shape{2, 2}, Shape{4});
     },
     matrices},
    {{number(-2.5)},
     [](const Exprs& p) {
       return StackTransform({ExpTransform(), AffineTransform(1, p[0])});
     },
     vectors},
    {{number(-2.5)},
     [](const Exprs& p) {
       return StackTransform({TanhTransform(), ExpTransform(), AffineTransform(1, p[0])}, -1);
     },
     vectors},
    {{numbers({-2.5, 3})},
     [](const Exprs& p) {
       return CatTransform({ExpTransform(), AffineTransform(1, p[0])}, -1, Shape{1, 2});
     },
     vectors},
    {{factors},
     [](const Exprs& p) {
       return CatTransform({AffineTrilTransform(0, tril(p[0])), ExpTransform()}, -1, Shape{2, 1});
     },
     vectors},
    {{}, [](const Exprs&) { return SoftmaxTransform(); }, vectors},
    {{}, [](const Exprs&) { return StickBreakingTransform(); }, vectors},
    {{loc, factor}, [](const Exprs& p) { return AffineTrilTransform(p[0], -tril(p[1])); }, vectors},
    {{}, [](const Exprs&) { return LowerCholeskyTransform(); }, matrices},
    {{}, [](const Exprs&) { return PackedCholeskyTransform(); }, vectors},
    {{}, [](const Exprs&) { return CholeskyProductTransform(); }, factors},
    {{}, [](const Exprs&) { return PositiveDefiniteTransform(); }, matrices},
    {{}, [](const Exprs&) { return CorrCholeskyTransform(); }, vectors},
};

}  // namespace
}  // namespace variate::test
