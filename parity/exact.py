"""What each method means, in mpmath: mostly sums and integrals over a density, in place of closed forms."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import mpmath as mp  # type: ignore[import-untyped]
import numpy as np

from .case import Case

Real = Any  # an mpf, or an array of them


@dataclass(frozen=True)
class Law:
    # (x, *parameters) -> the logarithm of the density or mass, at an x inside the support
    log_density: Callable[..., Real]
    # (*parameters) -> the ends of the support with any kinks between, or every outcome of a discrete law
    points: Callable[..., Sequence[Any]]
    discrete: bool = False

    def expect(self, f: Callable[[Real], Real], parameters: Sequence[Real], up_to: Real = None,
               kinks: Sequence[Real] = ()) -> Real:
        def term(x: Real) -> Real:
            log_density = self.log_density(x, *parameters)
            return f(x) * mp.exp(log_density) if log_density > -2000 else 0

        points = self.points(*parameters)
        assert points, "the law is not one that can be integrated"
        if not self.discrete:
            points = sorted({*points, *(x for x in kinks if points[0] < x < points[-1])})
        if up_to is not None:
            points = [x for x in points if x <= up_to] + ([] if self.discrete or up_to > points[-1] else [up_to])
        return sum(map(term, points)) if self.discrete else mp.quad(term, points) if len(points) > 1 else mp.mpf(0)

    def log_prob(self, *args: Real) -> Real:
        *parameters, x = args
        points = self.points(*parameters)
        if self.discrete:
            inside = any(np.array_equal(x, point) for point in points)
        else:
            inside = not points or points[0] <= x <= points[-1]
        return self.log_density(x, *parameters) if inside else -mp.inf

    def prob(self, *args: Real) -> Real:
        return mp.exp(self.log_prob(*args))

    probs, pmf, log_pmf = prob, prob, log_prob

    def cdf(self, *args: Real) -> Real:
        return self.expect(lambda x: 1, args[:-1], up_to=args[-1])

    def mean(self, *parameters: Real) -> Real:
        return self.expect(lambda x: x, parameters)

    def variance(self, *parameters: Real) -> Real:
        return self.expect(lambda x: x * x, parameters) - self.mean(*parameters) ** 2

    def stddev(self, *parameters: Real) -> Real:
        return mp.sqrt(self.variance(*parameters))

    def entropy(self, *parameters: Real) -> Real:
        return -self.expect(lambda x: self.log_density(x, *parameters), parameters)

    def kl_divergence(self, *both: Real) -> Real:
        p, q = both[: len(both) // 2], both[len(both) // 2 :]
        return self.expect(lambda x: self.log_density(x, *p) - self.log_density(x, *q), p, kinks=self.points(*q))

    def sample(self, *parameters: Real) -> Real:
        """The two moments of `Case.summary`."""
        atan = each(mp.atan)
        return np.stack([self.expect(atan, parameters), self.expect(lambda x: atan(x) ** 2, parameters)], -1)

    rsample = sample


def each(f: Callable[[Real], Real]) -> Callable[[Real], Real]:
    return np.frompyfunc(f, 1, 1)


def xlogy(x: Real, y: Real) -> Real:
    return x * mp.log(y) if x else mp.mpf(0)


def around(loc: Real, *_: Real) -> list[Real]:
    return [-mp.inf, loc, mp.inf]


def around_gamma(a: Real, rate: Real = 1) -> list[Real]:
    return [0, *((a + k * mp.sqrt(a)) / rate for k in (-12, 0, 12) if a + k * mp.sqrt(a) > 0), mp.inf]


def counts_below(end: int) -> Callable[..., list[Real]]:
    return lambda *_: [mp.mpf(k) for k in range(end)]


def normal(x: Real, loc: Real, scale: Real) -> Real:
    return -(((x - loc) / scale) ** 2) / 2 - mp.log(scale * mp.sqrt(2 * mp.pi))


def gamma(x: Real, a: Real, rate: Real) -> Real:
    return a * mp.log(rate) + xlogy(a - 1, x) - rate * x - mp.loggamma(a)


def dirichlet(x: Real, a: Real) -> Real:
    return mp.loggamma(sum(a)) + sum(xlogy(ai - 1, xi) - mp.loggamma(ai) for xi, ai in zip(x, a))


def multinomial(k: Real, weights: Real) -> Real:
    return mp.loggamma(sum(k) + 1) + sum(xlogy(n, w / sum(weights)) - mp.loggamma(n + 1) for n, w in zip(k, weights))


def student_t(x: Real, df: Real, loc: Real, scale: Real) -> Real:
    return -(df + 1) / 2 * mp.log1p(((x - loc) / scale) ** 2 / df) - mp.log(scale * mp.sqrt(df) * mp.beta(df / 2, 0.5))


def gumbel(x: Real, loc: Real, scale: Real) -> Real:
    z = (x - loc) / scale
    return -z - mp.exp(-z) - mp.log(scale)


def multivariate_normal(x: Real, loc: Real, covariance: Real) -> Real:
    d, covariance = mp.matrix(list(x - loc)), mp.matrix(covariance.tolist())
    return -((d.T * covariance**-1 * d)[0] + mp.log(mp.det(2 * mp.pi * covariance))) / 2


def lkj_cholesky(lower: Real, eta: Real) -> Real:
    """Row i of the factor is a point on a half sphere, with a density in proportion to a power of its height."""
    total = mp.mpf(0)
    for i in range(1, len(lower)):
        power = 2 * (eta - 1) + len(lower) - i - 1
        volume = mp.pi ** (i / 2) * mp.gamma(power / 2 + 1) / mp.gamma(power / 2 + 1 + i / 2)
        total += power * mp.log(lower[i][i]) - mp.log(volume)
    return total


def lkj_cholesky_moments(dim: int, eta: Real) -> Real:
    """Under that density the squares of a row are Dirichlet, so the square of each element is Beta."""

    def of_root(a: Real, b: Real) -> Real:
        root = Law(lambda x: dirichlet([x * x, 1 - x * x], [a, b]) + mp.log(2 * x), lambda: [0, 1])
        return root.sample()

    moments = in_mpmath(np.zeros((dim, dim, 2)))
    moments[0, 0] = [mp.pi / 4, (mp.pi / 4) ** 2]
    for i in range(1, dim):
        height = eta + (dim - i - 1) / 2
        moments[i, :i, 1] = of_root(0.5, height + (i - 1) / 2)[1]
        moments[i, i] = of_root(height, i / 2)
    return moments


def splits(total: int, classes: int) -> list[Real]:
    each = itertools.product(range(total + 1), repeat=classes)
    return [in_mpmath(np.array(k)) for k in each if sum(k) == total]


def log_det_of(forward: Callable[..., Real]) -> Callable[..., Real]:
    """log |det| of a function's Jacobian by its last argument. A simplex's last share does not count."""

    @mp.extradps(25)  # so that it can be differentiated in turn
    def log_det(*args: Real) -> Real:
        rows = jacobian(lambda x: forward(*args[:-1], x), args[-1])
        size = min(np.shape(rows))
        return mp.log(abs(mp.det(mp.matrix([list(row[:size]) for row in rows[:size]]))))

    return log_det


def jacobian(f: Callable[[Real], Real], x: Real) -> list[Real]:
    """One row for each element of x, by central differences."""
    step = mp.mpf(2) ** -(mp.mp.prec // 3)
    units = [unit.reshape(np.shape(x))[()] * step for unit in in_mpmath(np.eye(np.size(x)))] if np.ndim(x) else [step]
    return [np.ravel(f(x + unit) - f(x - unit)) / (2 * step) for unit in units]


def in_mpmath(values: np.ndarray) -> Real:
    return each(mp.mpf)(values.astype(object))


def result_of(case: Case, slope: bool) -> np.ndarray:
    """What `case.run` should give for the "gradient" variant, or else for the others."""
    exact = case.exact
    assert exact, "the case has no exact result"
    names = list(case.inputs)

    def total(row: Sequence[Real]) -> Real:
        return np.sum(np.asarray(exact(*row))[..., 0] if case.random else each(mp.atan)(exact(*row)))

    def gradient(row: Sequence[Real]) -> Real:
        def by(i: int) -> list[Real]:
            return jacobian(lambda x: total([*row[:i], x, *row[i + 1 :]]), row[i])

        return np.concatenate([entry for name in case.differentiable() for entry in by(names.index(name))])

    with mp.workdps(15 if case.random else 25):
        rows = zip(*map(in_mpmath, case.feeds("float64").values()))
        return np.array([gradient(row) if slope else exact(*row) for row in rows], dtype="float64")
