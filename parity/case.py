"""A static program that either framework can run. `fw` is the module: `paddle` or `variate`."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

DRAWS, STEPS = 100_000, 30
# How each case is run. "dynamic" is float64 with a batch dimension of -1, and "gradient" is that of the
# sum of the result's arctangents by every real input, in float64.
VARIANTS = ("float64", "float32", "dynamic", "gradient")


@dataclass(frozen=True)
class Case:
    group: str
    method: str
    # Each has one row for each member of the batch.
    inputs: Mapping[str, Any]
    # (fw, *inputs) -> a tensor
    build: Callable[..., Any]
    # The result for one row of each input, by mpmath. Needed only where the frameworks differ.
    exact: Callable[..., Any] | None = None
    # The inputs that no gradient is taken by.
    counts: tuple[str, ...] = ()
    variants: tuple[str, ...] = VARIANTS
    # Whether the result is DRAWS draws, which are compared by two moments.
    random: bool = False
    # Whether to leave the case out if Paddle does not implement the method.
    optional: bool = False
    # With this, (fw) -> an optimizer, the result is a loss, and the case gives its value at each step.
    optimizer: Callable[[Any], Any] | None = None
    # How Variate gets the program: by running `build`, and by importing what Paddle exports.
    built: bool = True
    imported: bool = True
    # Pruning, as Paddle exports, drops the values of bare numbers.
    pruned: bool = True

    @property
    def name(self) -> str:
        return f"{self.group}.{self.method}"

    def feeds(self, variant: str) -> dict[str, np.ndarray]:
        """Reals are rounded to float32 first, so that every variant has the same exact result."""
        dtype = "float32" if variant == "float32" else "float64"
        arrays = {name: np.asarray(rows) for name, rows in self.inputs.items()}
        return {name: a.astype("float32").astype(dtype) if a.dtype.kind == "f" else a for name, a in arrays.items()}

    def differentiable(self) -> list[str]:
        feeds = self.feeds("gradient")
        return [name for name in feeds if feeds[name].dtype.kind == "f" and name not in self.counts]

    def summary(self, result: np.ndarray) -> np.ndarray:
        """What is compared. The moments of draws are those of their arctangents, which every family has."""
        if not self.random:
            return result
        bounded = np.arctan(result.astype("float64"))
        moments = np.stack([bounded.mean(0), np.square(bounded).mean(0)], -1)
        return moments.astype(result.dtype) if result.dtype.kind == "f" else moments


@contextlib.contextmanager
def new_programs(fw: Any) -> Iterator[tuple[Any, Any]]:
    main, startup = fw.static.Program(), fw.static.Program()
    with fw.static.scope_guard(fw.static.Scope()), fw.static.program_guard(main, startup):
        yield main, startup


def run(fw: Any, case: Case, variant: str, export: Path | None = None) -> np.ndarray:
    """Builds and runs one variant of a case. With `export`, also saves it as an inference model."""
    fw.enable_static()
    fw.seed(1)
    feeds = case.feeds(variant)
    with new_programs(fw) as (main, startup):
        inputs = {
            name: fw.static.data(name, [-1 if variant == "dynamic" else len(a), *a.shape[1:]], a.dtype.name)
            for name, a in feeds.items()
        }
        wrt = [inputs[name] for name in case.differentiable()] if variant == "gradient" else []
        for each in wrt:
            each.stop_gradient = False
        result = case.build(fw, *inputs.values())
        fetches = slopes(fw, fw.atan(result), wrt) if wrt else [result]
        if case.optimizer:
            case.optimizer(fw).minimize(result)

        executor = fw.static.Executor(fw.CPUPlace())
        executor.run(startup)
        if case.optimizer:
            return np.array([executor.run(main, feed=feeds, fetch_list=fetches)[0] for _ in range(STEPS)])
        values = executor.run(main, feed=feeds, fetch_list=fetches)
        if export:
            save = functools.partial(fw.static.save_inference_model, str(export), list(inputs.values()), fetches,
                                     executor, program=main)
            try:
                save(skip_prune_program=not case.pruned)
            except ValueError:  # Paddle will not prune an input that the result does not need
                save(skip_prune_program=True)
    if wrt:
        return np.hstack([value.reshape(len(value), -1) for value in values]) / (DRAWS if case.random else 1)
    return case.summary(values[0])


def slopes(fw: Any, result: Any, wrt: list[Any]) -> list[Any]:
    """Paddle gives None for a gradient that is 0, and fails if all are."""
    target = fw.sum(result)
    for each in wrt:
        target = target + fw.sum(each) * 0.0
    return list(fw.static.gradients([target], wrt))
