#include "tests/distributions/rows.h"
#include "variate/variate.h"

namespace variate::test {
namespace {

const Tensor locs = numbers({0.5, -2, 1}), scales = numbers({1.5, 0.3, 1});

const FamilyRows composite_families{
    {{locs, numbers({1.5, 0.3}, {2, 1})}, [](const Exprs& p) { return Independent(Laplace(p[0], p[1]), 1); }},
    {{locs, scales},
     [](const Exprs& p) { return TransformedDistribution(Normal(p[0] / 4, p[1] / 2), {TanhTransform()}); }},
    {{number(0.4), numbers({2, -3})},
     [](const Exprs& p) {
       return TransformedDistribution(Normal(0, p[0]), {ExpTransform(), AffineTransform(1, p[1])});
     }},
    {{number(0.4), numbers({2, -3})},
     [](const Exprs& p) { return TransformedDistribution(Uniform(p[0], 1), {AffineTransform(1, p[1])}); }},
    {{numbers({1.5, 0.3}), locs},
     [](const Exprs& p) {
       return TransformedDistribution(Laplace(0, p[0]), {AffineTransform(1, p[1])},
                                      {"event_shape", Shape{3}});
     }},
    {{number(1.5)},
     [](const Exprs& p) {
       return TransformedDistribution(Normal(0, p[0]), {SigmoidTransform()}, {"batch_shape", Shape{2}});
     }},
    {{locs, scales, numbers({-1, 0.5, -9}), numbers({2, 1.5, -7})},
     [](const Exprs& p) { return TruncatedNormal(p[0], p[1], p[2], p[3]); }},
    {{locs, scales, number(0.25)},
     [](const Exprs& p) { return Truncated(Cauchy(p[0], p[1]), p[2], infinity); }},
    {{number(0.5), number(0.8), number(3)},
     [](const Exprs& p) { return Truncated(LogNormal(p[0], p[1]), -1, p[2]); }},
    {{numbers({0.3, -1, 0.5}), locs, scales},
     [](const Exprs& p) { return MixtureSameFamily(Categorical(p[0]), Normal(p[1], p[2])); }},
    {{numbers({1, 2, 3, 3, 1, 1}, {2, 3}), locs},
     [](const Exprs& p) {
       return MixtureSameFamily(Categorical({"probs", p[0]}), LogNormal(p[1] / 4, 0.3));
     }},
    {{numbers({0.3, -1}), numbers({0, 1, 2, -1, 0.5, 4}, {2, 3}), scales},
     [](const Exprs& p) { return MixtureSameFamily(Categorical(p[0]), Independent(Normal(p[1], p[2]), 1)); }},
    {{numbers({0.3, -1, 0.5}), locs, number(-1)},
     [](const Exprs& p) {
       return Truncated(MixtureSameFamily(Categorical(p[0]), Normal(p[1], 1)), p[2], 4);
     }},
};

}  // namespace
}  // namespace variate::test
