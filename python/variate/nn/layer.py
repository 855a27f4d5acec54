from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from variate import _core, ops
from variate._parameter import ParamAttr, Parameter, create_parameter
from variate._tensor import Tensor
from variate.nn.functional import linear

if TYPE_CHECKING:
    from variate._types import DTypeLike, TensorLike
    from variate.nn.initializer import Initializer


class Layer:
    """Holds parameters and other layers as attributes, and is called through `forward`."""

    forward: Callable[..., Any]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.forward(*args, **kwargs)

    def create_parameter(
        self,
        shape: Sequence[int],
        attr: ParamAttr | Initializer | str | None = None,
        dtype: DTypeLike | None = None,
        is_bias: bool = False,
        default_initializer: Initializer | None = None,
    ) -> Parameter:
        return create_parameter(shape, dtype, None, attr, is_bias, default_initializer)

    def add_parameter(self, name: str, parameter: Parameter) -> Parameter:
        setattr(self, name, parameter)
        return parameter

    def named_parameters(self, prefix: str = "") -> Iterator[tuple[str, Parameter]]:
        yield from ((prefix + name, value) for name, value in vars(self).items() if isinstance(value, Parameter))
        for name, value in vars(self).items():
            if isinstance(value, Layer):
                yield from value.named_parameters(f"{prefix}{name}.")

    def parameters(self) -> list[Parameter]:
        return list(dict.fromkeys(self.state_dict().values()))

    def state_dict(self) -> dict[str, Parameter]:
        return dict(self.named_parameters())

    def set_state_dict(self, state_dict: Mapping[str, TensorLike]) -> None:
        own = self.state_dict()
        if own.keys() != state_dict.keys():
            raise _core.Error(f"set_state_dict: got {', '.join(state_dict)}, expected {', '.join(own)}")
        for name, parameter in own.items():
            parameter.set_value(state_dict[name])

    def clear_gradients(self, set_to_zero: bool = True) -> None:
        for parameter in self.parameters():
            parameter.clear_grad(set_to_zero)

    def train(self) -> None:
        """No layer here acts differently in training."""

    eval = train


class LayerList(Layer):
    def __init__(self, sublayers: Iterable[Layer] | None = None) -> None:
        self._layers: list[Layer] = []
        for layer in sublayers or ():
            self.append(layer)

    def append(self, sublayer: Layer) -> None:
        setattr(self, str(len(self)), sublayer)
        self._layers.append(sublayer)

    def __len__(self) -> int:
        return len(self._layers)

    def __getitem__(self, index: int) -> Layer:
        return self._layers[index]


class Sequential(LayerList):
    def __init__(self, *layers: Layer) -> None:
        super().__init__(layers)

    def forward(self, x: Any) -> Any:
        for layer in self._layers:
            x = layer(x)
        return x


class Linear(Layer):
    def __init__(
        self,
        in_features: int,
        out_features: int,
        weight_attr: ParamAttr | Initializer | str | None = None,
        bias_attr: ParamAttr | Initializer | str | Literal[False] | None = None,
        name: str | None = None,
        *,
        dtype: DTypeLike | None = None,
    ) -> None:
        name = name or _core.unique_name("linear")
        self.weight = create_parameter([in_features, out_features], dtype, f"{name}.w_0", weight_attr)
        self.bias = None
        if bias_attr is not False:
            self.bias = create_parameter([out_features], dtype, f"{name}.b_0", bias_attr, is_bias=True)

    def forward(self, x: Tensor) -> Tensor:
        return linear(x, self.weight, self.bias)


class ReLU(Layer):
    forward = staticmethod(ops.relu)


class Sigmoid(Layer):
    forward = staticmethod(ops.sigmoid)


class Softmax(Layer):
    def __init__(self, axis: int = -1) -> None:
        self.forward = functools.partial(ops.softmax, axis=axis)


class Softplus(Layer):
    forward = staticmethod(ops.softplus)


class Tanh(Layer):
    forward = staticmethod(ops.tanh)
