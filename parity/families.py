"""Paddle's 21 families by every method, at ordinary values and at the edges."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import mpmath as mp  # type: ignore[import-untyped]
import numpy as np

from . import exact
from .case import DRAWS, Case
from .exact import Law, xlogy

PROPERTIES = ("mean", "variance", "stddev")
OF_A_VALUE = ("log_prob", "prob", "probs", "log_pmf", "pmf", "cdf", "icdf")
DRAWING = ("sample", "rsample")
METHODS = (*PROPERTIES, "entropy", *OF_A_VALUE, *DRAWING, "kl_divergence")


@dataclass(frozen=True)
class Family:
    name: str
    parameters: Mapping[str, Any]
    value: Any
    law: Law
    # The parameters of q in KL(p, q), for the pairs that Paddle registers.
    other: tuple[Any, ...] = ()
    # (fw, *parameters) -> the distribution, where that is more than a call of its class
    make: Callable[..., Any] | None = None
    # Tells apart the cases of one class.
    form: str = ""
    # Exact results that the law cannot sum or integrate.
    known: Mapping[str, Callable[..., Any]] = dataclasses.field(default_factory=dict)

    def call(self, method: str, fw: Any, *args: Any) -> Any:
        count = len(self.parameters)
        make = self.make or (lambda fw, *parameters: getattr(fw.distribution, self.name)(*parameters))
        d = make(fw, *args[:count])
        if method == "kl_divergence":
            return fw.distribution.kl_divergence(d, make(fw, *args[count:]))
        if not hasattr(type(d), method) or (method == "probs" and "probs" in self.parameters):
            raise NotImplementedError(method)
        if method in PROPERTIES:
            return getattr(d, method)
        return getattr(d, method)([DRAWS]) if method in DRAWING else getattr(d, method)(*args[count:])

    def case(self, method: str) -> Case:
        inputs = dict(self.parameters)
        if method in OF_A_VALUE:
            inputs["value"] = [0.1, 0.55, 0.9] if method == "icdf" else self.value
        if method == "kl_divergence":
            inputs |= {f"other_{name}": rows for name, rows in zip(self.parameters, self.other)}
        case = Case(
            self.name,
            method + (f" ({self.form})" if self.form else ""),
            inputs,
            lambda *args: self.call(method, *args),
            self.known.get(method, getattr(self.law, method, None)),
            counts=("total_count", "other_total_count", *(["value"] if self.law.discrete else [])),
            random=method in DRAWING,
            optional=method != "kl_divergence",
        )
        has_slope = method != "sample" and self.known.get(method) is not undefined
        return case if has_slope else dataclasses.replace(case, variants=case.variants[:-1])


def undefined(*_: Any) -> Any:
    return mp.nan


def multivariate_normal(form: str, matrices: Any, covariance: Callable[[Any], Any]) -> Family:
    def make(fw: Any, loc: Any, matrix: Any) -> Any:
        return fw.distribution.MultivariateNormal(loc, **{form: fw.tril(matrix) if form == "scale_tril" else matrix})

    law = Law(lambda x, loc, matrix: exact.multivariate_normal(x, loc, covariance(matrix)), lambda *_: [])

    def kl_divergence(loc: Any, matrix: Any, *q: Any) -> Any:
        """The log ratio is quadratic, so its mean is its average at 2n points with the same two moments."""
        spokes = np.array(mp.cholesky(mp.matrix(covariance(matrix).tolist())).T.tolist()) * mp.sqrt(len(loc))
        points = [*(loc + spokes), *(loc - spokes)]
        return sum(law.log_density(x, loc, matrix) - law.log_density(x, *q) for x in points) / len(points)

    known = {
        "entropy": lambda loc, matrix: len(loc) / 2 - law.log_density(loc, loc, matrix),
        "variance": lambda loc, matrix: np.diag(covariance(matrix)),
        "rsample": lambda loc, matrix: list(map(NORMAL.sample, loc, map(mp.sqrt, np.diag(covariance(matrix))))),
        "kl_divergence": kl_divergence,
    }
    return Family("MultivariateNormal", {"loc": PAIRS, form: matrices}, PAIRS[::-1], law,
                  (PAIRS[1:] + PAIRS[:1], matrices[1:] + matrices[:1]), make, form, known)


def lkj_cholesky(method: str) -> Family:
    factors = [[[1, 0, 0], [a, (1 - a * a) ** 0.5, 0], [b, a, (1 - a * a - b * b) ** 0.5]]
               for a, b in [(0.6, 0.2), (-0.3, 0.5), (0.1, -0.8)]]
    return Family("LKJCholesky", {"concentration": POSITIVE}, factors, Law(exact.lkj_cholesky, lambda *_: []),
                  make=lambda fw, concentration: fw.distribution.LKJCholesky(3, concentration, method), form=method,
                  known={"sample": lambda eta: exact.lkj_cholesky_moments(3, eta)})


def student_t(fw: Any, *parameters: Any) -> Any:
    """Without the check that keeps Paddle's from being built in static mode."""
    unchecked = type("StudentT", (fw.distribution.StudentT,), {"_check_nonnegative": lambda *_: True})
    return unchecked(*parameters)


