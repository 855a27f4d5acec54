import copy
import gc
import math
import pickle
import weakref
from typing import Any

import numpy as np
import pytest
import variate as paddle
import variate.distribution as D
from numpy.testing import assert_allclose
from scipy import stats
from variate.distribution.lognormal import LogNormal


def double(value: Any) -> paddle.Tensor:
    return paddle.to_tensor(value, "float64")


def test_a_family_in_both_modes() -> None:
    def methods(law: D.Distribution) -> list[paddle.Tensor]:
        return [law.mean, law.variance, law.entropy(), law.probs(0.8), law.log_cdf(0.8), law.icdf(0.3)]

    loc, scale = np.array([0.5, -1.0]), np.array([[0.3], [1.2]])
    known = stats.lognorm(scale, scale=np.exp(loc))
    expected = [known.mean(), known.var(), known.entropy(), known.pdf(0.8), known.logcdf(0.8), known.ppf(0.3)]
    assert_allclose(methods(LogNormal(loc, scale)), expected)
    with paddle.static.program_guard(program := paddle.static.Program()):
        law = LogNormal(paddle.static.data("loc", [None], "float64"), scale)
        assert_allclose(paddle.static.Executor().run(program, {"loc": loc}, methods(law)), expected)
    assert (law.batch_shape, law.event_shape) == ((2, -1), ())


def test_bare_numbers_are_float32_until_they_meet_float64() -> None:
    law = D.Normal(0.1, [1, 3])
    assert law.loc.dtype == law.mean.dtype == law.sample([2]).dtype == law.log_prob(0.5).dtype == paddle.float32
    assert_allclose(law.log_prob(double(0.7)), stats.norm.logpdf(0.7, 0.1, [1, 3]), rtol=1e-14)
    assert D.kl_divergence(law, D.Normal(double(0), 1)).dtype == paddle.float64


def test_parameters_by_either_name() -> None:
    assert_allclose(D.Bernoulli(0.2).logits, math.log(0.25), rtol=1e-6)
    assert_allclose(D.Bernoulli(logits=math.log(0.25)).probs, 0.2, rtol=1e-6)
    assert_allclose(D.Categorical(np.log([1.0, 3.0])).probs(paddle.to_tensor([1, 0])), [0.75, 0.25])
    assert D.LKJCholesky(3, 2.0, "cvine").sample([5]).shape == [5, 3, 3]
    with pytest.raises(paddle.Error, match="got both 'probs' and 'logits'"):
        D.Bernoulli(0.5, logits=0.0)
    with pytest.raises(TypeError, match="Normal: scale: got str"):
        D.Normal(0.0, "1")
    with pytest.raises(paddle.Error, match="transforms: got a tensor, expected a transform"):
        D.ChainTransform([D.ExpTransform(), 3])
    with pytest.raises(NotImplementedError, match="Poisson: rsample is not available"):
        D.Poisson(1.0).rsample()


def test_paddles_own_conventions() -> None:
    weights, actions = np.array([[0.1, 0.2, 0.7], [0.5, 0.25, 0.25]]), paddle.to_tensor([[2], [0]])
    assert_allclose(D.Categorical(np.log(weights)).log_prob(actions), np.log([[0.7], [0.5]]))
    relaxed = D.Bernoulli(0.2).rsample([2000], temperature=0.5)
    assert stats.kstest(relaxed.numpy(), stats.logistic(2 * math.log(0.25), 2).cdf).pvalue > 1e-3
    assert D.ExpTransform().inverse(y=D.ExpTransform().forward(x=double(2))) == 2


def test_a_family_written_as_paddles_lognormal_is() -> None:
    class Written(D.TransformedDistribution):
        def __init__(self, loc: Any, scale: Any) -> None:
            self._base = D.Normal(loc, scale)
            super().__init__(self._base, [D.ExpTransform()])

        def entropy(self) -> paddle.Tensor:
            return self._base.entropy() + self._base.mean

    law, known = Written(double(0.5), 2.0), stats.lognorm(2, scale=math.exp(0.5))
    assert_allclose([law.probs(0.8), law.entropy()], [known.pdf(0.8), known.entropy()])
    assert stats.kstest(law.rsample((2000,)).numpy(), known.cdf).pvalue > 1e-3


def test_a_distribution_keeps_its_own_copy() -> None:
    loc, scale = np.zeros(2), [1.0, 2.0]
    law = D.Independent(D.Normal(loc, scale), 1)
    loc[:] = scale[0] = 9
    for same in (law, copy.deepcopy(law), pickle.loads(pickle.dumps(law))):
        assert_allclose(same.log_prob([1.0, 1.0]), stats.norm.logpdf(1, 0, [1, 2]).sum())


def test_transforms() -> None:
    chain = D.ExpTransform()(D.AffineTransform(1.0, -2.0))
    assert_allclose(chain(double(0.5)), 1 - 2 * math.exp(0.5))
    assert_allclose(chain(D.Normal(double(0), 1)).cdf(-1.0), 0.5)
    assert D.StickBreakingTransform().forward_shape([5, 2]) == (5, 3)
    assert_allclose(D.AbsTransform().inverse(double(2)), [-2, 2])
    cube = D.InlineTransform(lambda x: x**3, lambda y: y ** (1 / 3))
    assert_allclose(cube.forward_log_det_jacobian(double(2)), math.log(12))


