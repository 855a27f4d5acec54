"""Static mode: build a Program once, then run it with an Executor."""

from variate._core import DeviceArray
from variate._parameter import create_parameter
from variate._tensor import Tensor
from variate.static import nn
from variate.static.executor import Executor, Scope, global_scope, scope_guard
from variate.static.io import (
    load,
    load_inference_model,
    load_program,
    save,
    save_inference_model,
    save_program,
)
from variate.static.program import (
    Program,
    append_backward,
    data,
    data_size,
    default_main_program,
    default_startup_program,
    gradients,
    program_guard,
)

Variable = Tensor

__all__ = [
    "DeviceArray", "Executor", "Program", "Scope", "Variable", "append_backward", "create_parameter", "data",
    "data_size", "default_main_program", "default_startup_program", "global_scope", "gradients", "load",
    "load_inference_model", "load_program", "nn", "program_guard", "save", "save_inference_model", "save_program",
    "scope_guard",
]  # fmt: skip
