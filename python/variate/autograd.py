"""Gradients in dynamic mode."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from variate import _core
from variate._tensor import Tensor, leaves

__all__ = ["enable_grad", "grad", "is_grad_enabled", "no_grad", "set_grad_enabled"]

_Result = TypeVar("_Result")


def as_list(items: Any) -> list[Any]:
    return list(items) if isinstance(items, list | tuple) else [items]


def weights_for(targets: list[Tensor], weights: Tensor | Sequence[Tensor | None] | None) -> list[Tensor | None]:
    return [None] * len(targets) if weights is None else as_list(weights)


class _GradMode:
    """Whether this thread's results keep what their gradients need. A context manager or a decorator."""

    def __init__(self, mode: bool) -> None:
        self._mode = mode
        self._outer: list[bool] = []

    def __enter__(self) -> None:
        self._outer.append(_core.keeps_history())
        _core.keep_history(self._mode)

    def __exit__(self, *error: object) -> None:
        _core.keep_history(self._outer.pop())

    def __call__(self, function: Callable[..., _Result]) -> Callable[..., _Result]:
        @functools.wraps(function)
        def guarded(*args: Any, **kwargs: Any) -> _Result:
            with _GradMode(self._mode):
                return function(*args, **kwargs)

        return guarded


class set_grad_enabled(_GradMode):
    """Takes effect at once, and lasts unless it is used as a context manager or a decorator."""

    def __init__(self, mode: bool) -> None:
        super().__init__(mode)
        super().__enter__()

    def __enter__(self) -> None:
        if not self._outer:
            super().__enter__()

    def __call__(self, function: Callable[..., _Result]) -> Callable[..., _Result]:
        self.__exit__()
        return super().__call__(function)


def no_grad(function: Callable[..., Any] | None = None) -> Any:
    """`with no_grad():`, `@no_grad()` or `@no_grad`."""
    return _GradMode(False) if function is None else _GradMode(False)(function)


def enable_grad() -> _GradMode:
    return _GradMode(True)


def is_grad_enabled() -> bool:
    return _core.keeps_history()


def _expect_dynamic_mode(call: str) -> None:
    if _core.is_static():
        raise _core.Error(f"{call} is for dynamic mode; in static mode, use static.gradients or append_backward")


def grad(
    outputs: Tensor | Sequence[Tensor],
    inputs: Tensor | Sequence[Tensor],
    grad_outputs: Tensor | Sequence[Tensor | None] | None = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    only_inputs: bool = True,
    allow_unused: bool = False,
) -> list[Any]:
    """The gradient of the sum of `outputs` by each input. With `create_graph` it can be differentiated again."""
    _expect_dynamic_mode("grad")
    targets, sources = as_list(outputs), as_list(inputs)
    used = _core.reaches(targets, sources)
    for index, source in enumerate(sources):
        if not allow_unused and (source.stop_gradient or not used[index]):
            raise _core.Error(f"grad: no gradient reaches input {index}; set its stop_gradient to False before its use")
    with set_grad_enabled(create_graph):
        slopes = _core.gradients(targets, sources, weights_for(targets, grad_outputs))
    return [None if x.stop_gradient or not is_used else slope for x, is_used, slope in zip(sources, used, slopes)]


def backward(
    tensors: Tensor | Sequence[Tensor],
    grad_tensors: Tensor | Sequence[Tensor | None] | None = None,
    retain_graph: bool = False,
) -> None:
    """Adds the gradient of the sum of `tensors` to `grad` of each leaf that they depend on."""
    _expect_dynamic_mode("backward")
    targets = as_list(tensors)
    owners = ((leaves.get(number), number, value) for number, value in _core.leaves_of(targets))
    found = [(owner, value) for owner, number, value in owners if owner is not None and owner._leaf == number]
    with no_grad():
        slopes = _core.gradients(targets, [value for _, value in found], weights_for(targets, grad_tensors))
        for (owner, _), slope in zip(found, slopes):
            owner.grad = slope if owner.grad is None else owner.grad + slope