def independent_normal() -> Family:
    law = Law(lambda x, loc, scale: sum(map(exact.normal, x, loc, scale)), lambda *_: [])
    return Family("Independent", {"loc": PAIRS, "scale": np.abs(PAIRS)}, PAIRS[::-1], law,
                  make=lambda fw, loc, scale: fw.distribution.Independent(fw.distribution.Normal(loc, scale), 1),
                  known={"entropy": lambda loc, scale: sum(map(NORMAL.entropy, loc, scale))})


def squashed_normal() -> Family:
    def make(fw: Any, loc: Any, scale: Any) -> Any:
        d = fw.distribution
        return d.TransformedDistribution(d.Normal(loc, scale), [d.AffineTransform(loc, scale), d.TanhTransform()])

    law = Law(lambda y, loc, scale: exact.normal(mp.atanh(y), loc + scale * loc, scale**2) - mp.log1p(-y * y),
              lambda *_: [-1, 0, 1])
    return Family("TransformedDistribution", {"loc": UNIT, "scale": [0.7, 1.1, 0.4]}, [-0.5, 0.2, 0.9], law, make=make)


REAL, POSITIVE, UNIT = [-1.3, 0.2, 2.1], [0.7, 1.4, 3.2], [0.15, 0.6, 0.85]
OTHER_REAL, OTHER_POSITIVE, OTHER_UNIT = [0.4, -0.6, 1.1], [1.9, 1.2, 2.3], [0.45, 0.3, 0.95]
LOC_SCALE, OTHER_LOC_SCALE = {"loc": REAL, "scale": POSITIVE}, (OTHER_REAL, OTHER_POSITIVE)
PAIRS = [[0.3, -1.2], [1.5, 0.4], [-0.7, 0.9]]
WEIGHTS = [[0.5, 1.5, 2.0, 3.1], [2.2, 0.7, 1.0, 1.3], [4.0, 3.0, 0.9, 1.6]]
SHARES = [[0.125, 0.25, 0.5, 0.125], [0.25, 0.25, 0.375, 0.125], [0.625, 0.0625, 0.0625, 0.25]]
SYMMETRIC = [[[2.0, 0.5], [0.5, 1.0]], [[0.8, -0.3], [-0.3, 1.7]], [[1.1, 0.9], [0.9, 3.0]]]
NORMAL = Law(exact.normal, exact.around)

