"""What an optimizer takes as `grad_clip`."""

from typing import Any

from variate import _core


class ClipGrad:
    _native: Any


class ClipGradByValue(ClipGrad):
    def __init__(self, max: float, min: float | None = None) -> None:
        self._native = _core.Clip.by_value(max, -max if min is None else min)


class ClipGradByNorm(ClipGrad):
    def __init__(self, clip_norm: float) -> None:
        self._native = _core.Clip.by_norm(clip_norm)


class ClipGradByGlobalNorm(ClipGrad):
    def __init__(self, clip_norm: float) -> None:
        self._native = _core.Clip.by_global_norm(clip_norm)
