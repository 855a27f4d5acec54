"""Enough of `paddle.nn` for the small networks that give a distribution its parameters."""

from variate.nn import functional, initializer
from variate.nn.clip import ClipGradByGlobalNorm, ClipGradByNorm, ClipGradByValue
from variate.nn.layer import (
    Layer,
    LayerList,
    Linear,
    ReLU,
    Sequential,
    Sigmoid,
    Softmax,
    Softplus,
    Tanh,
)

__all__ = [
    "ClipGradByGlobalNorm", "ClipGradByNorm", "ClipGradByValue", "Layer", "LayerList", "Linear", "ReLU", "Sequential",
    "Sigmoid", "Softmax", "Softplus", "Tanh", "functional", "initializer",
]  # fmt: skip
