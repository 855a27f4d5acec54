"""A dense layer, branches and loops. In dynamic mode the last two are Python's `if` and `while`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal

from variate import _core
from variate._creation import as_tensor
from variate._functions import flatten
from variate._tensor import Tensor, tracing
from variate.nn import Linear, functional

if TYPE_CHECKING:
    from variate._parameter import ParamAttr
    from variate.nn.initializer import Initializer


def fc(
    x: Tensor,
    size: int,
    num_flatten_dims: int = 1,
    weight_attr: ParamAttr | Initializer | str | None = None,
    bias_attr: ParamAttr | Initializer | str | Literal[False] | None = None,
    activation: str | None = None,
    name: str | None = None,
) -> Tensor:
    """A dense layer with new parameters, on the axes of `x` from `num_flatten_dims` on."""
    if activation is not None and activation not in functional.__all__:
        raise _core.Error(f"fc: the activation is '{activation}', expected a function of nn.functional")
    rows = flatten(x, num_flatten_dims)
    y = Linear(rows.shape[-1], size, weight_attr, bias_attr, name or _core.unique_name("fc"), dtype=x.dtype)(rows)
    return y if activation is None else getattr(functional, activation)(y)


def _mapped(nest: Any, change: Callable[[Any], Any]) -> Any:
    """The same lists, tuples, dicts and Nones, with each other value changed."""
    if isinstance(nest, dict):
        return {key: _mapped(nest[key], change) for key in sorted(nest)}
    if isinstance(nest, list | tuple):
        return [_mapped(item, change) for item in nest]
    return None if nest is None else change(nest)


def _flat(nest: Any) -> list[Any]:
    values: list[Any] = []
    _mapped(nest, values.append)
    return values


def _nested(like: Any, values: Iterator[Tensor]) -> Any:
    nest = _mapped(like, lambda _: next(values))
    return tuple(nest) if isinstance(like, tuple) else nest


def _expect_same_nesting(first: Any, second: Any, what: str) -> None:
    one, other = (_mapped(nest, lambda _: "tensor") for nest in (first, second))
    if one != other:
        raise _core.Error(f"{what} differ in structure: {one} and {other}")


def _in_a_block(function: Callable[..., Any], like: Sequence[Any] = (), values: Sequence[Tensor] = ()) -> Any:
    """Calls it on tensors of its own, which are the only earlier ones that it may change in place."""
    outer, tracing.block = tracing.block, object()
    try:
        return function(*_nested(like, (Tensor(value._node) for value in values)))
    finally:
        tracing.block = outer


def cond(
    pred: Tensor,
    true_fn: Callable[[], Any] | None = None,
    false_fn: Callable[[], Any] | None = None,
    name: str | None = None,
) -> Any:
    """What `true_fn` returns if `pred`, and else what `false_fn` does. A run computes only that branch."""
    if _core.is_eager():
        chosen = true_fn if pred else false_fn
        return None if chosen is None else chosen()
    results: list[Any] = []

    def traced(branch: Callable[[], Any] | None) -> list[Any]:
        results.append(None if branch is None else _in_a_block(branch))
        _expect_same_nesting(results[0], results[-1], "cond: the branches' results")
        return _flat(results[-1])

    values = _core.cond(pred, lambda: traced(true_fn), lambda: traced(false_fn))
    return _nested(results[0], iter(values))


def while_loop(
    cond: Callable[..., Tensor],
    body: Callable[..., Any],
    loop_vars: Sequence[Any],
    is_test: bool = False,
    name: str | None = None,
) -> list[Any]:
    """Repeats `loop_vars = body(*loop_vars)` while `cond(*loop_vars)`. A program holds one copy of the body."""
    start = _mapped(list(loop_vars), as_tensor)

    def step(*values: Any) -> list[Any]:
        result = body(*values)
        following = list(result) if isinstance(result, list | tuple) else [result]
        _expect_same_nesting(start, following, "while_loop: loop_vars and the body's results")
        return following

    if _core.is_eager():
        values = start
        while cond(*values):
            values = step(*values)
        return values
    last = _core.while_loop(
        lambda now: _in_a_block(cond, start, now), lambda now: _flat(_in_a_block(step, start, now)), _flat(start)
    )
    return _nested(start, iter(last))
