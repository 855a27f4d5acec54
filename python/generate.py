"""Completes the package around a built extension module: generate.py PACKAGE_FOLDER

It copies the sources, and writes a typed function for each op and a class for each family and transform, from the
library's registries. A name that the sources define is left to them.
"""

import ast
import importlib.util
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nanobind.stubgen import StubGen

SOURCES = Path(__file__).parent / "variate"
HEADER = '''"""Generated from Variate's registries."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import variate
from variate import _core

if TYPE_CHECKING:
    from collections.abc import Sequence

    from variate._tensor import Tensor
    from variate._types import Argument, Axes, DTypeLike, Setting, ShapeLike, TensorLike
'''
ATTR_TYPES = {"axis": "Axes", "dtype": "DTypeLike", "keepdim": "bool", "shape": "ShapeLike"}
# What Paddle's interface has that the registries do not. Its tuning arguments are taken and not needed.
PROPERTIES = ("mean", "variance", "stddev", "mode", "covariance")
MODULE_NAMES = {"LogNormal": "lognormal"}
TUNING = {"ContinuousBernoulli": "lims: Sequence[float] = ()", "LKJCholesky": "sample_method: str = 'onion'"}
DEFAULTS = {"dim": "2"}


def load_core(package: Path) -> Any:
    spec = importlib.util.spec_from_file_location("variate._core", next(package.glob("_core.*.so")))
    assert spec is not None and spec.loader is not None
    core = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(core)
    return core


def definitions(*sources: str) -> dict[str, ast.FunctionDef | ast.ClassDef]:
    nodes = (node for source in sources for node in ast.parse(source).body)
    return {node.name: node for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}


def members(file: str, name: str) -> set[str]:
    body = definitions((SOURCES / file).read_text())[name].body
    return {node.name for node in body if isinstance(node, ast.FunctionDef)}


def op_source(op: Any) -> str:
    params, values = [], []
    for index, name in enumerate(op.params):
        is_list = op.variadic and index == len(op.params) - 1
        optional = "" if index < op.required else " = ()" if is_list else " | None = None"
        params.append(f"{name}: {'Sequence[TensorLike]' if is_list else 'TensorLike'}{optional}")
        values.append(f"*{name}," if is_list else f"{name},")
    params += [f"{name}: {ATTR_TYPES.get(name, 'Setting')} | None = None" for name in op.attrs if name != "name"]
    attrs = {name: name for name in op.attrs}
    if "keepdim" in attrs:  # in Paddle, a reduction over an empty list of axes is over all
        attrs["axis"] = "None if isinstance(axis, list | tuple) and not axis else axis"
    settings = ", ".join(f"{name!r}: {value}" for name, value in attrs.items())
    return (
        f"def {op.name}({', '.join([*params, 'name: str | None = None'])}) -> Tensor:\n"
        f"    return _core.apply({op.name!r}, ({' '.join(values)}), {{{settings}}})\n"
    )


def tensor_methods(functions: str) -> Iterator[str]:
    """Each function whose first argument is a tensor named `x` is a method too."""
    own = members("_tensor.py", "Tensor")
    for name, function in definitions(functions).items():
        if not isinstance(function, ast.FunctionDef) or name in own or name.startswith("_"):
            continue
        signature = ast.unparse(function.args)
        first = re.match(r"(x|input|arr): Tensor(Like)?(?=,|$)", signature)
        if first and function.returns:
            args = ", ".join(["self", *(arg.arg for arg in function.args.args[1:])])
            yield f"    def {name}(self: Any{signature[first.end() :]}) -> {ast.unparse(function.returns)}:\n"
            yield f"        return variate.{name}({args})\n"


def part_methods(methods: list[Any], receiver: str, own: set[str]) -> Iterator[str]:
    for method in methods:
        if method.params[0] != receiver or method.name in own:
            continue
        values = method.params[1:] if receiver == "distribution" else ["y" if "inverse" in method.name else "x"]
        yield "    @property\n" if method.name in PROPERTIES else ""
        yield f"    def {method.name}({', '.join(['self: Any', *(f'{v}: TensorLike' for v in values)])}) -> Tensor:\n"
        yield f"        return self._call({', '.join([repr(method.name), *values])})\n"


