"""The parts of `paddle.base` (once `paddle.fluid`) and `paddle.framework` that scripts use."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace

from variate import _core
from variate._core import CPUPlace, CUDAPlace
from variate._parameter import ParamAttr
from variate.static import (
    Executor,
    Program,
    default_main_program,
    default_startup_program,
    program_guard,
)

__all__ = [
    "CPUPlace", "CUDAPlace", "Executor", "ParamAttr", "Program", "default_main_program", "default_startup_program",
    "dygraph", "program_guard",
]  # fmt: skip


@contextmanager
def _dynamic_mode(place: object = None) -> Iterator[None]:
    was_static = _core.is_static()
    _core.disable_static()
    try:
        yield
    finally:
        if was_static:
            _core.enable_static()


dygraph = SimpleNamespace(guard=_dynamic_mode)
