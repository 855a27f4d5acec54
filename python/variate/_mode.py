"""The settings of the whole process: static or dynamic mode, the default dtype, the seed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from variate import _core

if TYPE_CHECKING:
    from variate._types import DTypeLike

__all__ = [
    "disable_static",
    "enable_static",
    "get_default_dtype",
    "get_device",
    "in_dynamic_mode",
    "is_compiled_with_cuda",
    "seed",
    "set_default_dtype",
    "set_device",
]


class Counts:
    """What caches compare, to learn that they are out of date."""

    changes = 0
    """Of a tensor or a parameter, in place."""
    seeds = 0


def enable_static() -> None:
    _core.enable_static()


def disable_static(place: object = None) -> None:
    _core.disable_static()


def in_dynamic_mode() -> bool:
    return not _core.is_static()


def set_default_dtype(d: DTypeLike) -> None:
    """Sets the dtype that Python's floats take when they meet no tensor."""
    _core.set_default_dtype(d)


def get_default_dtype() -> str:
    return str(_core.default_dtype())


def seed(seed: int) -> None:
    """Seeds the draws of dynamic mode, and every Executor that has no seed of its own."""
    _core.seed(int(seed) % 2**64)
    Counts.seeds += 1


def set_device(device: str) -> _core.CPUPlace:
    if device != "cpu":
        raise _core.Error(f"set_device: got '{device}', but dynamic mode runs on 'cpu'; give an Executor a place")
    return _core.CPUPlace()


def get_device() -> str:
    return "cpu"


def is_compiled_with_cuda() -> bool:
    """Whether there is a GPU to run on. Every build can use one."""
    return _core.cuda_device_count() > 0
