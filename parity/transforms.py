"""Paddle's 12 transforms by every method."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import mpmath as mp  # type: ignore[import-untyped]
import numpy as np

from . import exact
from .case import Case
from .exact import each
from .families import OTHER_REAL, PAIRS, POSITIVE, REAL, SHARES, UNIT, WEIGHTS

OF_X, OF_Y = ("forward", "forward_log_det_jacobian"), ("inverse", "inverse_log_det_jacobian")
OF_SHAPES = ("forward_shape", "inverse_shape")
METHODS = (*OF_X, *OF_Y, *OF_SHAPES)


@dataclass(frozen=True)
class Transform:
    name: str
    x: Any
    y: Any
    # By mpmath, for one row: (*parameters, x) -> y and (*parameters, y) -> x
    forward: Callable[..., Any]
    inverse: Callable[..., Any]
    parameters: Mapping[str, Any] = field(default_factory=dict)
    # (fw.distribution) -> the arguments that are not tensors
    arguments: Callable[[Any], tuple[Any, ...]] = lambda d: ()
    # If so, y is scaled to a sum of 1: a gradient that leaves the simplex is a matter of convention.
    onto_simplex: bool = False
    known: Mapping[str, Callable[..., Any]] = field(default_factory=dict)

    def call(self, method: str, fw: Any, *args: Any) -> Any:
        transform = getattr(fw.distribution, self.name)(*args[:-1], *self.arguments(fw.distribution))
        if method in OF_SHAPES:
            shape = fw.to_tensor(list(getattr(transform, method)(tuple(args[-1].shape))), dtype="float64")
            return shape + 0.0 * fw.sum(args[-1])
        value = args[-1]
        if self.onto_simplex and method in OF_Y:
            value = value / fw.sum(value, -1, keepdim=True)
        result = getattr(transform, method)(value)
        return fw.stack(list(result), -1) if isinstance(result, tuple) else result

    def case(self, method: str) -> Case:
        is_forward = method.startswith("forward")
        inputs = {**self.parameters, "value": self.x if is_forward else self.y}
        function = self.forward if is_forward else self.inverse
        if method in OF_SHAPES:
            return Case(self.name, method, inputs, lambda *args: self.call(method, *args), variants=("float64",),
                        imported=False)
        truth = exact.log_det_of(function) if method.endswith("jacobian") else function
        scaled = (lambda y: truth(y / sum(y))) if self.onto_simplex and not is_forward else truth
        return Case(self.name, method, inputs, lambda *args: self.call(method, *args), self.known.get(method, scaled),
                    optional=True)


def logit(y: Any) -> Any:
    return mp.log(y / (1 - y))


def softmax(x: Any) -> Any:
    return each(mp.exp)(x) / sum(map(mp.exp, x))


def log_slopes(*functions: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda x: np.array([exact.log_det_of(f)(xi) for f, xi in zip(functions, x)])


def break_stick(x: Any) -> Any:
    shares: list[Any] = []
    for i, xi in enumerate(x):
        shares.append((1 - sum(shares)) * mp.sigmoid(xi - mp.log(len(x) - i)))
    return np.array([*shares, 1 - sum(shares)])


def mend_stick(y: Any) -> Any:
    return np.array([logit(y[i] / (1 - sum(y[:i]))) + mp.log(len(y) - 1 - i) for i in range(len(y) - 1)])


TRANSFORMS = [
    Transform("AbsTransform", REAL, POSITIVE, abs, lambda y: np.array([-y, y]),
              known={"inverse_log_det_jacobian": lambda y: log_slopes(mp.fneg, mp.mpf)([y, y])}),
    Transform("AffineTransform", REAL, POSITIVE, lambda a, b, x: a + b * x, lambda a, b, y: (y - a) / b,
              {"loc": UNIT, "scale": OTHER_REAL}),
    Transform("ChainTransform", REAL, [0.6, 0.75, 0.9], lambda x: mp.sigmoid(mp.exp(x)), lambda y: mp.log(logit(y)),
              arguments=lambda d: ([d.ExpTransform(), d.SigmoidTransform()],)),
    Transform("ExpTransform", REAL, POSITIVE, mp.exp, mp.log),
    Transform("IndependentTransform", PAIRS, WEIGHTS, each(mp.exp), each(mp.log),
              arguments=lambda d: (d.ExpTransform(), 1)),
    Transform("PowerTransform", POSITIVE, UNIT, lambda p, x: x**p, lambda p, y: y ** (1 / p), {"power": REAL}),
    Transform("ReshapeTransform", WEIGHTS, np.reshape(SHARES, (3, 2, 2)), lambda x: x.reshape(2, 2), np.ravel,
              arguments=lambda d: ((4,), (2, 2))),
    Transform("SigmoidTransform", REAL, UNIT, mp.sigmoid, logit),
    Transform("SoftmaxTransform", WEIGHTS, SHARES, softmax, each(mp.log)),
    Transform("StackTransform", PAIRS, [[0.3, -0.2], [1.5, 0.4], [2.7, 0.9]],
              lambda x: np.array([mp.exp(x[0]), mp.tanh(x[1])]), lambda y: np.array([mp.log(y[0]), mp.atanh(y[1])]),
              arguments=lambda d: ([d.ExpTransform(), d.TanhTransform()], -1),
              known={"forward_log_det_jacobian": log_slopes(mp.exp, mp.tanh),
                     "inverse_log_det_jacobian": log_slopes(mp.log, mp.atanh)}),
    Transform("StickBreakingTransform", [REAL, OTHER_REAL, UNIT], SHARES, break_stick, mend_stick,
              onto_simplex=True),
    Transform("TanhTransform", REAL, UNIT, mp.tanh, mp.atanh),
]


def cases() -> Iterator[Case]:
    return (transform.case(method) for transform in TRANSFORMS for method in METHODS)
