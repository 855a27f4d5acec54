"""What distributions and transforms share: arguments that become the library's own object when it is needed."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, ClassVar

import numpy as np

from variate import _core
from variate._creation import to_tensor
from variate._mode import Counts
from variate._tensor import Tensor

_FLOAT32, _FLOAT64 = np.dtype("float32"), np.dtype("float64")


def widest(values: Iterable[Any]) -> Any:
    """The widest float dtype among tensors, distributions and transforms, or None."""
    found = None
    for value in values:
        if isinstance(value, Tensor | np.ndarray):
            dtype = value.dtype
        elif isinstance(value, Part):
            dtype = value._float_dtype()
        elif _is_list_of_parts(value):
            dtype = widest(value)
        else:
            continue
        if dtype is not None and dtype.kind == "f":
            if dtype.itemsize == 8:
                return _FLOAT64
            found = _FLOAT32
    return found


def common_dtype(values: Iterable[Any]) -> Any:
    dtype = widest(values)
    return _core.default_dtype() if dtype is None else dtype


def _is_list_of_parts(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) > 0 and isinstance(value[0], Part)


def _as_native(value: Any, dtype: Any) -> Any:
    if _is_list_of_parts(value):
        return [_as_native(item, dtype) for item in value]
    return value._native(dtype) if isinstance(value, Part) else value


def _snapshot(value: Any) -> Any:
    """A later change to the caller's array or list must not reach the part."""
    if isinstance(value, np.ndarray):
        return to_tensor(value)
    return [_snapshot(item) for item in value] if isinstance(value, list) else value


class Part:
    _entry: ClassVar[str] = ""
    """The name in the registry, of a built-in class or the one that a subclass extends."""
    _own: ClassVar[frozenset[str]] = frozenset()
    """What a subclass defines, outside this package."""
    _arguments: dict[str, Any]
    _dtype: Any = None
    _built: tuple[int, dict[Any, Any]] = (-1, {})

    def __init_subclass__(cls) -> None:
        outside = [each for each in cls.__mro__[:-1] if each.__module__.partition(".")[0] != "variate"]
        cls._own = frozenset(name for each in outside for name in vars(each) if not name.startswith("__"))

    def _bind(self, arguments: dict[str, Any], validate_args: bool, name: str | None) -> None:
        self._arguments = {key: _snapshot(value) for key, value in arguments.items()}
        self._options = {} if validate_args else {"validate_args": False}
        self._dtype = widest(self._arguments.values())
        self.name = name or self._entry
        native = self._builtin(common_dtype([self]))
        if _core.is_eager():
            native.check()

    def _float_dtype(self) -> Any:
        return self._dtype if self._entry else widest(vars(self).values())

    def _cached(self, key: Any, build: Callable[[], Any]) -> Any:
        """Built anew after any change in place, so that a part follows parameters that are being trained."""
        if self._built[0] != Counts.changes:
            self._built = (Counts.changes, {})
        made, key = self._built[1], (key, _core.is_static())
        if key not in made:
            made[key] = build()
        return made[key]

    def _builtin(self, dtype: Any) -> Any:
        def build() -> Any:
            arguments = [_as_native(value, dtype) for value in self._arguments.values()]
            return _core.call(self._entry, arguments, self._options, dtype)

        return self._cached(dtype, build)

    def _native(self, dtype: Any) -> Any:
        """The library's object, which honours what a subclass defines."""
        raise NotImplementedError

    def __getstate__(self) -> dict[str, Any]:
        state = {key: value for key, value in vars(self).items() if key != "_built"}
        return state | ({"_arguments": dict(self._arguments)} if self._entry else {})

    def __repr__(self) -> str:
        given = {key: value for key, value in getattr(self, "_arguments", {}).items() if value is not None}
        return f"{type(self).__name__}({', '.join(f'{key}={value!r}' for key, value in given.items())})"


class Parameter:
    """An argument as an attribute. Numbers come back as a tensor."""

    def __init__(self, is_setting: bool = False) -> None:
        self._is_setting = is_setting

    def __set_name__(self, owner: Any, name: str) -> None:
        self._owner, self._name = owner, name

    def __get__(self, part: Any, owner: Any = None) -> Any:
        if part is None:
            return self
        value = part._arguments[self._name]
        if value is None:
            # Categorical(logits).probs is the method of that name, as in Paddle.
            return getattr(super(self._owner, part), self._name, None)
        is_number = isinstance(value, int | float | list | tuple | np.generic) and not _is_list_of_parts(value)
        return to_tensor(value, common_dtype([part])) if is_number and not self._is_setting else value

    def __set__(self, part: Any, value: Any) -> None:
        vars(part).setdefault("_arguments", {})[self._name] = _snapshot(value)
        part._dtype = widest([part, value])
        Counts.changes += 1
