from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

import variate
from variate import _core
from variate._tensor import Tensor

if TYPE_CHECKING:
    from variate._types import Array, DTypeLike, TensorLike
    from variate.nn.initializer import Initializer
    from variate.static import Program


@dataclass
class ParamAttr:
    """How a parameter is made. `constraint` names the set, such as "positive", that optimizers keep it in."""

    name: str | None = None
    initializer: Initializer | None = None
    _: KW_ONLY
    trainable: bool = True
    constraint: str = "real"


class Parameter(Tensor):
    """A tensor that optimizers move. In static mode a Scope holds its value."""

    def __init__(self, node: Any, name: str, program: Program | None = None) -> None:
        super().__init__(node)
        self._name, self._program = name, program

    @property
    def stop_gradient(self) -> bool:
        return self._leaf is None if self._program is None else not self._program._native.is_trainable(self.name)

    @stop_gradient.setter
    def stop_gradient(self, stop: bool) -> None:
        if self._program is not None:
            self._program._native.set_trainable(self.name, not stop)
        elif stop != self.stop_gradient:
            self._set_leaf(not stop)

    @property
    def trainable(self) -> bool:
        return not self.stop_gradient

    @trainable.setter
    def trainable(self, trainable: bool) -> None:
        self.stop_gradient = not trainable

    def _array(self) -> Array:
        if self._program is None:
            return super()._array()
        return np.asarray(variate.static.global_scope().var(self.name))

    def get_value(self) -> Array:
        return self.numpy()

    def set_value(self, value: TensorLike) -> None:
        if self._program is None:
            super().set_value(value)
        else:
            checked = _core.value_for(self._program._native, self.name, value)
            variate.static.global_scope().var(self.name).set(checked)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is a parameter of dynamic mode, with a name of its own."""
        attr = ParamAttr(trainable=self.trainable, constraint=self.constraint)
        return _parameter_from, (self.numpy(), attr)


def _parameter_from(value: Array, attr: ParamAttr) -> Parameter:
    return create_parameter(value.shape, value.dtype, None, attr, False, variate.nn.initializer.Assign(value))


def create_parameter(
    shape: Sequence[int],
    dtype: DTypeLike | None = None,
    name: str | None = None,
    attr: ParamAttr | Initializer | str | None = None,
    is_bias: bool = False,
    default_initializer: Initializer | None = None,
    *,
    constraint: str | None = None,
) -> Parameter:
    """With no initializer, a bias starts at 0, a constrained parameter in the middle of its set, and any other from
    XavierUniform."""
    if not isinstance(attr, ParamAttr):
        attr = ParamAttr(attr) if isinstance(attr, str) else ParamAttr(initializer=attr)
    name = attr.name or name or _core.unique_name("parameter")
    dtype = np.dtype(_core.default_dtype() if dtype is None else dtype)
    constraint = constraint or attr.constraint
    initializer = attr.initializer or default_initializer
    if initializer is None and not is_bias and constraint == "real" and dtype.kind == "f":
        initializer = variate.nn.initializer.XavierUniform()
    native = _core.Initializer.centre(constraint) if initializer is None else initializer._native

    program = variate.static.default_main_program() if _core.is_static() else None
    parameter = Parameter(_core.create_parameter(name, shape, dtype, native, constraint)._node, name, program)
    parameter.constraint, parameter.trainable = constraint, attr.trainable
    if program is not None:
        program._named[name] = parameter
    return parameter
