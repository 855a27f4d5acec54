"""Shapes that hold sizes which a feed sets, as in `randn(shape(x))` or `zeros([shape(x)[0], 3])`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from variate import _core, ops
from variate._tensor import Tensor

if TYPE_CHECKING:
    from variate._types import ShapeLike


class FedSize(Tensor):
    """The size of one axis of a tensor."""

    def __init__(self, of: Tensor, axis: int) -> None:
        self.positions = ops.iota(of, axis)
        super().__init__(ops.sum(ops.broadcast_like(1, self.positions).astype("int64"))._node)


class Sizes(Tensor):
    """A row of sizes, whose parts can still serve in a shape."""

    def __init__(self, sizes: Sequence[Tensor]) -> None:
        super().__init__(ops.stack(sizes)._node)
        self._sizes = sizes

    def __getitem__(self, key: Any) -> Tensor:
        if isinstance(key, int):
            return self._sizes[key]
        return Sizes(self._sizes[key]) if isinstance(key, slice) and self._sizes[key] else super().__getitem__(key)


def is_fed(shape: Any) -> bool:
    is_listed = _core.is_static() and isinstance(shape, list | tuple | Sizes)
    return is_listed and any(isinstance(size, FedSize) for size in shape)


def of_shape(shape: ShapeLike, dtype: Any, unknown: int = -1) -> Tensor:
    """Zeros, for the ops that take their shape from a tensor. `unknown` replaces a -1."""
    sizes = [unknown if isinstance(size, int) and size == -1 else size for size in shape]
    like = ops.full(0, [1 if isinstance(size, FedSize) else size for size in sizes], dtype)
    for axes_after, size in enumerate(reversed(sizes)):
        if isinstance(size, FedSize):
            like = ops.broadcast_like(like, ops.reshape(size.positions.astype(dtype), [-1, *[1] * axes_after]))
    return like
