"""Program files, checkpoints and inference models: the files that C++ and the command line use."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from variate import _core
from variate._tensor import Tensor
from variate.autograd import as_list
from variate.static.executor import Executor
from variate.static.program import Program, default_main_program

Path = str | os.PathLike[str]


def in_a_folder(path: Path) -> str:
    """As in Paddle, saving makes the folder."""
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    return os.fspath(path)


def save_program(path: Path, program: Program | None = None) -> None:
    """Writes the program's inputs, parameters, updates and outputs. The parameters' present values are left out."""
    _core.save_program(in_a_folder(path), (program or default_main_program())._native)


def load_program(path: Path, fetches: Sequence[str] = ()) -> Program:
    """Reads a program file. With `fetches`, its outputs are those outputs, nodes or inputs of the file."""
    return Program(_core.load_program(os.fspath(path), list(fetches)))


def save(program: Program, model_path: Path) -> None:
    """Writes the parameters, the optimizer's state, and the generator of the Executor that last ran the program."""
    executor = program._executor
    generator = program._resume_from if executor is None else executor.generator
    _core.save_parameters(in_a_folder(model_path), program._native, generator)


def load(program: Program, model_path: Path, executor: Executor | None = None) -> None:
    """Reads what `save` wrote. The Executor, or else the next to run the program, goes on with the same draws."""
    generator = _core.load_parameters(os.fspath(model_path), program._native)
    if generator is not None:
        program._executor, program._resume_from = None, generator
        if executor is not None:
            executor._take_up(program)


def save_inference_model(
    path_prefix: Path,
    feed_vars: Tensor | Sequence[Tensor],
    fetch_vars: Tensor | Sequence[Tensor],
    executor: Executor | None = None,
    *,
    program: Program | None = None,
) -> None:
    """Writes one file that computes `fetch_vars` with the parameters' present values, and updates nothing.

    An output has its tensor's `name` if one was set, and is otherwise fetch_name_0, fetch_name_1 and so on.
    """
    fetches = as_list(fetch_vars)
    outputs: dict[str, Tensor] = {}
    for index, fetch in enumerate(fetches):
        is_free = fetch._name is not None and fetch._name not in outputs and not fetch._node.input_name
        outputs[fetch.name if is_free else f"fetch_name_{index}"] = fetch
    native = (program or default_main_program())._native
    _core.save_inference_model(in_a_folder(path_prefix), native, outputs, as_list(feed_vars))


def load_inference_model(path_prefix: Path, executor: Executor | None = None) -> list[Any]:
    """The program, the names of its inputs, and its outputs."""
    native = _core.load_inference_model(os.fspath(path_prefix))
    return [Program(native), list(native.inputs()), list(native.outputs().values())]
