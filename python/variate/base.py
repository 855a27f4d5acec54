"""The parts of `paddle.base` (once `paddle.fluid`) and `paddle.framework` that scripts use."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace

from variate import _core
from variate._core import CPUPlace as CPUPlace
from variate._core import CUDAPlace as CUDAPlace
from variate._parameter import ParamAttr as ParamAttr
from variate.static import Executor as Executor
from variate.static import Program as Program
from variate.static import default_main_program as default_main_program
from variate.static import default_startup_program as default_startup_program
from variate.static import program_guard as program_guard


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
