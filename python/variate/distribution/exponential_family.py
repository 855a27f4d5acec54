from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from variate import _core, ops
from variate._creation import as_tensor, zeros_like
from variate._tensor import Tensor
from variate.distribution.distribution import Distribution
from variate.distribution.kl import register_kl


class ExponentialFamily(Distribution):
    """A base for densities exp(θ·t(x) - F(θ) + k(x)), whose entropy and KL follow from the slope of F.

    A subclass defines `_natural_parameters` θ, `_log_normalizer` F and `_mean_carrier_measure`, the mean of k.
    """

    @property
    def _natural_parameters(self) -> Sequence[Tensor]:
        raise NotImplementedError

    def _log_normalizer(self, *natural: Any) -> Tensor:
        raise NotImplementedError

    @property
    def _mean_carrier_measure(self) -> Tensor | float:
        raise NotImplementedError

    def _defines(self, method: str) -> bool:
        return method in self._own or (method == "entropy" and "_mean_carrier_measure" in self._own)

    def _tangent(self, at: Sequence[Tensor | float]) -> Tensor:
        """The plane that touches F at this distribution's θ, at another θ."""
        own = [as_tensor(each) for each in self._natural_parameters]
        zero = zeros_like(self._log_normalizer(*own))
        rank = zero.ndim

        def plane(*natural: Tensor) -> Tensor:
            height = self._log_normalizer(*natural)
            for there, here, slope in zip(at, natural, _core.gradients([height], natural, [None])):
                rise, event = (there - here) * slope, list(range(rank - here.ndim, 0))
                height = height + (ops.sum(rise, event) if event else rise)
            return height

        # Each member of the batch needs a θ of its own, or the slopes would add up.
        return _core.traced(plane, [each + ops.unsqueeze(zero, list(range(rank, each.ndim))) for each in own])

    def entropy(self) -> Tensor:
        return self._tangent([0.0] * len(self._natural_parameters)) - self._mean_carrier_measure


@register_kl(ExponentialFamily, ExponentialFamily)
def _bregman_divergence(p: ExponentialFamily, q: ExponentialFamily) -> Tensor:
    if type(p) is not type(q):
        raise _core.Unavailable(f"KL({type(p).__name__}, {type(q).__name__}): no formula is known")
    return q._log_normalizer(*q._natural_parameters) - p._tangent(q._natural_parameters)
