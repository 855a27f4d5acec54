from __future__ import annotations

import difflib
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from variate import _core
from variate._mode import Counts
from variate._tensor import Tensor
from variate.static.program import Program, default_main_program

if TYPE_CHECKING:
    from variate._types import Array, DTypeLike, TensorLike


class ScopeValue:
    """One value of a Scope, as Paddle reaches it: `numpy.array(scope.find_var(name).get_tensor())`."""

    def __init__(self, scope: Scope, name: str) -> None:
        self._scope, self._name = scope, name

    def get_tensor(self) -> ScopeValue:
        return self

    def set(self, value: TensorLike, place: object = None) -> None:
        self._scope._native.set(self._name, value)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.asarray(self._scope._native.get(self._name), dtype)


class Scope:
    """The values of parameters, by name."""

    def __init__(self, native: Any = None) -> None:
        self._native = _core.Scope() if native is None else native

    def var(self, name: str) -> ScopeValue:
        return ScopeValue(self, name)

    def find_var(self, name: str) -> ScopeValue | None:
        return self.var(name) if self._native.has(name) else None

    def local_var_names(self) -> list[str]:
        return self._native.names()


class _Open(threading.local):
    scope = Scope(_core.global_scope())


_open = _Open()


def global_scope() -> Scope:
    return _open.scope


@contextmanager
def scope_guard(scope: Scope) -> Iterator[None]:
    """This thread's runs use `scope`."""
    outer, guard = _open.scope, _core.ScopeGuard(scope._native)
    _open.scope = scope
    try:
        yield
    finally:
        _open.scope = outer
        guard.close()


class Executor:
    """Plans and runs Programs, and keeps the plans. Any number of threads may use one at once."""

    def __init__(self, place: Any = None, seed: int | None = None) -> None:
        self.place = _core.CPUPlace() if place is None or place == "cpu" else place
        self._native = _core.Executor(self.place, seed)
        self._has_own_seed, self._seeds_seen = seed is not None, Counts.seeds

    def _seeded(self) -> Any:
        """As in Paddle, `seed` also reaches the Executors that were made before it."""
        if self._seeds_seen != Counts.seeds and not self._has_own_seed:
            self._native.generator = _core.Generator(_core.fresh_seed())
            self._seeds_seen = Counts.seeds
        return self._native

    @property
    def generator(self) -> _core.Generator:
        """The seed, and the number of the next run."""
        return self._seeded().generator

    @generator.setter
    def generator(self, generator: _core.Generator) -> None:
        self._seeded().generator = generator

    def _take_up(self, program: Program) -> None:
        if program._resume_from is not None:
            self.generator = program._resume_from
        program._executor, program._resume_from = self, None

    def run(
        self,
        program: Program | None = None,
        feed: Mapping[str, TensorLike | _core.DeviceArray] | None = None,
        fetch_list: Tensor | str | Sequence[Any] | None = None,
        *,
        scope: Scope | None = None,
        return_numpy: bool = True,
        use_program_cache: bool = False,
        generator: _core.Generator | None = None,
        on_device: bool = False,
    ) -> list[Any]:
        """Computes the fetches, which are tensors or names, and makes the program's updates.

        Dense arrays are read where they lie, and other threads run meanwhile. Each run draws afresh, unless
        `generator` says which run's noise to repeat. With `on_device`, the results stay on the GPU as DeviceArrays.
        """
        program = default_main_program() if program is None else program
        if program._executor is not self:
            self._take_up(program)
        fetches: list[Any] = []
        _add_nodes(fetches, program, () if fetch_list is None else fetch_list)
        feeds = feed if isinstance(feed, dict) else dict(feed or {})
        values = (scope or _open.scope)._native
        try:
            arrays = self._seeded().run(program._native, feeds, fetches, values, generator, on_device)
        except _core.Error:
            # Looking for these only now keeps the usual call cheap.
            spare = _spare_names(program, feeds)
            if not spare:
                raise
            warnings.warn(f"the program has no input {', '.join(sorted(spare))}; its feed is ignored", stacklevel=2)
            feeds = {name: value for name, value in feeds.items() if name not in spare}
            arrays = self._native.run(program._native, feeds, fetches, values, generator, on_device)
        return arrays if return_numpy or on_device else [Tensor(array) for array in arrays]

    def close(self) -> None:
        pass


def _spare_names(program: Program, feeds: Mapping[str, Any]) -> set[str]:
    """Paddle ignores a feed with no input. One that misspells something unfed must not be, or a parameter would
    keep its old value."""
    known = {*program._native.inputs(), *program._native.parameters()}
    unfed = known - feeds.keys()
    return {name for name in feeds.keys() - known if not difflib.get_close_matches(name, unfed, cutoff=0.75)}


def _add_nodes(nodes: list[Any], program: Program, fetch: Any) -> None:
    if isinstance(fetch, Tensor):
        nodes.append(fetch._node)
    elif isinstance(fetch, str):
        nodes.append(program.var(fetch)._node)
    elif isinstance(fetch, list | tuple):
        for item in fetch:
            _add_nodes(nodes, program, item)
    else:
        raise TypeError(f"fetch_list: got {type(fetch).__name__}, expected tensors or names")
