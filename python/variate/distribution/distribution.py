from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from variate import _core
from variate._methods import DistributionMethods
from variate._tensor import Tensor
from variate.distribution import kl
from variate.distribution._part import Part, common_dtype

if TYPE_CHECKING:
    from variate._types import ShapeLike, TensorLike

# These follow a subclass's own log_prob and variance, where the rest come from the built-in family that it extends.
_DERIVED = ("prob", "probs", "stddev")


class Distribution(Part, DistributionMethods):
    """A batch of distributions.

    A subclass passes its shapes to `__init__` and defines the methods that it has formulas for. It gets those that
    can be derived from them, and can be a part of any other family.
    """

    support = "real"
    """The name of the constraint that a subclass's draws satisfy."""
    _batch_shape: tuple[int, ...] = ()
    _event_shape: tuple[int, ...] = ()

    def __init__(self, batch_shape: Sequence[int] = (), event_shape: Sequence[int] = ()) -> None:
        self._batch_shape, self._event_shape = tuple(batch_shape), tuple(event_shape)

    def _bind(self, arguments: dict[str, Any], validate_args: bool, name: str | None) -> None:
        super()._bind(arguments, validate_args, name)
        self.dtype = self._dtype = common_dtype([self])

    @property
    def batch_shape(self) -> tuple[int, ...]:
        return tuple(self._builtin(self._dtype).batch_shape) if self._entry else self._batch_shape

    @property
    def event_shape(self) -> tuple[int, ...]:
        return tuple(self._builtin(self._dtype).event_shape) if self._entry else self._event_shape

    def sample(self, shape: ShapeLike = (), seed: int = 0) -> Tensor:
        """Draws of `shape` + batch + event, with no gradient. A seed other than 0 fixes the noise."""
        return self._call("sample", shape=shape, seed=seed or None)

    def rsample(self, shape: ShapeLike = (), seed: int = 0) -> Tensor:
        """The same, but differentiable in the parameters."""
        return self._call("rsample", shape=shape, seed=seed or None)

    def icdf(self, value: TensorLike) -> Tensor:
        return self.quantile(value)

    def kl_divergence(self, other: Distribution) -> Tensor:
        return kl.kl_divergence(self, other)

    def cross_entropy(self, other: Distribution) -> Tensor:
        return self.entropy() + self.kl_divergence(other)

    def _extend_shape(self, sample_shape: Sequence[int]) -> tuple[int, ...]:
        return (*sample_shape, *self.batch_shape, *self.event_shape)

    def _call(self, method: str, *values: TensorLike, **attrs: Any) -> Tensor:
        dtype = common_dtype((self, *values))
        if self._entry and (method not in _DERIVED or method in self._own):
            native = self._builtin(dtype)
        elif method in self._own:
            raise _core.Unavailable(f"{type(self).__name__}: the base's {method} is not available")
        else:
            native = self._native(dtype)
        return _core.call(method, [native, *values], attrs, dtype)

    def _native(self, dtype: Any) -> Any:
        inherited = self._builtin(dtype) if self._entry else None
        if inherited is not None and not self._own:
            return inherited
        # A size that a feed sets comes with the formulas' results.
        shape = [1 if size == -1 else size for size in self._extend_shape(())]
        return _core.from_subclass(self, shape, dtype, inherited)

    # The library calls these three back.

    def _defines(self, method: str) -> bool:
        return method in self._own

    def _formula(self, method: str, *args: Any) -> Tensor:
        found = getattr(self, method)
        return found(*args) if callable(found) else found

    def _kl_with(self, other: Distribution) -> kl.Formula | None:
        return kl.registered(type(self), type(other))
