"""Enough of `paddle.nn` for the small networks that give a distribution its parameters."""

from variate.nn import functional, initializer
from variate.nn.clip import ClipGradByGlobalNorm, ClipGradByNorm, ClipGradByValue
from variate.nn.layer import Layer, Linear, ReLU, Sequential, Sigmoid, Softplus, Tanh

__all__ = [
    "ClipGradByGlobalNorm", "ClipGradByNorm", "ClipGradByValue", "Layer", "Linear", "ReLU", "Sequential", "Sigmoid",
    "Softplus", "Tanh", "functional", "initializer",
]  # fmt: skip
