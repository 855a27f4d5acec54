"""The classes to which Paddle gives more than the registry does."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import variate.distribution._registered as registered
from variate import ops
from variate._creation import as_tensor, zeros_like
from variate._tensor import Tensor
from variate.distribution._part import Parameter

if TYPE_CHECKING:
    from variate._types import ShapeLike, TensorLike


class _Chance(Parameter):
    """Either of `probs` and `logits`, from the other if that was given."""

    def __get__(self, part: Any, owner: Any = None) -> Any:
        if part is None or part._arguments[self._name] is not None:
            return super().__get__(part, owner)
        return ops.logit(part.probs) if self._name == "logits" else ops.sigmoid(part.logits)


class Bernoulli(registered.Bernoulli):
    probs: Any = _Chance()
    logits: Any = _Chance()

    def rsample(self, shape: ShapeLike = (), temperature: float = 1.0) -> Tensor:  # type: ignore[override]
        """As in Paddle, no draw of this distribution, but the logit of one of RelaxedBernoulli."""
        return registered.Logistic(self.logits, 1.0).rsample(shape) / temperature


class Categorical(registered.Categorical):
    """As in Paddle, a batch also scores values of its own shape with a last axis of 1, one for each member."""

    def _call(self, method: str, *values: TensorLike, **attrs: Any) -> Tensor:
        is_score = method in ("log_prob", "prob", "probs")
        if is_score and self.batch_shape and as_tensor(values[0]).shape == [*self.batch_shape, 1]:
            return ops.unsqueeze(super()._call(method, ops.squeeze(values[0], -1)), -1)
        return super()._call(method, *values, **attrs)


class Geometric(registered.Geometric):
    probs: Any = _Chance()
    logits: Any = _Chance()

    def pmf(self, k: TensorLike) -> Tensor:
        return self.prob(k)

    def log_pmf(self, k: TensorLike) -> Tensor:
        return self.log_prob(k)

    def rsample(self, shape: ShapeLike = (), seed: int = 0) -> Tensor:
        """The same as `sample`: a count has no gradient."""
        return self.sample(shape, seed)


class AbsTransform(registered.AbsTransform):
    """The inverse and its log-determinant are pairs: for the branch below 0, and the one above."""

    def inverse(self, y: TensorLike) -> Any:
        above = super().inverse(y)
        return -above, above

    def inverse_log_det_jacobian(self, y: TensorLike) -> Any:
        zero = zeros_like(super().inverse(y))
        return zero, zero
