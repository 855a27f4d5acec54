"""Linear algebra, where Paddle keeps it."""

from variate._functions import norm
from variate.ops import cholesky, matmul, triangular_solve

__all__ = ["cholesky", "matmul", "norm", "triangular_solve"]
