from __future__ import annotations

import enum
import weakref
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from variate import _core
from variate._methods import TransformMethods
from variate._mode import Counts
from variate._tensor import Tensor
from variate.distribution import variable
from variate.distribution._part import Part, common_dtype
from variate.distribution.distribution import Distribution

if TYPE_CHECKING:
    from variate._types import TensorLike

# In the order of InlineTransform's parameters.
_FORMULAS = ("forward", "inverse", "inverse_log_det_jacobian", "forward_log_det_jacobian")


class Type(enum.Enum):
    """What kind of function a subclass is. Only the first two have a Jacobian."""

    BIJECTION = "bijection"
    INJECTION = "injection"
    SURJECTION = "surjection"
    OTHER = "other"


class Transform(Part, TransformMethods):
    """A function between tensors, with its inverse and Jacobian.

    A subclass defines `_forward`, `_inverse` and, unless it maps single numbers, `_forward_log_det_jacobian` or
    `_inverse_log_det_jacobian`.
    """

    _type = Type.INJECTION
    _domain: Any = variable.real
    """Its event rank is how many of the last axes a subclass works on at once."""
    direction: Any = 0
    """1 if a subclass increases and -1 if it decreases, which gives a transformed distribution its tails."""

    def __call__(self, input: Any) -> Any:
        from variate.distribution._registered import (  # they import this
            ChainTransform,
            TransformedDistribution,
        )

        if isinstance(input, Distribution):
            return TransformedDistribution(input, [self])
        if isinstance(input, Transform):
            return ChainTransform([self, input])
        return self.forward(input)

    def __setattr__(self, name: str, value: Any) -> None:
        # With another value a subclass is another function, whose inverse must not cancel the old one.
        if name in vars(self) and name != "_built":
            Counts.changes += 1
        super().__setattr__(name, value)

    def forward_shape(self, shape: Sequence[int]) -> tuple[int, ...]:
        return tuple(self._native(common_dtype([self])).mapped_shape(shape, False))

    def inverse_shape(self, shape: Sequence[int]) -> tuple[int, ...]:
        return tuple(self._native(common_dtype([self])).mapped_shape(shape, True))

    def _call(self, method: str, value: TensorLike) -> Tensor:
        dtype = common_dtype((self, value))
        native = self._builtin(dtype) if self._entry and f"_{method}" not in self._own else self._native(dtype)
        return _core.call(method, [native, value], {}, dtype)

    def _native(self, dtype: Any) -> Any:
        if self._entry and not any(self._own_name(method) for method in _FORMULAS):
            return self._builtin(dtype)

        def build() -> Any:
            arguments = [*map(self._formula, _FORMULAS), self._domain.event_rank, self.direction]
            return _core.call("InlineTransform", arguments, {}, dtype)

        return self._cached(("inline", dtype), build)

    def _own_name(self, method: str) -> str | None:
        return next((name for name in (f"_{method}", method) if name in self._own), None)

    def _formula(self, method: str) -> Callable[[Tensor], Tensor] | None:
        name = self._own_name(method) or (method if self._entry else None)
        if method.endswith("jacobian"):
            if self._type not in (Type.BIJECTION, Type.INJECTION):
                name = None
            elif name is None:
                return None  # the library derives it
        # The collector could not see a cycle through the library's object.
        this, kind = weakref.proxy(self), type(self).__name__

        def formula(x: Tensor) -> Tensor:
            if name is None:
                raise _core.Unavailable(f"{kind}: {method} is not available")
            return getattr(this, name)(x)

        return formula
