"""Paddle's functions that are a few ops in a row. Those whose first argument is `x` are methods of Tensor too."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from variate import _core, ops
from variate._creation import as_tensor
from variate._sizes import FedSize, Sizes, is_fed, of_shape
from variate._tensor import Tensor

if TYPE_CHECKING:
    from variate._types import Axes, DTypeLike, ShapeLike, TensorLike

__all__ = [
    "allclose", "argmin", "bmm", "broadcast_shape", "broadcast_tensors", "chunk", "diag", "diag_embed", "dot",
    "equal_all", "expand", "expand_as", "flatten", "flip", "floor_divide", "increment", "index_select", "is_tensor",
    "isclose", "isinf", "log2", "log10", "mm", "mod", "neg", "norm", "numel", "outer", "remainder", "reshape", "round",
    "rsqrt", "shape", "split", "squeeze", "t", "tile", "unbind", "unstack",
]  # fmt: skip


def is_tensor(value: object) -> bool:
    return isinstance(value, Tensor)


# Shapes


def shape(input: Tensor) -> Tensor:
    """The sizes as a tensor, those that a feed sets too."""
    if -1 not in input.shape:
        return as_tensor(np.array(input.shape, "int64"))
    return Sizes([FedSize(input, axis) if size == -1 else as_tensor(size) for axis, size in enumerate(input.shape)])


def numel(x: Tensor, name: str | None = None) -> Tensor:
    return ops.prod(shape(x))


def broadcast_shape(x_shape: Sequence[int], y_shape: Sequence[int]) -> list[int]:
    return list(np.broadcast_shapes(tuple(x_shape), tuple(y_shape)))


def broadcast_tensors(input: Sequence[Tensor], name: str | None = None) -> list[Tensor]:
    like = input[0]
    for other in input[1:]:
        like = expand_as(like, other)
    return [expand_as(x, like) for x in input]


def expand(x: Tensor, shape: ShapeLike, name: str | None = None) -> Tensor:
    if not is_fed(shape):
        return ops.broadcast_to(x, shape)
    return expand_as(x, of_shape(shape, x.dtype, 1))


def reshape(x: Tensor, shape: ShapeLike, name: str | None = None) -> Tensor:
    if not is_fed(shape):
        return ops.reshape(x, shape)
    # A -1 takes what is left if the fed sizes are those of x, and the run checks that they are.
    fixed = [int(size) for size in shape if not isinstance(size, FedSize)]
    if 0 in fixed:
        raise _core.Error("reshape: a 0 cannot stand beside a size that a feed sets")
    left = abs(math.prod(x.shape)) // abs(math.prod(fixed))
    return ops.reshape_like(x, of_shape(shape, x.dtype, left))


def expand_as(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    # Only the shape of y counts, so its dtype must not widen x.
    return ops.broadcast_like(x, y if y.dtype == x.dtype else y.astype(x.dtype))


def flatten(x: Tensor, start_axis: int = 0, stop_axis: int = -1, name: str | None = None) -> Tensor:
    axes = range(max(x.ndim, 1))
    first, last = axes[start_axis], axes[stop_axis] + 1
    joined = x.shape[first:last]
    return ops.reshape(x, [*[0] * first, -1 if -1 in joined or 0 in joined else math.prod(joined), *x.shape[last:]])


def squeeze(x: Tensor, axis: Axes | None = None, name: str | None = None) -> Tensor:
    """As in Paddle, a listed axis whose size is not 1 stays."""
    listed = [axis] if isinstance(axis, int) else axis
    return ops.squeeze(x, [each for each in listed if x.shape[each] in (1, -1)] if listed else None)


def t(input: Tensor, name: str | None = None) -> Tensor:
    return ops.transpose(input)


def flip(x: Tensor, axis: Axes, name: str | None = None) -> Tensor:
    axes = {range(x.ndim)[each] for each in ([axis] if isinstance(axis, int) else axis)}
    return x[tuple(slice(None, None, -1 if each in axes else 1) for each in range(x.ndim))]


def tile(x: Tensor, repeat_times: Sequence[int], name: str | None = None) -> Tensor:
    x = ops.unsqueeze(x, list(range(len(repeat_times) - x.ndim)))
    for axis, count in enumerate(repeat_times, x.ndim - len(repeat_times)):
        copies = ops.broadcast_to(ops.unsqueeze(x, axis), [*[-1] * axis, count, *[-1] * (x.ndim - axis)])
        x = flatten(copies, axis, axis + 1)
    return x


def split(x: Tensor, num_or_sections: int | Sequence[int], axis: int = 0, name: str | None = None) -> list[Tensor]:
    """Equal parts, or parts of the listed sizes, of which one may be -1."""
    total = x.shape[axis]
    if isinstance(num_or_sections, int):
        sizes = [total // num_or_sections] * num_or_sections
    else:
        sizes = [total - sum(num_or_sections) - 1 if size == -1 else size for size in num_or_sections]
    if sum(sizes) != total or min(sizes) < 0:
        raise _core.Error(f"split: cannot split axis {axis} of {x.shape} into {num_or_sections}")
    return [ops.slice(x, [axis], [end - size], [end]) for size, end in zip(sizes, itertools.accumulate(sizes))]


def chunk(x: Tensor, chunks: int, axis: int = 0, name: str | None = None) -> list[Tensor]:
    return split(x, chunks, axis)


def unstack(x: Tensor, axis: int = 0) -> list[Tensor]:
    return [ops.squeeze(part, axis) for part in split(x, [1] * max(x.shape[axis], 1), axis)]


def unbind(input: Tensor, axis: int = 0) -> list[Tensor]:
    return unstack(input, axis)


def index_select(x: Tensor, index: TensorLike, axis: int = 0, name: str | None = None) -> Tensor:
    return ops.gather(x, index, axis)


def diag_embed(input: Tensor) -> Tensor:
    positions = ops.iota(input, -1)
    return ops.where(positions[:, None] == positions, input[..., None], 0)


def diag(x: Tensor, name: str | None = None) -> Tensor:
    return diag_embed(x) if x.ndim == 1 else ops.diagonal(x)


# Arithmetic


def neg(x: Tensor, name: str | None = None) -> Tensor:
    return ops.negative(x)


def increment(x: Tensor, value: float = 1.0, name: str | None = None) -> Tensor:
    """In place."""
    return x.add_(value if x.dtype.kind == "f" else int(value))


def rsqrt(x: Tensor, name: str | None = None) -> Tensor:
    return ops.reciprocal(ops.sqrt(x))


def log2(x: Tensor, name: str | None = None) -> Tensor:
    return ops.log(x) / math.log(2)


def log10(x: Tensor, name: str | None = None) -> Tensor:
    return ops.log(x) / math.log(10)


def round(x: Tensor, name: str | None = None) -> Tensor:
    """To the nearest whole number, and from a half to the even one."""
    if x.dtype.kind != "f":
        return x.clone()
    below = ops.floor(x)
    is_odd = below != 2 * ops.floor(below / 2)
    return ops.where((x - below > 0.5) | ((x - below == 0.5) & is_odd), below + 1, below)


def _halves(x: Tensor) -> tuple[Tensor, Tensor]:
    """Two numbers that add up to x, short enough for their products to be exact (Dekker)."""
    wide = x * (2**27 + 1)
    high = wide - (wide - x)
    return high, x - high


def _less_product(x: Tensor, a: Tensor, b: Tensor) -> Tensor:
    """x - a b, without rounding the product."""
    product = ops.where(a == 0, 0, a * b)
    (a_high, a_low), (b_high, b_low) = _halves(a.detach()), _halves(b.detach())
    lost = a_high * b_high - product.detach() + a_high * b_low + a_low * b_high + a_low * b_low
    return x - product - ops.where(ops.isfinite(lost), lost, 0)


def _divided(op: str, x: TensorLike, y: TensorLike) -> tuple[Tensor, Tensor]:
    """The whole quotient and what is left. They are computed in float64, where that keeps their digits."""
    dtype = ops.multiply(x, y).dtype
    top, bottom = (ops.cast(ops.cast(each, dtype), "float64") for each in (x, y))
    quotient = ops.floor(top / bottom)
    checks = [ops.require(ops.logical_not(abs(quotient) >= 2**53), quotient, f"{op}: the quotient", "below 2^53")]
    if dtype.kind != "f":
        checks.append(ops.require(bottom != 0, bottom, f"{op}: y", "a number other than 0"))
        checks += [ops.require(abs(each) < 2**53, each, f"{op}: an integer", "below 2^53") for each in (top, bottom)]
    quotient = ops.after(quotient, checks)
    left = _less_product(top, quotient, bottom)
    # The division may have rounded up to a whole number, as 1 / 0.1 does.
    is_over = ops.sign(left) * ops.sign(bottom) < 0
    quotient, left = ops.where(is_over, quotient - 1, quotient), ops.where(is_over, left + bottom, left)
    return quotient.astype(dtype), left.astype(dtype)


def floor_divide(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return _divided("floor_divide", x, y)[0]


def remainder(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return _divided("remainder", x, y)[1]


mod = remainder


def argmin(
    x: Tensor, axis: int | None = None, keepdim: bool = False, dtype: DTypeLike = "int64", name: str | None = None
) -> Tensor:
    return ops.argmax(-x, axis, keepdim, dtype)


def dot(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    return ops.sum(x * y, -1)


def outer(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    return flatten(x)[:, None] * flatten(y)


def mm(input: Tensor, mat2: Tensor, name: str | None = None) -> Tensor:
    return ops.matmul(input, mat2)


def bmm(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    return ops.matmul(x, y)


def norm(x: Tensor, p: float = 2, axis: int | None = None, keepdim: bool = False, name: str | None = None) -> Tensor:
    """Of the vectors along an axis, or of all the elements."""
    if p == math.inf:
        return ops.max(ops.abs(x), axis, keepdim)
    if not p > 0:
        raise _core.Error(f"norm: p is {p}, expected positive")
    return ops.sum(ops.abs(x) ** p, axis, keepdim=keepdim) ** (1 / p)


# Comparisons


def isinf(x: Tensor, name: str | None = None) -> Tensor:
    return ops.abs(x) == math.inf


def isclose(
    x: Tensor, y: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False, name: str | None = None
) -> Tensor:
    close = ops.equal(x, y) | (ops.isfinite(y) & (ops.abs(x - y) <= atol + rtol * ops.abs(y)))
    return close | (ops.isnan(x) & ops.isnan(y)) if equal_nan else close


def allclose(
    x: Tensor, y: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False, name: str | None = None
) -> Tensor:
    return ops.all(isclose(x, y, rtol, atol, equal_nan))


def equal_all(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    return ops.all(ops.equal(x, y)) if x.shape == y.shape else as_tensor(False)
