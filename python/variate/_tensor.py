from __future__ import annotations

import itertools
import math
import operator
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

import variate
from variate import _core, _indexing, ops
from variate._methods import TensorMethods
from variate._mode import Counts

if TYPE_CHECKING:
    from variate._types import Array, DTypeLike, TensorLike

_numbers = itertools.count()
leaves: weakref.WeakValueDictionary[int, Tensor] = weakref.WeakValueDictionary()
"""The tensors that collect gradients in dynamic mode, by the numbers on their nodes."""

named: weakref.WeakValueDictionary[str, Tensor] = weakref.WeakValueDictionary()
"""The static tensors that have been given names, perhaps outside their programs' guards."""


class _Tracing(threading.local):
    block: object = None
    """Stands for the branch or the loop's body that is being built."""


tracing = _Tracing()

_UFUNC_OPS = {"less": "less_than", "greater": "greater_than", "power": "pow", "absolute": "abs"}


def _operator(op: str, reflected: bool = False) -> Callable[[Tensor, TensorLike], Tensor]:
    def apply(self: Tensor, other: TensorLike) -> Tensor:
        if other is None or isinstance(other, str):
            return NotImplemented
        function = getattr(variate, op)
        return function(other, self) if reflected else function(self, other)

    return apply


def _as_arrays(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_as_arrays, value))
    return value._array() if isinstance(value, Tensor) else value


