"""Paddle's optimizers: `minimize` adds their updates to a static program, and `step` makes one in dynamic mode."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from variate import _core, static
from variate._tensor import Tensor
from variate.autograd import no_grad
from variate.nn.clip import ClipGrad

__all__ = ["SGD", "Adam", "Momentum", "Optimizer"]

Pairs = list[tuple[Tensor, Tensor]]


class Optimizer:
    def __init__(
        self,
        rule: Any,
        learning_rate: float | Tensor,
        parameters: Iterable[Tensor] | None,
        weight_decay: float | None,
        grad_clip: ClipGrad | None,
        *settings: float,
    ) -> None:
        given = list(() if parameters is None else parameters)
        if not all(isinstance(each, Tensor) for each in given):
            raise TypeError(f"{type(self).__name__}: 'parameters' must be tensors; use an optimizer for each group")
        self._parameters = list(dict.fromkeys(given))
        if not self._parameters and not _core.is_static():
            raise _core.Error(f"{type(self).__name__}: dynamic mode needs 'parameters'")
        clip = _core.Clip() if grad_clip is None else grad_clip._native
        self._rule, self._settings = rule, (weight_decay or 0.0, clip, *settings)
        self._state: dict[Tensor, dict[str, Tensor]] = {}
        self._is_in_a_program = False
        self.set_lr(learning_rate)

    def _native(self) -> Any:
        return self._rule(self._rate, *self._settings)

    def get_lr(self) -> float:
        return float(self._rate)

    def set_lr(self, value: float | Tensor) -> None:
        if self._is_in_a_program:
            raise _core.Error("set_lr: the program holds the rate; to change it, make it an input and feed it")
        self._rule(value, *self._settings)  # refuses a bad rate or setting now
        self._rate = value

    def minimize(
        self,
        loss: Tensor,
        startup_program: static.Program | None = None,
        parameters: Sequence[Tensor | str] | None = None,
        no_grad_set: Iterable[Tensor | str] | None = None,
    ) -> tuple[list[Any], Pairs]:
        """Adds the updates that lower `loss` to the program. In dynamic mode it is `step`, after `backward`."""
        if not _core.is_static():
            self.step()
            return [], [(each, each.grad) for each in self._parameters if each.grad is not None]
        pairs = static.append_backward(loss, parameters or self._parameters, no_grad_set)
        if not pairs:
            raise _core.Error("minimize: no gradient of the loss reaches a trainable parameter of the current Program")
        with static.program_guard(static.default_main_program(), startup_program):
            return self.apply_gradients(pairs), pairs

    def apply_gradients(self, params_grads: Sequence[tuple[Tensor, Tensor]]) -> list[Any]:
        self._native().apply_gradients(params_grads)
        self._is_in_a_program = True
        return []

    def step(self) -> None:
        """Moves each parameter that has a `grad`. If it fails, none has moved."""
        if _core.is_static():
            raise _core.Error("step is for dynamic mode; in static mode, use minimize")
        moving = [each for each in self._parameters if each.grad is not None and not each.stop_gradient]
        with no_grad():
            native = self._native()
            states = [self._state_of(parameter, native) for parameter in moving]
            values = iter(native.step(moving, [state.values() for state in states]))
        for parameter, state in zip(moving, states):
            parameter._become(next(values))
            state.update({part: next(values) for part in state})

    def _state_of(self, parameter: Tensor, native: Any) -> dict[str, Tensor]:
        if parameter not in self._state:
            self._state[parameter] = native.initial_state(parameter, parameter.constraint)
        return self._state[parameter]

    def state_dict(self) -> dict[str, Tensor]:
        """The state of dynamic mode, named by each parameter's position and the part: "0.velocity"."""
        states = (self._state_of(parameter, self._native()) for parameter in self._parameters)
        return {f"{index}.{part}": value for index, state in enumerate(states) for part, value in state.items()}

    def set_state_dict(self, state_dict: Mapping[str, Tensor]) -> None:
        own, given = ({name: (x.dtype.name, x.shape) for name, x in s.items()} for s in (self.state_dict(), state_dict))
        if own != given:
            raise _core.Error(f"set_state_dict: got {given}, expected {own}")
        for name, value in state_dict.items():
            index, part = name.split(".")
            self._state[self._parameters[int(index)]][part] = value.detach()

    def clear_grad(self, set_to_zero: bool = True) -> None:
        for parameter in self._parameters:
            parameter.clear_grad(set_to_zero)

    clear_gradients = clear_grad


class SGD(Optimizer):
    def __init__(
        self,
        learning_rate: float | Tensor = 0.001,
        parameters: Iterable[Tensor] | None = None,
        weight_decay: float | None = None,
        grad_clip: ClipGrad | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(_core.SGD, learning_rate, parameters, weight_decay, grad_clip)


class Momentum(Optimizer):
    def __init__(
        self,
        learning_rate: float | Tensor = 0.001,
        momentum: float = 0.9,
        parameters: Iterable[Tensor] | None = None,
        use_nesterov: bool = False,
        weight_decay: float | None = None,
        grad_clip: ClipGrad | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(_core.Momentum, learning_rate, parameters, weight_decay, grad_clip, momentum, use_nesterov)


class Adam(Optimizer):
    def __init__(
        self,
        learning_rate: float | Tensor = 0.001,
        beta1: float = 0.9,
        beta2: float = 0.999,
        epsilon: float = 1e-8,
        parameters: Iterable[Tensor] | None = None,
        weight_decay: float | None = None,
        grad_clip: ClipGrad | None = None,
        *,
        amsgrad: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(_core.Adam, learning_rate, parameters, weight_decay, grad_clip, beta1, beta2, epsilon, amsgrad)
