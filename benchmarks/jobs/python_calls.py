# mypy: disable-error-code="import-not-found,import-untyped"
"""Calls from Python on a Normal likelihood, beside JAX's: compiled for a run, and eager for dynamic mode.

A run takes and gives NumPy arrays. JAX keeps its own arrays throughout, which spares it the conversions.
"""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import jax
import numpy as np
import variate
from jax.scipy.stats import norm
from timing import Bench, Job, Result, median_seconds
from variate.distribution import Normal

Calls = tuple[Callable[[], Any], Callable[[], Any]]


def likelihood(loc: Any, x: Any) -> Any:
    return norm.logpdf(x, loc, 2.0).sum()


def run(x: np.ndarray) -> Calls:
    program, executor = variate.static.Program(), variate.static.Executor()
    with variate.static.program_guard(program):
        loc = variate.static.data("loc", [])
        total = Normal(loc, 2.0).log_prob(variate.static.data("x", [None])).sum()
        fetches = [total, *variate.static.gradients(total, loc)]
    feed = {"loc": np.array(0.5, "float32"), "x": x}
    jitted, arrays = jax.jit(jax.value_and_grad(likelihood)), [jax.numpy.asarray(value) for value in feed.values()]
    return lambda: executor.run(program, feed, fetches), lambda: jitted(*arrays)[1]


def eager_add(x: np.ndarray) -> Calls:
    ours, theirs = variate.to_tensor(x), jax.numpy.asarray(x)
    return lambda: ours + ours, lambda: theirs + theirs


def eager_log_prob(x: np.ndarray) -> Calls:
    ours, theirs = variate.to_tensor(x), jax.numpy.asarray(x)
    return lambda: Normal(0.5, 2.0).log_prob(ours), lambda: norm.logpdf(theirs, 0.5, 2.0)


def eager_gradient(x: np.ndarray) -> Calls:
    ours, theirs, loc = variate.to_tensor(x), jax.numpy.asarray(x), variate.to_tensor(0.5, stop_gradient=False)
    return lambda: variate.grad(Normal(loc, 2.0).log_prob(ours).sum(), loc), lambda: jax.grad(likelihood)(0.5, theirs)


def race(bench: Bench, make: Callable[[np.ndarray], Calls], size: int) -> Result:
    ours, theirs = make(np.random.default_rng(bench.seed).standard_normal(size, "float32"))
    theirs().block_until_ready()
    return {
        "variate": median_seconds(ours, bench.seconds),
        "peers": {"jax": median_seconds(lambda: theirs().block_until_ready(), bench.seconds)},
    }


def jobs(bench: Bench) -> Iterator[Job]:
    for make in (run, eager_add, eager_log_prob, eager_gradient):
        for size in (16, 10**6):
            yield f"python/{make.__name__}/{size}", functools.partial(race, bench, make, size)
