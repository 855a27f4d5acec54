"""Static mode: build a Program once, then run it with an Executor."""

from variate._tensor import Tensor
from variate.static.executor import Executor, Scope, global_scope, scope_guard
from variate.static.program import (
    Program,
    data,
    default_main_program,
    default_startup_program,
    gradients,
    program_guard,
)

Variable = Tensor

__all__ = [
    "Executor", "Program", "Scope", "Variable", "data", "default_main_program", "default_startup_program",
    "global_scope", "gradients", "program_guard", "scope_guard",
]  # fmt: skip
