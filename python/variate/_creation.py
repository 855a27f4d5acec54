"""Making tensors: from data, filled, or drawn at random."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

import variate
from variate import _core, ops
from variate._tensor import Tensor

if TYPE_CHECKING:
    from variate._types import DTypeLike, ShapeLike, TensorLike

__all__ = [
    "arange", "assign", "bernoulli", "empty", "eye", "full", "full_like", "linspace", "multinomial", "normal", "ones",
    "ones_like", "poisson", "rand", "randint", "randn", "randn_like", "standard_normal", "to_tensor", "uniform",
    "zeros", "zeros_like",
]  # fmt: skip


def _or_default(dtype: DTypeLike | None) -> DTypeLike:
    return _core.default_dtype() if dtype is None else dtype


def as_tensor(x: TensorLike) -> Tensor:
    return x if isinstance(x, Tensor) else to_tensor(x)


def to_tensor(
    data: TensorLike, dtype: DTypeLike | None = None, place: object = None, stop_gradient: bool = True
) -> Tensor:
    """A tensor with a copy of the data. Arrays keep their dtype, and Python's floats take the default."""
    if isinstance(data, list | tuple) and any(isinstance(item, Tensor) for item in data):
        data = ops.stack(data)
    if isinstance(data, Tensor):
        tensor = (data.detach() if _core.is_eager() else data).astype(data.dtype if dtype is None else dtype)
    else:
        array = np.asarray(data, dtype)
        if dtype is None and array.dtype.kind == "f" and not isinstance(data, np.ndarray | np.generic):
            array = array.astype(_core.default_dtype())
        tensor = Tensor(_core.constant(array))
    if not stop_gradient:
        tensor.stop_gradient = False
    return tensor


def assign(x: TensorLike, output: Tensor | None = None) -> Tensor:
    if output is None:
        return as_tensor(x).clone()
    output.set_value(x)
    return output


def full(shape: ShapeLike, fill_value: TensorLike, dtype: DTypeLike | None = None, name: str | None = None) -> Tensor:
    value = ops.reshape(fill_value, []) if isinstance(fill_value, Tensor) else fill_value
    return ops.full(value, shape, "bool" if dtype is None and isinstance(value, bool) else _or_default(dtype))


def zeros(shape: ShapeLike, dtype: DTypeLike | None = None, name: str | None = None) -> Tensor:
    return full(shape, 0, dtype)


def ones(shape: ShapeLike, dtype: DTypeLike | None = None, name: str | None = None) -> Tensor:
    return full(shape, 1, dtype)


empty = zeros


def full_like(x: Tensor, fill_value: TensorLike, dtype: DTypeLike | None = None, name: str | None = None) -> Tensor:
    return ops.broadcast_like(full([], fill_value, x.dtype if dtype is None else dtype), x)


def zeros_like(x: Tensor, dtype: DTypeLike | None = None, name: str | None = None) -> Tensor:
    return full_like(x, 0, dtype)


def ones_like(x: Tensor, dtype: DTypeLike | None = None, name: str | None = None) -> Tensor:
    return full_like(x, 1, dtype)


def arange(
    start: float = 0, end: float | None = None, step: float = 1, dtype: DTypeLike | None = None, name: str | None = None
) -> Tensor:
    return ops.arange(start, end, step, dtype)


def linspace(start: float, stop: float, num: int, dtype: DTypeLike | None = None, name: str | None = None) -> Tensor:
    return to_tensor(np.linspace(float(start), float(stop), int(num)), _or_default(dtype))


def eye(
    num_rows: int, num_columns: int | None = None, dtype: DTypeLike | None = None, name: str | None = None
) -> Tensor:
    return to_tensor(np.eye(num_rows, num_columns), _or_default(dtype))


def rand(shape: ShapeLike, dtype: DTypeLike | None = None, name: str | None = None) -> Tensor:
    return ops.random_uniform(shape=shape, dtype=_or_default(dtype))


def randn(shape: ShapeLike, dtype: DTypeLike | None = None, name: str | None = None) -> Tensor:
    return ops.random_normal(shape=shape, dtype=_or_default(dtype))


standard_normal = randn


def randn_like(x: Tensor, dtype: DTypeLike | None = None, name: str | None = None) -> Tensor:
    return ops.random_normal(x if dtype is None else x.astype(dtype))


def uniform(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    min: float = -1.0,
    max: float = 1.0,
    seed: int = 0,
    name: str | None = None,
) -> Tensor:
    return min + (max - min) * ops.random_uniform(shape=shape, dtype=_or_default(dtype), seed=seed or None)


def normal(mean: Any = 0.0, std: Any = 1.0, shape: ShapeLike | None = None, name: str | None = None) -> Tensor:
    if isinstance(mean, Tensor) or isinstance(std, Tensor):
        return (mean + std * randn_like(ops.add(mean, std))).detach()
    return mean + std * randn([] if shape is None else shape)


def randint(
    low: int = 0,
    high: int | None = None,
    shape: ShapeLike = (1,),
    dtype: DTypeLike | None = None,
    name: str | None = None,
) -> Tensor:
    low, high = (0, low) if high is None else (low, high)
    if not 0 < high - low <= 2**53:
        raise _core.Error(f"randint: the range is from {low} to {high}, expected 1 to 2^53 numbers")
    offset = ops.floor((high - low) * rand(shape, "float64")).astype("int64")
    return (low + offset).astype(dtype or "int64")


def bernoulli(x: Tensor, name: str | None = None) -> Tensor:
    return variate.distribution.Bernoulli(x).sample()


def poisson(x: Tensor, name: str | None = None) -> Tensor:
    return variate.distribution.Poisson(x).sample()


def multinomial(x: Tensor, num_samples: int = 1, replacement: bool = False, name: str | None = None) -> Tensor:
    """Positions along the last axis, drawn in proportion to the weights `x`."""
    if replacement:
        return variate.distribution.Categorical(probs=x).sample([num_samples]).transpose([*range(1, x.ndim), 0])
    draws = []
    for _ in range(num_samples):
        draws.append(variate.distribution.Categorical(probs=x).sample())
        x = ops.where(ops.iota(x, -1) == draws[-1][..., None], 0, x)
    return ops.stack(draws, -1)