class Tensor(TensorMethods):
    """In dynamic mode, numbers. In static mode, a value of a program, which an Executor computes."""

    grad: Tensor | None = None
    """In dynamic mode, what `backward` has added up for a tensor that was made with `stop_gradient=False`."""
    constraint = "real"
    """The name of the set that an optimizer keeps the tensor in."""
    _name: str | None = None
    _leaf: int | None = None
    _stop_gradient = False

    def __init__(self, value: Any) -> None:
        self._node: Any = value if type(value) is _core.Node else variate.to_tensor(value)._node
        self._block = tracing.block

    @property
    def shape(self) -> list[int]:
        return self._node.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._node.dtype

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return -1 if -1 in self.shape else math.prod(self.shape)

    @property
    def place(self) -> _core.CPUPlace:
        return _core.CPUPlace()

    @property
    def T(self) -> Tensor:
        return ops.transpose(self)

    @property
    def mT(self) -> Tensor:
        return ops.transpose(self, [*range(self.ndim - 2), self.ndim - 1, self.ndim - 2])

    @property
    def name(self) -> str:
        """In static mode, a run can fetch the tensor by this name."""
        if self._name is None:
            self.name = self._node.input_name or f"tmp_{next(_numbers)}"
        return str(self._name)

    @name.setter
    def name(self, name: str) -> None:
        self._name = name
        if self._is_static and not self._node.input_name:
            named[name] = variate.static.default_main_program()._named[name] = self

    def dim(self) -> int:
        return self.ndim

    def astype(self, dtype: DTypeLike) -> Tensor:
        return ops.cast(self, dtype)

    def clone(self) -> Tensor:
        return ops.cast(self, self.dtype)

    def cpu(self) -> Tensor:
        return self

    # Values

    @property
    def _is_symbolic(self) -> bool:
        return self._node.needs_a_run

    @property
    def _is_static(self) -> bool:
        return _core.is_static() or self._is_symbolic

    def _array(self) -> Array:
        return self._node.array()

    def numpy(self) -> Array:
        """A copy. `numpy.asarray` gives a read-only view."""
        return self._array().copy()

    def item(self, *index: int) -> Any:
        return self._array().item(*index)

    def tolist(self) -> Any:
        return self._array().tolist()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self._array(), dtype) if copy else np.asarray(self._array(), dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        """`array * tensor` is an op, and so is `numpy.log` of a tensor that has no numbers yet."""
        op = getattr(variate, _UFUNC_OPS.get(ufunc.__name__, ufunc.__name__), None)
        if op and method == "__call__" and not options and (ufunc.nin == 2 or self._is_symbolic):
            return op(*inputs)
        return self.__array_function__(getattr(ufunc, method), (), inputs, options)

    def __array_function__(self, function: Any, types: Any, args: Any, options: dict[str, Any]) -> Any:
        return function(*_as_arrays(args), **{key: _as_arrays(value) for key, value in options.items()})

    def __bool__(self) -> bool:
        return bool(self._array())

    def __float__(self) -> float:
        return float(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __index__(self) -> int:
        return operator.index(self._array())

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if spec else str(self)

    def __repr__(self) -> str:
        head = f"Tensor(shape={self.shape}, dtype={self.dtype}, stop_gradient={self.stop_gradient}"
        if self._is_symbolic:
            return f"{head})"
        return f"{head},\n       {np.array2string(self._array(), separator=', ', prefix=' ' * 7)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return variate.to_tensor, (self.numpy(), None, None, self.stop_gradient)

    # Gradients

    @property
    def stop_gradient(self) -> bool:
        if self._is_static:
            return self._stop_gradient
        return not _core.depends_on_a_leaf(self._node)

    @stop_gradient.setter
    def stop_gradient(self, stop: bool) -> None:
        if stop == self.stop_gradient:
            return
        if self._is_static:
            self._stop_gradient = stop
            self._node = variate.static.default_main_program()._stop(self, stop)
            Counts.changes += 1
        else:
            self._set_leaf(not stop)

    def _set_leaf(self, is_leaf: bool) -> None:
        if is_leaf and self.dtype.kind == "f":
            self._leaf = next(_numbers)
            self._node = _core.leaf(self._node, self._leaf)
            leaves[self._leaf] = self
        else:
            self._leaf, self._node = None, self.detach()._node
        Counts.changes += 1

    @property
    def is_leaf(self) -> bool:
        return self._leaf is not None or self.stop_gradient

    def detach(self) -> Tensor:
        return ops.stop_gradient(self)

    def backward(self, grad_tensor: Tensor | None = None, retain_graph: bool = False) -> None:
        """Adds this tensor's gradient to `grad` of each leaf that it depends on."""
        variate.autograd.backward([self], [grad_tensor])

    def gradient(self) -> Array | None:
        return None if self.grad is None else self.grad.numpy()

    def clear_grad(self, set_to_zero: bool = True) -> None:
        self.grad = variate.zeros_like(self) if set_to_zero and self.grad is not None else None

    clear_gradient = clear_grad

    # Changes in place. Nodes never change, so the tensor gets a new one, and earlier results keep the old.

    def _become(self, value: Tensor) -> Tensor:
        if value.shape != self.shape:
            raise _core.Error(f"a tensor of shape {self.shape} cannot take a value of shape {value.shape}")
        if self._leaf is not None and not value.stop_gradient:
            raise _core.Error("a leaf with stop_gradient=False can be changed in place only under no_grad")
        if self._node.input_name:
            raise _core.Error(f"'{self.name}' belongs to a program, so it cannot be changed in place")
        if tracing.block not in (None, self._block):
            raise _core.Error("cond and while_loop cannot change an outer tensor in place; return the new value")
        node = (value if value.dtype == self.dtype else value.astype(self.dtype))._node
        self._node = node if self._leaf is None else _core.leaf(node, self._leaf)
        Counts.changes += 1
        return self

    def set_value(self, value: TensorLike) -> None:
        self._become(variate.to_tensor(value, self.dtype))

    def add_(self, y: TensorLike) -> Tensor:
        return self._become(self + y)

    def subtract_(self, y: TensorLike) -> Tensor:
        return self._become(self - y)

    def __setitem__(self, key: Any, value: TensorLike) -> None:
        self._become(_indexing.replaced(self, key, value))

    # Indexing and operators

    def __getitem__(self, key: Any) -> Tensor:
        return _indexing.picked(self, key)

    def __len__(self) -> int:
        if self.ndim == 0 or self.shape[0] == -1:
            raise TypeError(f"a tensor of shape {self.shape} has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Tensor]:
        return (self[i] for i in range(len(self)))

    def __hash__(self) -> int:
        return id(self)

    def __neg__(self) -> Tensor:
        return ops.negative(self)

    def __pos__(self) -> Tensor:
        return self.clone()

    def __abs__(self) -> Tensor:
        return ops.abs(self)

    def __invert__(self) -> Tensor:
        return ops.logical_not(self)

    __add__, __radd__ = _operator("add"), _operator("add", True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", True)
    __floordiv__, __rfloordiv__ = _operator("floor_divide"), _operator("floor_divide", True)
    __mod__, __rmod__ = _operator("remainder"), _operator("remainder", True)
    __pow__, __rpow__ = _operator("pow"), _operator("pow", True)
    __matmul__, __rmatmul__ = _operator("matmul"), _operator("matmul", True)
    __and__ = __rand__ = _operator("logical_and")
    __or__ = __ror__ = _operator("logical_or")
    __lt__, __le__ = _operator("less_than"), _operator("less_equal")
    __gt__, __ge__ = _operator("greater_than"), _operator("greater_equal")
    __eq__, __ne__ = _operator("equal"), _operator("not_equal")  # type: ignore[assignment]


_core.set_tensor_class(Tensor)
