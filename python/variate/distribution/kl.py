"""KL divergences: the library's, and those registered from Python."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from variate import _core
from variate._tensor import Tensor
from variate.distribution._part import Part, common_dtype

if TYPE_CHECKING:
    from variate.distribution.distribution import Distribution

Formula = Callable[[Any, Any], Tensor]
_Formula = TypeVar("_Formula", bound=Formula)
_formulas: dict[tuple[type, type], Formula] = {}


def register_kl(cls_p: type[Distribution], cls_q: type[Distribution]) -> Callable[[_Formula], _Formula]:
    """Makes the decorated function KL(p ‖ q) for these classes and their subclasses."""
    if not all(isinstance(each, type) and issubclass(each, Part) for each in (cls_p, cls_q)):
        raise TypeError(f"register_kl: got {cls_p!r} and {cls_q!r}, expected subclasses of Distribution")

    def register(formula: _Formula) -> _Formula:
        _formulas[cls_p, cls_q] = formula
        return formula

    return register


def registered(p: type, q: type) -> Formula | None:
    """The formula for the nearest base of p that has one, and then for the nearest base of q."""
    pairs = ((first, second) for first in p.__mro__ for second in q.__mro__)
    return next((_formulas[pair] for pair in pairs if pair in _formulas), None) if _formulas else None


def kl_divergence(p: Distribution, q: Distribution) -> Tensor:
    """KL(p ‖ q)."""
    if not isinstance(p, Part) or not isinstance(q, Part):
        raise TypeError(f"kl_divergence: got {type(p).__name__} and {type(q).__name__}, expected distributions")
    formula = registered(type(p), type(q))
    if formula is not None:
        return formula(p, q)
    dtype = common_dtype((p, q))
    return _core.call("kl_divergence", [p._native(dtype), q._native(dtype)], {}, dtype)
