"""Maximum likelihood, and log densities for samplers."""

from __future__ import annotations

import copy
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

import numpy as np

from variate import _core
from variate._tensor import Tensor
from variate.static import (
    DeviceArray,
    Executor,
    Program,
    Scope,
    global_scope,
    scope_guard,
)

if TYPE_CHECKING:
    from variate._types import Array, TensorLike

    Data = Mapping[str, TensorLike] | str | os.PathLike[str]

__all__ = ["Fit", "LogDensity", "fit"]

_DENSITY = "<log density>"


def _model(program: Program, value: Tensor | str, feed: Data | None) -> tuple[Any, Tensor, dict[str, Any]]:
    if isinstance(feed, str | os.PathLike):
        feeds = _core.load_feeds(os.fspath(feed), program._native)
    else:
        feeds = dict(feed or {})
    return program._native, program._vars([value])[0], feeds


@dataclass(frozen=True, eq=False)
class Fit:
    """What `fit` found, by parameter. It prints as a table."""

    converged: bool
    message: str
    """Why it did not converge."""
    objective: float
    estimates: dict[str, Array]
    standard_errors: dict[str, Array]
    low: dict[str, Array]
    high: dict[str, Array]
    covariance: Array
    """Of all the parameters' elements, one after the other."""
    table: str = field(repr=False)

    def __str__(self) -> str:
        return self.table + self.message


def fit(
    program: Program,
    objective: Tensor | str,
    feed: Data | None = None,
    *,
    level: float = 0.95,
    executor: Executor | None = None,
) -> Fit:
    """Maximizes the sum of a log-likelihood over the program's trainable parameters, each within its constraint.

    `feed` is a dict, or a file as `--feeds` takes. A parameter starts from its feed, or else its value in the Scope,
    or else its initial value. The Scope is left as it was.
    """
    found = _core.fit(*_model(program, objective, feed), level, (executor or Executor())._seeded())
    return Fit(*(getattr(found, each.name) for each in fields(Fit)))


class LogDensity:
    """The sum of `log_density`, bound to a copy of its data, as a function of one vector of unconstrained numbers.

    It can be pickled, with its data, so other processes can run chains on it.
    """

    def __init__(
        self, program: Program, log_density: Tensor | str, feed: Data | None = None, *, executor: Executor | None = None
    ) -> None:
        native, value, feeds = _model(program, log_density, feed)
        executor = executor or Executor()
        # What it is made from, as of now.
        self._program = native.clone(True)
        self._program.add_output(_DENSITY, value)
        in_scope = {name: global_scope().find_var(name) for name in native.parameters()}
        self._feeds = {name: np.asarray(each) for name, each in in_scope.items() if each is not None} | {
            name: each if isinstance(each, DeviceArray) else copy.deepcopy(each) for name, each in feeds.items()
        }
        self._place, self._generator = executor.place, executor.generator
        self._bind(executor)

    def __getstate__(self) -> tuple[Any, ...]:
        return _core.program_to_json(self._program), self._feeds, self._place, self._generator

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        text, self._feeds, self._place, self._generator = state
        self._program = _core.program_from_json(text)
        executor = Executor(self._place)
        executor.generator = self._generator
        self._bind(executor)

    def _bind(self, executor: Executor) -> None:
        with scope_guard(Scope()):
            value = self._program.value(_DENSITY)
            self._native = _core.LogDensity(self._program, value, self._feeds, executor._seeded())
        self.names: list[str] = self._native.names()
        self.dim = len(self.names)

    def value_and_gradient(self, point: Array | Sequence[float]) -> tuple[float, Array]:
        """With the transforms' Jacobian terms. A bad point gives -inf and zeros, and `error` says why."""
        numbers = np.asarray(point, np.float64)
        if numbers.ndim != 1:
            raise _core.Error(f"the point has shape {list(numbers.shape)}, expected [{self.dim}]")
        return self._native.value_and_gradient(numbers)

    @property
    def error(self) -> str:
        """What was wrong with the last point, or nothing."""
        return self._native.error()

    def constrain(self, point: Array | Sequence[float]) -> dict[str, Array]:
        """The parameters' values at a point. For an array of points, each has its leading axes in front."""
        points = np.atleast_1d(np.asarray(point, np.float64))
        if points.ndim == 1:
            return self._native.constrain(points)
        each = [self._native.constrain(row) for row in points.reshape(-1, points.shape[-1])]
        return {
            name: np.array([values[name] for values in each], like.dtype).reshape(points.shape[:-1] + like.shape)
            for name, like in self._native.constrain(np.zeros(self.dim)).items()
        }

    def unconstrain(self, values: Mapping[str, TensorLike] | None = None) -> Array:
        """The point for these values. A parameter that has none takes its starting value."""
        return self._native.unconstrain(dict(values or {}))
