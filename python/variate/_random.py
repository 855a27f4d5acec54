"""Paddle's functions that draw tensors at random. None has a gradient."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from variate import _core, ops
from variate._creation import or_default
from variate._sizes import is_fed, of_shape
from variate._tensor import Tensor
from variate.distribution._families import Bernoulli, Categorical, Poisson

if TYPE_CHECKING:
    from variate._types import DTypeLike, ShapeLike

__all__ = [
    "bernoulli", "multinomial", "normal", "poisson", "rand", "randint", "randn", "randn_like", "standard_normal",
    "uniform",
]  # fmt: skip


def _sized(shape: ShapeLike, dtype: DTypeLike | None) -> dict[str, Any]:
    dtype = or_default(dtype)
    return {"like": of_shape(shape, dtype)} if is_fed(shape) else {"shape": shape, "dtype": dtype}


def rand(shape: ShapeLike, dtype: DTypeLike | None = None, name: str | None = None) -> Tensor:
    return ops.random_uniform(**_sized(shape, dtype))


def randn(shape: ShapeLike, dtype: DTypeLike | None = None, name: str | None = None) -> Tensor:
    return ops.random_normal(**_sized(shape, dtype))


standard_normal = randn


def randn_like(x: Tensor, dtype: DTypeLike | None = None, name: str | None = None) -> Tensor:
    return ops.random_normal(x if dtype is None else x.astype(dtype))


def uniform(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    min: float = -1.0,
    max: float = 1.0,
    seed: int = 0,
    name: str | None = None,
) -> Tensor:
    return min + (max - min) * ops.random_uniform(**_sized(shape, dtype), seed=seed or None)


def normal(mean: Any = 0.0, std: Any = 1.0, shape: ShapeLike | None = None, name: str | None = None) -> Tensor:
    if isinstance(mean, Tensor) or isinstance(std, Tensor):
        return (mean + std * randn_like(ops.add(mean, std))).detach()
    return mean + std * randn([] if shape is None else shape)


def randint(
    low: int = 0,
    high: int | None = None,
    shape: ShapeLike = (1,),
    dtype: DTypeLike | None = None,
    name: str | None = None,
) -> Tensor:
    low, high = (0, low) if high is None else (low, high)
    if not 0 < high - low <= 2**53:
        raise _core.Error(f"randint: the range is from {low} to {high}, expected 1 to 2^53 numbers")
    offset = ops.floor((high - low) * rand(shape, "float64")).astype("int64")
    return (low + offset).astype(dtype or "int64")


def bernoulli(x: Tensor, name: str | None = None) -> Tensor:
    return Bernoulli(x).sample()


def poisson(x: Tensor, name: str | None = None) -> Tensor:
    return Poisson(x).sample()


def multinomial(x: Tensor, num_samples: int = 1, replacement: bool = False, name: str | None = None) -> Tensor:
    """Positions along the last axis, drawn in proportion to the weights `x`."""
    if replacement:
        return Categorical(probs=x).sample([num_samples]).transpose([*range(1, x.ndim), 0])
    draws = []
    for _ in range(num_samples):
        draws.append(Categorical(probs=x).sample())
        x = ops.where(ops.iota(x, -1) == draws[-1][..., None], 0, x)
    return ops.stack(draws, -1)
