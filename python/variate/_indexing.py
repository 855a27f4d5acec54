"""NumPy's indexing, from slices and gathers."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy as np

import variate
from variate import _core, ops

if TYPE_CHECKING:
    from variate._tensor import Tensor
    from variate._types import Array, TensorLike

_FAR = 2**62


def _is_basic(item: Any) -> bool:
    is_number = isinstance(item, int | np.integer) and not isinstance(item, bool)
    return is_number or item is None or item is Ellipsis or isinstance(item, slice)


def _for_each_axis(key: tuple[Any, ...], rank: int) -> list[Any]:
    """The key with whole slices in place of `...`."""
    left = rank - sum(item is not None and item is not Ellipsis for item in key)
    dots = [i for i, item in enumerate(key) if item is Ellipsis]
    if left < 0 or len(dots) > 1:
        raise IndexError(f"too many indices for a tensor of {rank} axes")
    at = dots[0] if dots else len(key)
    return [*key[:at], *[slice(None)] * left, *key[at + 1 :]]


def _sliced(x: Tensor, items: list[Any]) -> Tensor:
    """Applies the numbers, slices and Nones. The axis of any other item is left whole."""
    ranges, dropped, axis = [], [], 0
    for item in items:
        if item is None:
            continue
        if isinstance(item, slice):
            step = 1 if item.step is None else operator.index(item.step)
            first, last = (0, _FAR) if step > 0 else (-1, -_FAR)
            start, stop = first if item.start is None else item.start, last if item.stop is None else item.stop
            ranges.append((axis, start, stop, step))
        elif _is_basic(item):
            size = x.shape[axis]
            if size != -1 and not -size <= item < size:
                raise IndexError(f"index {item} is out of range for axis {axis} of size {size}")
            ranges.append((axis, item, item + 1 or _FAR, 1))
            dropped.append(axis)
        axis += 1
    if ranges:
        axes, starts, stops, steps = zip(*ranges)
        x = ops.slice(x, axes, starts, stops, steps)
    x = ops.squeeze(x, dropped) if dropped else x
    kept = [item for item in items if not isinstance(item, int | np.integer)]
    added = [position for position, item in enumerate(kept) if item is None]
    return ops.unsqueeze(x, added) if added or not ranges else x


def _gathered(x: Tensor, indices: list[Tensor], axis: int) -> Tensor:
    """Indexes neighbouring axes at once. Each gather checks its own index against its axis."""
    if len(indices) == 1:
        return ops.gather(x, indices[0], axis)
    indices = variate.broadcast_tensors(indices)
    x, after = ops.gather(x, indices[0], axis), axis + indices[0].ndim
    for index in indices[1:]:
        lined_up = ops.unsqueeze(index, [*range(axis), *range(after, x.ndim)])
        x = ops.squeeze(ops.take_along_axis(x, lined_up, after), after)
    return x


def _as_numpy(key: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(np.asarray(item) if isinstance(item, variate.Tensor) else item for item in key)


def _positions(x: Tensor, key: tuple[Any, ...] = ()) -> Array:
    """Where each element of `x[key]` lies among those of x."""
    if -1 in x.shape:
        raise _core.Error(f"this indexing needs every size of the tensor, whose shape is {x.shape}")
    positions = np.broadcast_to(0, x.shape)[key]
    for size, coordinates in zip(x.shape, np.indices(x.shape, sparse=True)):
        positions = size * positions + np.broadcast_to(coordinates, x.shape)[key]
    return np.array(positions)


def _is_one_gather(key: tuple[Any, ...]) -> bool:
    """Whether the items other than slices are neighbours, and all integers."""
    at = [i for i, item in enumerate(key) if not (item is None or item is Ellipsis or isinstance(item, slice))]
    kinds = {(key[i] if isinstance(key[i], variate.Tensor) else np.asarray(key[i])).dtype.kind for i in at}
    return kinds == {"i"} and at[-1] - at[0] == len(at) - 1


def picked(x: Tensor, key: Any) -> Tensor:
    key = key if isinstance(key, tuple) else (key,)
    if all(map(_is_basic, key)):
        return _sliced(x, _for_each_axis(key, x.ndim))
    if _is_one_gather(key):
        items = _for_each_axis(key, x.ndim)
        arrays = [item for item in items if not _is_basic(item)]
        before = items[: next(i for i, item in enumerate(items) if item is arrays[0])]
        axis = sum(item is None or isinstance(item, slice) for item in before)
        indices = [item if isinstance(item, variate.Tensor) else variate.to_tensor(item) for item in arrays]
        # Gathering by one index and then the next holds whole slices in between, so known ones go by position.
        if len(indices) == 1 or any(tensor._is_symbolic for tensor in (x, *indices)):
            return _gathered(_sliced(x, items), indices, axis)
    return ops.gather(ops.reshape(x, [-1]), _positions(x, _as_numpy(key)))


def _replaced_in_a_run(x: Tensor, key: Tensor, given: Tensor) -> Tensor:
    is_mask = key.dtype.kind == "b"
    if given.size != 1 and (is_mask or (given.ndim >= x.ndim and given.shape[0] != 1)):
        raise _core.Error(f"a value of shape {given.shape} does not fit; give one number for a mask, or one row")
    rows = ops.iota(x, 0)
    chosen = key if is_mask else rows == ops.gather(rows, ops.reshape(key, []))
    return ops.where(ops.unsqueeze(chosen, list(range(chosen.ndim, x.ndim))), given, x)


def replaced(x: Tensor, key: Any, value: TensorLike) -> Tensor:
    """`x` with `value` at `x[key]`."""
    given = value.astype(x.dtype) if isinstance(value, variate.Tensor) else variate.to_tensor(value, x.dtype)
    if isinstance(key, variate.Tensor) and key._is_symbolic:
        return _replaced_in_a_run(x, key, given)
    positions = _positions(x)
    positions[_as_numpy(key if isinstance(key, tuple) else (key,))] = x.size + _positions(given)
    return ops.gather(ops.concat([ops.reshape(x, [-1]), ops.reshape(given, [-1])]), positions)
