from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from variate import _core, ops
from variate._parameter import Parameter
from variate._tensor import Tensor, named
from variate.autograd import as_list, weights_for

if TYPE_CHECKING:
    from variate._types import DTypeLike
    from variate.static.executor import Executor


class Program:
    """A static graph: its inputs, its parameters and their updates, and its named outputs."""

    def __init__(self, native: Any = None) -> None:
        self._native = _core.Program() if native is None else native
        self._named: dict[str, Tensor] = {}
        self._stopped: dict[Tensor, Tensor] = {}
        """The tensors whose stop_gradient was set, each with what it stood for until then."""
        self._executor: Executor | None = None
        """The one that ran it last, whose generator a checkpoint holds."""
        self._resume_from: _core.Generator | None = None

    @property
    def random_seed(self) -> int:
        """With a seed other than 0, the program's runs draw from that and not from the Executor's."""
        return self._native.seed or 0

    @random_seed.setter
    def random_seed(self, seed: int) -> None:
        self._native.seed = seed or None

    def clone(self, for_test: bool = False) -> Program:
        """A Program that can be added to on its own. One that is `for_test` updates no parameter."""
        copy = Program(self._native.clone(for_test))
        copy._named, copy._stopped = dict(self._named), dict(self._stopped)
        return copy

    def startup(self) -> Program:
        """A Program whose run gives each of this one's parameters its first value."""
        return Program(self._native.startup())

    def all_parameters(self) -> list[Tensor]:
        """Those that were created, without an optimizer's state."""
        names = self._native.parameters()
        return [self.var(name) for name in names if name in self._named or self._native.is_trainable(name)]

    def to_string(self, fetch_list: Sequence[Tensor] = ()) -> str:
        """A listing of what the updates, the outputs and `fetch_list` depend on."""
        return self._native.listing(fetch_list)

    def __str__(self) -> str:
        return self.to_string([each for each in self._named.values() if not each._node.input_name])

    def add_output(self, name: str, value: Tensor) -> None:
        """Names a value that the program gives when it is saved and run."""
        self._native.add_output(name, value)

    def var(self, name: str) -> Tensor:
        """An output, an input or a parameter, or a tensor by its `name`."""
        found = self._named.get(name)
        if found is not None:
            return found
        try:
            found = self._native.value(name)
        except _core.Error:
            if name not in named:
                raise
            return named[name]
        is_parameter = found._node.input_name == name and name in self._native.parameters()
        return Parameter(found._node, name, self) if is_parameter else found

    def global_block(self) -> Program:
        return self

    def _vars(self, items: Iterable[Tensor | str] | None) -> list[Tensor]:
        return [self.var(each) if isinstance(each, str) else each for each in items or ()]

    def _stop(self, tensor: Tensor, stop: bool) -> Any:
        """The node that a tensor stands for once its stop_gradient is set so."""
        if tensor._node.input_name:
            return tensor._node
        if not stop:
            return self._stopped.pop(tensor, tensor)._node
        self._stopped[tensor] = Tensor(tensor._node)
        return ops.stop_gradient(tensor)._node

    def _with_stops(self, values: Sequence[Tensor], more: Sequence[Tensor] = ()) -> list[Tensor]:
        """As in Paddle, stop_gradient also holds for the uses of a tensor from before it was set."""
        stopped = [*self._stopped.values(), *more]
        return _core.stopping(values, stopped) if stopped else list(values)


class _Open(threading.local):
    programs = (Program(_core.default_main_program()), Program(_core.default_startup_program()))


_open = _Open()


def default_main_program() -> Program:
    return _open.programs[0]


def default_startup_program() -> Program:
    return _open.programs[1]


@contextmanager
def program_guard(main_program: Program, startup_program: Program | None = None) -> Iterator[None]:
    """Static mode, in which this thread builds into `main_program`. The other gets the parameters' first values."""
    outer = _open.programs
    startup = outer[1] if startup_program is None else startup_program
    guard = _core.ProgramGuard(main_program._native, startup._native)
    _open.programs = (main_program, startup)
    try:
        yield
    finally:
        _open.programs = outer
        guard.close()


def expect_static_mode(call: str) -> None:
    if not _core.is_static():
        raise _core.Error(f"{call} needs static mode: enable_static(), or a program_guard")


def data(
    name: str,
    shape: Sequence[int | None],
    dtype: DTypeLike | None = None,
    lod_level: int = 0,
    *,
    missing: float | None = None,
) -> Tensor:
    """Declares an input. The feed sets a size of None or -1. `missing` is what an empty cell of a table stands for."""
    expect_static_mode(f"data('{name}')")
    sizes = [-1 if size is None else size for size in shape]
    dtype = _core.default_dtype() if dtype is None else dtype
    value = default_main_program()._native.add_input(name, sizes, dtype, missing)
    value._stop_gradient = True
    return value


def data_size(name: str) -> Tensor:
    """Declares an input that is fed a whole number, of which `replicate` makes a dimension."""
    expect_static_mode(f"data_size('{name}')")
    return _core.data_size(name)


def gradients(
    targets: Tensor | Sequence[Tensor],
    inputs: Tensor | Sequence[Tensor],
    target_gradients: Tensor | Sequence[Tensor | None] | None = None,
    no_grad_set: Iterable[Tensor | str] | None = None,
) -> list[Tensor]:
    """The gradient of the sum of `targets` by each input: zeros where it has no effect."""
    program, sums = default_main_program(), as_list(targets)
    values = program._with_stops([*sums, *as_list(inputs)], program._vars(no_grad_set))
    return _core.gradients(values[: len(sums)], values[len(sums) :], weights_for(sums, target_gradients))


def append_backward(
    loss: Tensor,
    parameter_list: Sequence[Tensor | str] | None = None,
    no_grad_set: Iterable[Tensor | str] | None = None,
) -> list[tuple[Tensor, Tensor]]:
    """Each trainable parameter that a gradient of `loss` reaches, with that gradient."""
    expect_static_mode("append_backward")
    program = default_main_program()
    [loss] = program._with_stops([loss], program._vars(no_grad_set))
    return [(program.var(name), slope) for name, slope in _core.append_backward(loss, program._vars(parameter_list))]