FAMILIES = [
    Family("Bernoulli", {"probs": UNIT}, [0.0, 1.0, 0.0],
           Law(lambda k, p: mp.log(p if k else 1 - p), exact.counts_below(2), True), (OTHER_UNIT,)),
    Family("Beta", {"alpha": POSITIVE, "beta": OTHER_POSITIVE}, UNIT,
           Law(lambda x, a, b: exact.dirichlet([x, 1 - x], [a, b]), lambda *_: [0, 1]), (OTHER_POSITIVE, POSITIVE)),
    Family("Binomial", {"total_count": [4.0, 7.0, 12.0], "probs": UNIT}, [1.0, 7.0, 9.0],
           Law(lambda k, n, p: exact.multinomial([k, n - k], [p, 1 - p]), lambda n, p: mp.arange(n + 1), True),
           ([4.0, 7.0, 12.0], OTHER_UNIT)),
    Family("Categorical", {"logits": WEIGHTS}, [2, 0, 3],
           Law(lambda k, z: z[int(k)] - mp.log(sum(map(mp.exp, z))), exact.counts_below(4), True), (SHARES,)),
    Family("Cauchy", LOC_SCALE, OTHER_REAL, Law(lambda x, *p: exact.student_t(x, mp.mpf(1), *p), exact.around),
           OTHER_LOC_SCALE, known=dict.fromkeys(PROPERTIES, undefined)),
    Family("Chi2", {"df": [1.5, 3.0, 6.4]}, POSITIVE,
           Law(lambda x, df: exact.gamma(x, df / 2, 0.5), exact.around_gamma), (OTHER_POSITIVE,)),
    Family("ContinuousBernoulli", {"probs": UNIT}, OTHER_UNIT,
           Law(lambda x, p: xlogy(x, p) + xlogy(1 - x, 1 - p) + mp.log(2 * mp.atanh(1 - 2 * p) / (1 - 2 * p)),
               lambda *_: [0, 1]), (OTHER_UNIT,)),
    Family("Dirichlet", {"concentration": WEIGHTS}, SHARES, Law(exact.dirichlet, lambda *_: []),
           (WEIGHTS[1:] + WEIGHTS[:1],)),
    Family("Exponential", {"rate": POSITIVE}, OTHER_POSITIVE,
           Law(lambda x, rate: mp.log(rate) - rate * x, lambda _: [0, mp.inf]), (OTHER_POSITIVE,)),
    Family("Gamma", {"concentration": POSITIVE, "rate": OTHER_POSITIVE}, UNIT, Law(exact.gamma, exact.around_gamma),
           (OTHER_POSITIVE, POSITIVE)),
    Family("Geometric", {"probs": UNIT}, [0.0, 2.0, 5.0],
           Law(lambda k, p: xlogy(k, 1 - p) + mp.log(p), exact.counts_below(400), True), (OTHER_UNIT,)),
    Family("Gumbel", LOC_SCALE, OTHER_REAL,
           Law(exact.gumbel, lambda loc, scale: [loc - 8 * scale, loc, loc + 80 * scale])),
    independent_normal(),
    Family("Laplace", LOC_SCALE, OTHER_REAL,
           Law(lambda x, loc, scale: -abs(x - loc) / scale - mp.log(2 * scale), exact.around), OTHER_LOC_SCALE),
    lkj_cholesky("onion"),
    lkj_cholesky("cvine"),
    Family("LogNormal", {"loc": REAL, "scale": UNIT}, POSITIVE,
           Law(lambda x, *p: exact.normal(mp.log(x), *p) - mp.log(x), lambda loc, _: [0, mp.exp(loc), mp.inf]),
           OTHER_LOC_SCALE),
    Family("Multinomial", {"probs": SHARES}, [[1.0, 0, 3, 1], [2, 1, 1, 1], [5, 0, 0, 0]],
           Law(exact.multinomial, lambda _: exact.splits(5, 4), True),
           make=lambda fw, probs: fw.distribution.Multinomial(5, probs)),
    multivariate_normal("covariance_matrix", SYMMETRIC, lambda c: (c + c.T) / 2),
    multivariate_normal("precision_matrix", SYMMETRIC,
                        lambda p: np.array((mp.matrix(((p + p.T) / 2).tolist()) ** -1).tolist())),
    multivariate_normal("scale_tril", np.tril(SYMMETRIC).tolist(), lambda lower: np.tril(lower) @ np.tril(lower).T),
    Family("Normal", LOC_SCALE, OTHER_REAL, NORMAL, OTHER_LOC_SCALE),
    Family("Poisson", {"rate": POSITIVE}, [0.0, 2.0, 5.0],
           Law(lambda k, rate: xlogy(k, rate) - rate - mp.loggamma(k + 1), exact.counts_below(80), True),
           (OTHER_POSITIVE,)),
    Family("StudentT", {"df": [4.5, 6.0, 11.0], **LOC_SCALE}, OTHER_REAL,
           Law(exact.student_t, lambda _, loc, scale: exact.around(loc)), make=student_t),
    squashed_normal(),
    Family("Uniform", {"low": REAL, "high": [0.5, 1.7, 6.0]}, [0.1, 0.9, 2.5],
           Law(lambda x, low, high: -mp.log(high - low), lambda low, high: [low, high]),
           ([-2.0, 0.0, 1.0], [1.0, 3.0, 7.5])),
]

# A family, a method, what is special, and one number for each input.
EDGES: list[tuple[str, str, str, tuple[float, ...]]] = [
    ("Bernoulli", "log_prob", "impossible", (0, 1)),
    ("Beta", "log_prob", "outside", (2, 3, 1.5)),
    ("Beta", "log_prob", "large", (1e6, 1e6, 0.5)),
    ("Binomial", "prob", "impossible", (4, 0.5, 6)),
    ("Cauchy", "cdf", "tail", (0, 1, -1e9)),
    ("Exponential", "log_prob", "outside", (2, -1)),
    ("Exponential", "cdf", "outside", (2, -1)),
    ("Gamma", "log_prob", "outside", (2, 1, -1)),
    ("Gamma", "log_prob", "end", (1, 2, 0)),
    ("Gamma", "entropy", "large", (1e9, 1)),
    ("Geometric", "log_pmf", "tail", (0.875, 399)),
    ("Gumbel", "log_prob", "tail", (0, 1, -7.5)),
    ("Laplace", "cdf", "tail", (0, 1, -40)),
    ("LogNormal", "log_prob", "outside", (0, 1, -1)),
    ("Poisson", "prob", "impossible", (2, -1)),
    ("Uniform", "log_prob", "end", (0, 2, 0)),
    ("Uniform", "log_prob", "outside", (0, 2, 3)),
]


def named(name: str) -> Family:
    return next(family for family in FAMILIES if family.name == name)


def cases() -> Iterator[Case]:
    for family in FAMILIES:
        yield from (family.case(method) for method in METHODS if family.other or method != "kl_divergence")
    for name, method, label, numbers in EDGES:
        case = named(name).case(method)
        inputs = {key: [float(number)] for key, number in zip(case.inputs, numbers, strict=True)}
        yield dataclasses.replace(case, method=f"{method} ({label})", inputs=inputs, variants=("float64",),
                                  imported=label != "large")
    checked = dataclasses.replace(named("StudentT"), make=None, form="as it is")
    yield dataclasses.replace(checked.case("log_prob"), variants=("float64",))
    yield Case("Categorical", "log_prob (no batch)", {"logits": WEIGHTS[:1], "value": [2]},
               lambda fw, logits, value: fw.distribution.Categorical(logits[0]).log_prob(value),
               named("Categorical").law.log_prob, variants=("float64",))
