"""Saving what `state_dict` gives in dynamic mode."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from variate._tensor import Tensor

__all__ = ["load", "save"]


def save(obj: Mapping[str, Tensor], path: str | os.PathLike[str]) -> None:
    """Writes tensors by name, in NumPy's .npz format. The file is replaced in one step."""
    if not isinstance(obj, Mapping) or not all(isinstance(value, Tensor) for value in obj.values()):
        raise TypeError("save: expected a dict of tensors, as state_dict gives")
    arrays: dict[str, Any] = {name: np.asarray(value) for name, value in obj.items()}
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        with open(Path(folder, target.name), "wb") as file:
            np.savez(file, **arrays)
            file.flush()
            os.fsync(file)
        os.replace(file.name, target)


def load(path: str | os.PathLike[str]) -> dict[str, Tensor]:
    with np.load(path) as arrays:
        return {name: Tensor(array) for name, array in arrays.items()}
