"""Linear algebra, where Paddle keeps it."""

from variate.ops import cholesky, matmul, triangular_solve

__all__ = ["cholesky", "matmul", "triangular_solve"]