class Rayleigh(D.Distribution):
    support = "nonnegative"

    def __init__(self, scale: paddle.Tensor) -> None:
        self.scale = scale
        super().__init__(scale.shape)

    def log_prob(self, value: Any) -> paddle.Tensor:
        return (value / self.scale.square()).log() + self.log_survival_function(value)

    def log_survival_function(self, value: Any) -> paddle.Tensor:
        return -(value / self.scale).square() / 2

    @property
    def variance(self) -> paddle.Tensor:
        return (2 - math.pi / 2) * self.scale.square()


@D.register_kl(Rayleigh, Rayleigh)
def rayleigh_kl(p: Rayleigh, q: Rayleigh) -> paddle.Tensor:
    ratio = (p.scale / q.scale).square()
    return ratio - 1 - ratio.log()


def test_a_subclass_gets_what_can_be_derived() -> None:
    scale = paddle.to_tensor(2.0, "float64", stop_gradient=False)
    law, known = Rayleigh(scale), stats.rayleigh(scale=2)
    assert_allclose(law.prob([-1.0, 1.0]), known.pdf([-1, 1]))
    assert_allclose([law.cdf(1.0), law.quantile(0.3), law.stddev], [known.cdf(1), known.ppf(0.3), known.std()])
    draws = law.rsample([2000])
    assert stats.kstest(draws.numpy(), known.cdf).pvalue > 1e-3
    assert_allclose(paddle.grad(draws, scale)[0], draws.sum() / 2)
    with pytest.raises(NotImplementedError):
        law.entropy()


def test_a_subclass_is_a_part_of_other_families(program: paddle.static.Program) -> None:
    laws = Rayleigh(paddle.static.data("scale", [2], "float64"))
    mixture = D.MixtureSameFamily(D.Categorical(probs=[0.25, 0.75]), laws)
    kl = D.kl_divergence(D.Independent(laws, 1), D.Independent(Rayleigh(double([1, 1])), 1))
    fetches = [mixture.cdf(1.5), D.Truncated(laws, 1.0, 2.0).prob(1.5), kl]
    cdf, density, divergence = paddle.static.Executor().run(program, {"scale": [1, 3]}, fetches)
    known = stats.rayleigh(scale=[1, 3])
    assert_allclose(cdf, known.cdf(1.5) @ [0.25, 0.75])
    assert_allclose(density, known.pdf(1.5) / (known.cdf(2) - known.cdf(1)))
    assert_allclose(divergence, stats.rayleigh(scale=3).expect(lambda x: np.subtract(*known.logpdf(x)[::-1])))


def test_a_subclass_of_a_built_in_family() -> None:
    class Tempered(D.Normal):
        def log_prob(self, value: Any) -> paddle.Tensor:
            return super().log_prob(value) / 2

    law, half = Tempered(double([0, 1]), 1.0), stats.norm.logpdf(0.5, [0, 1]) / 2
    assert_allclose(law.prob(0.5), np.exp(half))
    assert_allclose(D.Independent(law, 1).log_prob([0.5, 0.5]), half.sum())
    assert_allclose(law.kl_divergence(D.Normal(0.0, 1.0)), [0, 0.5])

    D.register_kl(Tempered, D.Distribution)(lambda p, q: p.mean + 7)
    assert_allclose(D.kl_divergence(law, D.Normal(0.0, 1.0)), [7, 8])
    with pytest.raises(NotImplementedError, match="register_kl"):
        D.kl_divergence(Rayleigh(double(1)), D.Normal(0.0, 1.0))


def test_an_exponential_family() -> None:
    class Gaussian(D.ExponentialFamily):
        _mean_carrier_measure = -math.log(2 * math.pi) / 2

        def __init__(self, loc: paddle.Tensor, scale: paddle.Tensor) -> None:
            self.loc, self.scale = loc, scale
            super().__init__((loc + scale).shape)

        @property
        def _natural_parameters(self) -> list[paddle.Tensor]:
            return [self.loc / self.scale**2, -0.5 / self.scale**2]

        def _log_normalizer(self, a: Any, b: Any) -> paddle.Tensor:
            return -a * a / (4 * b) - (-2 * b).log() / 2

    p = Gaussian(double([1, 3]), double(2))
    assert_allclose(p.entropy(), [stats.norm(0, 2).entropy()] * 2)
    assert_allclose(p.kl_divergence(Gaussian(double(0), double(1))), (4 + np.array([1, 9]) - 1) / 2 - math.log(2))


class Power(D.Transform):
    direction = 1

    def __init__(self, power: float) -> None:
        self.power = power

    def _forward(self, x: paddle.Tensor) -> paddle.Tensor:
        return x**self.power

    def _inverse(self, y: paddle.Tensor) -> paddle.Tensor:
        return y ** (1 / self.power)


def test_a_subclass_of_transform() -> None:
    transform = Power(0.5)
    law, known = transform(D.Exponential(double(1))), stats.weibull_min(2)
    assert_allclose([law.log_prob(0.7), law.cdf(0.7)], [known.logpdf(0.7), known.cdf(0.7)])

    transform.power = 1000
    underflown = transform.forward(double(0.1))
    assert [underflown.item(), transform.inverse(underflown).item()] == [0, 0.1]
    transform.power = 1
    assert transform.inverse(underflown).item() == 0

    alive = weakref.ref(transform)
    del transform, law
    gc.collect()
    assert alive() is None


def test_an_error_in_a_subclass_comes_through() -> None:
    class Broken(D.Distribution):
        def log_prob(self, value: Any) -> paddle.Tensor:
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        Broken().prob(1.0)
    with pytest.raises(paddle.Error, match="scale is -1"):
        D.Normal(0.0, -1.0)
