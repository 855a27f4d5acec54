"""Variate's families and methods in the terms of scipy.stats, which jax.scipy.stats shares."""

from collections.abc import Callable
from typing import Any

import numpy as np

SCIPY_METHODS = {
    "log_prob": "logpdf",
    "prob": "pdf",
    "cdf": "cdf",
    "log_cdf": "logcdf",
    "survival_function": "sf",
    "log_survival_function": "logsf",
    "quantile": "ppf",
    "mean": "mean",
    "variance": "var",
    "stddev": "std",
    "entropy": "entropy",
}

# Each gives SciPy's name, then its shapes, location and scale.
LAWS: dict[str, Callable[..., tuple[Any, ...]]] = {
    "Bernoulli": lambda probs: ("bernoulli", probs),
    "Beta": lambda a, b: ("beta", a, b),
    "Binomial": lambda n, probs: ("binom", n.astype(int), probs),
    "Cauchy": lambda loc, scale: ("cauchy", loc, scale),
    "Chi2": lambda df: ("chi2", df),
    "Exponential": lambda rate: ("expon", 0, 1 / rate),
    "FisherSnedecor": lambda df1, df2: ("f", df1, df2),
    "Gamma": lambda a, rate: ("gamma", a, 0, 1 / rate),
    "GeneralizedPareto": lambda loc, scale, c: ("genpareto", c, loc, scale),
    "Geometric": lambda probs: ("geom", probs, -1),
    "Gumbel": lambda loc, scale: ("gumbel_r", loc, scale),
    "HalfCauchy": lambda scale: ("halfcauchy", 0, scale),
    "HalfNormal": lambda scale: ("halfnorm", 0, scale),
    "InverseGamma": lambda a, rate: ("invgamma", a, 0, rate),
    "Laplace": lambda loc, scale: ("laplace", loc, scale),
    "LogNormal": lambda loc, scale: ("lognorm", scale, 0, np.exp(loc)),
    "Logistic": lambda loc, scale: ("logistic", loc, scale),
    "NegativeBinomial": lambda n, probs: ("nbinom", n, 1 - probs),
    "Normal": lambda loc, scale: ("norm", loc, scale),
    "Pareto": lambda scale, alpha: ("pareto", alpha, 0, scale),
    "Poisson": lambda rate: ("poisson", rate),
    "StudentT": lambda df, loc, scale: ("t", df, loc, scale),
    "TruncatedNormal": lambda loc, scale, low, high: (
        "truncnorm", (low - loc) / scale, (high - loc) / scale, loc, scale
    ),
    "Uniform": lambda low, high: ("uniform", low, high - low),
    "VonMises": lambda loc, concentration: ("vonmises", concentration, loc),
    "Weibull": lambda scale, c: ("weibull_min", c, 0, scale),
}  # fmt: skip


def scipy_method(stats: Any, method: str, law: Any, *args: Any, **keywords: Any) -> Any:
    name, *parameters = LAWS[law.name](*law.args, **law.keywords)
    family, method = getattr(stats, name), SCIPY_METHODS.get(method, method)
    if hasattr(family, "pmf"):
        method = method.replace("pdf", "pmf")
    return getattr(family, method)(*args, *parameters, **keywords)
