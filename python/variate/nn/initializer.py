"""How parameters start. A setting that is None keeps Paddle's default."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from variate import _core

if TYPE_CHECKING:
    from variate._types import TensorLike


@dataclass
class Initializer:
    """The library knows each subclass by its name, and its settings by theirs."""

    @property
    def _native(self) -> Any:
        return _core.Initializer.named(type(self).__name__, asdict(self))


@dataclass
class Assign(Initializer):
    value: TensorLike

    @property
    def _native(self) -> Any:
        return _core.Initializer.assign(self.value)


@dataclass
class Constant(Initializer):
    value: float | None = None


@dataclass
class Uniform(Initializer):
    low: float | None = None
    high: float | None = None


@dataclass
class Normal(Initializer):
    mean: float | None = None
    std: float | None = None


@dataclass
class TruncatedNormal(Normal):
    a: float | None = None
    b: float | None = None


@dataclass
class XavierUniform(Initializer):
    fan_in: float | None = None
    fan_out: float | None = None
    gain: float | None = None


class XavierNormal(XavierUniform):
    pass


@dataclass
class KaimingUniform(Initializer):
    fan_in: float | None = None
    negative_slope: float | None = None
    nonlinearity: str | None = None
    mode: str | None = None


class KaimingNormal(KaimingUniform):
    pass
