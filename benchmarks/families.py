"""The sweep's cells for every family: each method and its gradient, in both dtypes, small and large."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cell import FLAGS, FRACTION, POSITIVE, REAL, Cell, Recipe, Shape

# A test keeps this page equal to the registry.
REGISTRY_PAGE = Path(__file__).parent.parent / "docs" / "families.md"
SMALL, LARGE = 16, 10**6


@dataclass
class Array:
    """One parameter or value for each member of the batch."""

    recipe: Recipe
    event: Shape = ()


class Law:
    def __init__(self, name: str, value: Array | None = None, **parameters: Any) -> None:
        self.name, self.value, self.parameters = name, value, parameters

    def arrays(self) -> Iterator[Array]:
        for parameter in (self.value, *self.parameters.values()):
            if isinstance(parameter, Law):
                yield from parameter.arrays()
            elif isinstance(parameter, Array):
                yield parameter

    def add_to(self, cell: Cell, prefix: str = "") -> str:
        def add(name: str, parameter: Any) -> Any:
            if isinstance(parameter, Array):
                return cell.input(name, parameter.recipe, (cell.rows, *parameter.event))
            if isinstance(parameter, list):
                return [add(name, part) for part in parameter]
            return parameter.add_to(cell, f"{name}_") if isinstance(parameter, Law) else parameter

        return cell.node(self.name, {key: add(prefix + key, value) for key, value in self.parameters.items()})


def between(low: float, high: float, *event: int) -> Array:
    return Array(("uniform", low, high), event)


real, positive, fraction, shape = Array(REAL), Array(POSITIVE), Array(FRACTION), between(0.5, 12)
count, degrees, low, high = Array(("whole", 0, 10)), between(5, 20), between(-3, -1), between(1, 3)
inside = between(-1, 1)
K, ORDER = 8, 4  # the length of a vector event, and the order of a matrix
reals, positives, simplex = Array(REAL, (K,)), Array(POSITIVE, (K,)), Array(("simplex",), (K,))
point, factor = Array(REAL, (ORDER,)), Array(("lower",), (ORDER, ORDER))
normal, normals = Law("Normal", loc=real, scale=positive), Law("Normal", loc=reals, scale=positives)

LAWS = [
    Law("Bernoulli", Array(FLAGS), probs=fraction),
    Law("Beta", fraction, alpha=shape, beta=shape),
    Law("Binomial", count, total_count=Array(("whole", 10, 40)), probs=fraction),
    Law("Categorical", Array(("indices", K)), logits=reals),
    Law("Cauchy", real, loc=real, scale=positive),
    Law("Chi2", shape, df=shape),
    Law("ContinuousBernoulli", fraction, probs=fraction),
    Law("Dirichlet", simplex, concentration=between(0.5, 12, K)),
    Law("Exponential", positive, rate=positive),
    Law("FisherSnedecor", positive, df1=degrees, df2=degrees),
    Law("Gamma", shape, concentration=shape, rate=positive),
    Law("GeneralizedPareto", high, loc=inside, scale=positive, concentration=between(0.05, 0.4)),
    Law("Geometric", count, probs=fraction),
    Law("Gumbel", inside, loc=inside, scale=positive),
    Law("HalfCauchy", positive, scale=positive),
    Law("HalfNormal", positive, scale=positive),
    Law("Independent", reals, base=normals, reinterpreted_batch_rank=1),
    Law("InverseGamma", fraction, concentration=between(2.5, 12), rate=positive),
    Law("Kumaraswamy", fraction, concentration1=between(1.1, 5), concentration0=between(1.1, 5)),
    Law("LKJCholesky", Array(("correlation_factor",), (ORDER, ORDER)), dim=ORDER, concentration=high),
    Law("Laplace", real, loc=real, scale=positive),
    Law("LogNormal", positive, loc=real, scale=positive),
    Law("Logistic", real, loc=real, scale=positive),
    Law("LogisticNormal", Array(("simplex",), (K + 1,)), loc=reals, scale=positives),
    Law("LowRankMultivariateNormal", reals, loc=reals, cov_factor=Array(REAL, (K, 2)), cov_diag=positives),
    Law(
        "MixtureSameFamily", real, mixture_distribution=Law("Categorical", logits=reals), component_distribution=normals
    ),
    Law("Multinomial", Array(("tallies", 20), (K,)), total_count=20, probs=simplex),
    Law("MultivariateNormal", point, loc=point, scale_tril=factor),
    Law("NegativeBinomial", count, total_count=shape, probs=between(0.1, 0.8)),
    Law("Normal", real, loc=real, scale=positive),
    Law("OneHotCategorical", Array(("tallies", 1), (K,)), logits=reals),
    Law("Pareto", between(2, 6), scale=positive, alpha=between(2.5, 12)),
    Law("Poisson", count, rate=shape),
    Law("RelaxedBernoulli", fraction, temperature=positive, logits=real),
    Law("RelaxedOneHotCategorical", simplex, temperature=0.75, logits=reals),
    Law("StudentT", real, df=degrees, loc=real, scale=positive),
    Law("TransformedDistribution", fraction, base=normal, transforms=[Law("SigmoidTransform")]),
    Law("Truncated", inside, base=Law("Logistic", loc=real, scale=positive), low=low, high=high),
    Law("TruncatedNormal", inside, loc=real, scale=positive, low=low, high=high),
    Law("Uniform", inside, low=low, high=high),
    Law("VonMises", inside, loc=inside, concentration=shape),
    Law("Weibull", positive, scale=positive, concentration=high),
    Law("Wishart", Array(("covariance",), (ORDER, ORDER)), df=between(6, 20), scale_tril=factor),
]

TAILS = ["cdf", "log_cdf", "survival_function", "log_survival_function", "log_prob_between"]
METHODS_OF_COLUMN = {"tails": TAILS, "variance": ["variance", "stddev"]}
# What the page leaves to a family's parts, and the parts above do not give.
ABSENT = {
    "MixtureSameFamily": {"covariance"},
    "TransformedDistribution": {"mean", "variance", "stddev", "mode", "entropy", "covariance"},
}


def registry() -> dict[str, list[str]]:
    """Every family with its methods."""
    lines = [line for line in REGISTRY_PAGE.read_text().splitlines() if line.startswith("| ")]
    header, *rows = ([text.strip(" `") for text in line.replace("\\|", "").split("|")[1:-1]] for line in lines)
    methods = {row[0]: ["log_prob", "prob", "sample"] for row in rows if len(row) == len(header)}
    for name, *marks in rows:
        for column, mark in zip(header[1:], marks):
            if "✓" in mark:
                methods[name] += METHODS_OF_COLUMN.get(column, [column])
        if len(marks) == 1 and name in marks[0].split(", "):
            methods[name].append("kl_divergence")
    return methods


def family_cell(law: Law, method: str, gradient: bool, dtype: str, size: int) -> Cell:
    assert law.value is not None
    cell = Cell(f"{law.name}/{method}{'+grad' * gradient}/{dtype}/{size}", dtype)
    cell.rows = max(1, size // max(math.prod(array.event) for array in law.arrays()))
    arguments = [law.add_to(cell)]
    parameters = [name for name, feed in cell.feeds.items() if feed.recipe[0] != "whole"]
    if method in ("log_prob", "prob", *TAILS):
        arguments.append(cell.input("value", law.value.recipe, (cell.rows, *law.value.event)))
    if method == "log_prob_between":
        arguments.append(cell("add", "value", 1))
    if method == "quantile":
        arguments.append(cell.input("p", FRACTION, (cell.rows,)))
    if method == "kl_divergence":
        arguments.append(law.add_to(cell, "other_"))
    result = cell(method, *arguments)
    return cell.giving_gradient(result, *parameters) if gradient else cell.giving(result)


def cells() -> Iterator[Cell]:
    laws = {law.name: law for law in LAWS}
    for name, methods in registry().items():
        if name not in laws:
            raise SystemExit(f"{name} is in the registry, but {__file__} lists no parameters for it")
        is_discrete = "rsample" not in methods
        for method, gradient in itertools.product(methods, (False, True)):
            is_step_function = method == "sample" or (is_discrete and method in ("quantile", "mode"))
            if method not in ABSENT.get(name, ()) and not (gradient and is_step_function):
                for dtype, size in itertools.product(("float32", "float64"), (SMALL, LARGE)):
                    yield family_cell(laws[name], method, gradient, dtype, size)
