from __future__ import annotations

from variate import ops
from variate._tensor import Tensor
from variate.ops import log_sigmoid, log_softmax, relu, sigmoid, softmax, softplus, tanh

__all__ = ["linear", "log_sigmoid", "log_softmax", "one_hot", "relu", "sigmoid", "softmax", "softplus", "tanh"]


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None, name: str | None = None) -> Tensor:
    product = ops.matmul(x, weight)
    return product if bias is None else product + bias


def one_hot(x: Tensor, num_classes: int, name: str | None = None) -> Tensor:
    """In float32. A class that is out of range is an error."""
    classes = ops.arange(num_classes)
    return ops.cast(ops.unsqueeze(ops.gather(classes, x), -1) == classes, "float32")
