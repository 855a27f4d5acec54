"""Making tensors: from data, or filled."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from variate import _core, ops
from variate._sizes import is_fed, of_shape
from variate._tensor import Tensor

if TYPE_CHECKING:
    from variate._types import DTypeLike, ShapeLike, TensorLike

__all__ = [
    "arange", "assign", "empty", "eye", "full", "full_like", "linspace", "ones", "ones_like", "to_tensor", "zeros",
    "zeros_like",
]  # fmt: skip


def or_default(dtype: DTypeLike | None) -> DTypeLike:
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
    given = x if isinstance(x, Tensor) else to_tensor(x, output.dtype)
    return output._become(given.clone() if output._leaf is None else given.detach())


def full(shape: ShapeLike, fill_value: TensorLike, dtype: DTypeLike | None = None, name: str | None = None) -> Tensor:
    if is_fed(shape):
        return ops.broadcast_like(full([], fill_value, dtype), of_shape(shape, "bool"))
    value = ops.reshape(fill_value, []) if isinstance(fill_value, Tensor) else fill_value
    return ops.full(value, shape, "bool" if dtype is None and isinstance(value, bool) else or_default(dtype))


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
    return to_tensor(np.linspace(float(start), float(stop), int(num)), or_default(dtype))


def eye(
    num_rows: int, num_columns: int | None = None, dtype: DTypeLike | None = None, name: str | None = None
) -> Tensor:
    return to_tensor(np.eye(num_rows, num_columns), or_default(dtype))
