from __future__ import annotations

from variate import _core, ops
from variate._tensor import Tensor
from variate.ops import log_sigmoid, log_softmax, relu, sigmoid, softmax, softplus, tanh

__all__ = [
    "linear", "log_sigmoid", "log_softmax", "mse_loss", "one_hot", "relu", "sigmoid", "softmax", "softplus", "tanh",
]  # fmt: skip


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None, name: str | None = None) -> Tensor:
    product = ops.matmul(x, weight)
    return product if bias is None else product + bias


def mse_loss(input: Tensor, label: Tensor, reduction: str = "mean", name: str | None = None) -> Tensor:
    if reduction not in ("mean", "sum", "none"):
        raise _core.Error(f"mse_loss: the reduction is '{reduction}', expected 'mean', 'sum' or 'none'")
    squares = ops.square(input - label)
    return squares if reduction == "none" else getattr(ops, reduction)(squares)


def one_hot(x: Tensor, num_classes: int, name: str | None = None) -> Tensor:
    """In float32. A class that is out of range is an error."""
    classes = ops.arange(num_classes)
    return ops.cast(ops.unsqueeze(ops.gather(classes, x), -1) == classes, "float32")
