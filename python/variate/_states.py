"""Saving what `state_dict` gives in dynamic mode."""

from __future__ import annotations

import os
from collections.abc import Mapping

import numpy as np

from variate import _core
from variate._tensor import Tensor
from variate.static.io import in_a_folder

__all__ = ["load", "save"]


def save(obj: Mapping[str, Tensor], path: str | os.PathLike[str]) -> None:
    """Writes tensors by name, in NumPy's .npz format. The file is replaced in one step."""
    if not isinstance(obj, Mapping) or not all(isinstance(value, Tensor) for value in obj.values()):
        raise TypeError("save: expected a dict of tensors, as state_dict gives")
    _core.save_arrays(in_a_folder(path), {name: np.asarray(value) for name, value in obj.items()})


def load(path: str | os.PathLike[str]) -> dict[str, Tensor]:
    with np.load(path) as arrays:
        return {name: Tensor(array) for name, array in arrays.items()}
