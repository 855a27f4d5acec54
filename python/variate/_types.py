"""What the package's functions take. Only type checkers import this."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy import typing

from variate._tensor import Tensor
from variate.distribution._part import Part

Array: TypeAlias = typing.NDArray[Any]
DTypeLike: TypeAlias = typing.DTypeLike
TensorLike: TypeAlias = Tensor | Array | np.generic | float | Sequence[Any]
ShapeLike: TypeAlias = Sequence[int | Tensor] | Tensor
Axes: TypeAlias = int | Sequence[int]
Setting: TypeAlias = float | str | ShapeLike
Argument: TypeAlias = TensorLike | Part | Callable[[Tensor], Tensor]