def class_source(entry: Any, base: str) -> str:
    positional, by_name = ["self"], ["validate_args: bool = True"]
    for index, name in enumerate(entry.params):
        kind = "Setting" if name in entry.attrs else "Argument"
        default = f" = {DEFAULTS[name]}" if name in DEFAULTS else "" if index < entry.required else " | None = None"
        is_second_form = name in ("probs", "logits") and {"probs", "logits"} <= set(entry.params[: index + 1])
        (by_name if is_second_form else positional).append(f"{name}: {kind}{default}")
    positional += [TUNING[entry.name]] if entry.name in TUNING else []
    arguments = ", ".join(f"{name!r}: {name}" for name in entry.params)
    return "".join([
        f"class {entry.name}({base}):\n",
        f'    """{entry.name}({", ".join(entry.params)})"""\n',
        f"    _entry = {entry.name!r}\n",
        *(f"    {name}: Any = Parameter(is_setting={name in entry.attrs})\n" for name in entry.params),
        f"    def __init__({', '.join([*positional, 'name: str | None = None', '*', *by_name])}) -> None:\n",
        f"        self._bind({{{arguments}}}, validate_args, name)\n",
    ])  # fmt: skip


def exports(names: list[str]) -> str:
    return f"__all__ = {sorted(names)}\n"


def op_modules(core: Any) -> Iterator[tuple[str, list[str]]]:
    functions = (SOURCES / "_functions.py").read_text()
    own = definitions(functions, *((SOURCES / file).read_text() for file in ("_creation.py", "autograd.py")))
    ops = [op_source(op) for op in core.ops()]
    yield "ops.py", [exports([op.name for op in core.ops() if op.name not in own]), *ops]
    public = [source for op, source in zip(core.ops(), ops) if op.name not in own]
    yield "_methods.py", [
        "class TensorMethods:\n", *tensor_methods("".join([*public, functions])),
        "class DistributionMethods:\n",
        *part_methods(core.methods(), "distribution", members("distribution/distribution.py", "Distribution")),
        "class TransformMethods:\n", *part_methods(core.methods(), "transform", set()),
    ]  # fmt: skip


def class_modules(core: Any) -> Iterator[tuple[str, list[str]]]:
    def imports(module: str, name: str) -> str:
        return f"from variate.distribution.{module} import {name} as {name}\n"

    families, transforms = ([entry.name for entry in entries] for entries in (core.families(), core.transforms()))
    yield "distribution/_registered.py", [
        imports("_part", "Parameter"), imports("distribution", "Distribution"), imports("_transform", "Transform"),
        *(class_source(entry, "Distribution") for entry in core.families()),
        *(class_source(entry, "Transform") for entry in core.transforms()),
    ]  # fmt: skip

    extended = definitions((SOURCES / "distribution/_extended.py").read_text())
    homes = {name: "_extended" if name in extended else "_registered" for name in families + transforms}
    yield "distribution/transform.py", [
        exports(["Transform", *transforms]), imports("_transform", "Transform"), imports("_transform", "Type"),
        *(imports(homes[name], name) for name in transforms),
    ]  # fmt: skip
    # As in Paddle, each family can be imported from a module of its own.
    modules = {name: re.sub(r"(?<=.)(?=[A-Z][a-z])", "_", name).lower() for name in families} | MODULE_NAMES
    for name, module in modules.items():
        yield f"distribution/{module}.py", [imports(homes[name], name)]
    yield "distribution/_families.py", [exports(families), *(imports(modules[name], name) for name in families)]


def stub_of(core: Any) -> str:
    core.Error.__module__ = core.Unavailable.__module__ = core.__name__  # or the stub would import them
    stub = StubGen(core)
    stub.put(core)
    # What the module returns as a plain object gets its type from the function that wraps it.
    return "from typing import Any\n" + stub.get().replace("-> object", "-> Any") + "\n__version__: str\n"


def main(package: Path) -> None:
    for stale in package.rglob("*.py"):
        stale.unlink()
    shutil.copytree(SOURCES, package, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    core = load_core(package)
    for file, pieces in (*op_modules(core), *class_modules(core)):
        (package / file).write_text("\n".join([HEADER, *pieces]))
    (package / "_core.pyi").write_text(stub_of(core))
    (package / "py.typed").touch()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
