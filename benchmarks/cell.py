"""A cell is one thing to time: a program, and recipes for its feeds."""

import functools
import json
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

Shape = tuple[int, ...]
Recipe = tuple[Any, ...]  # a key of RECIPES, then its arguments
Arrays = dict[str, np.ndarray]

REAL: Recipe = ("normal", 0, 1)
POSITIVE: Recipe = ("uniform", 0.5, 2.0)
FRACTION: Recipe = ("uniform", 0.02, 0.98)
FLAGS: Recipe = ("flags", 0.5)


def lower_factors(rng: Generator, shape: Shape) -> np.ndarray:
    order = shape[-1]
    return np.tril(rng.normal(0, order**-0.5, shape), -1) + np.eye(order) * rng.uniform(1, 2, shape)


def covariances(rng: Generator, shape: Shape) -> np.ndarray:
    factor = lower_factors(rng, shape)
    return factor @ factor.swapaxes(-1, -2)


def correlation_factors(rng: Generator, shape: Shape) -> np.ndarray:
    factor = lower_factors(rng, shape)
    return factor / np.linalg.norm(factor, axis=-1, keepdims=True)


RECIPES: dict[str, Callable[..., Any]] = {
    "uniform": lambda rng, shape, low, high: rng.uniform(low, high, shape),
    "normal": lambda rng, shape, loc, scale: rng.normal(loc, scale, shape),
    "flags": lambda rng, shape, p: rng.random(shape) < p,
    "indices": lambda rng, shape, n: rng.integers(n, size=shape),
    "whole": lambda rng, shape, low, high: rng.integers(low, high, shape),
    "simplex": lambda rng, shape: rng.dirichlet([3] * shape[-1], shape[:-1]),
    "tallies": lambda rng, shape, n: rng.multinomial(n, [1 / shape[-1]] * shape[-1], shape[:-1]),
    "lower": lower_factors,
    "covariance": covariances,
    "correlation_factor": correlation_factors,
}


@dataclass(frozen=True)
class Feed:
    recipe: Recipe
    shape: Shape
    dtype: str
    position: int  # keeps two feeds with one recipe apart

    def file(self, folder: Path, seed: int) -> Path:
        """Written on first use, and shared by every cell that has the same feed."""
        kind, *args = self.recipe
        key = zlib.crc32(repr(self).encode())
        path = folder / "feeds" / f"{kind}-{key:08x}-{seed}.npy"
        if not path.exists():
            values = RECIPES[kind](np.random.default_rng([seed, key]), self.shape, *args)
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(".draft.npy")
            np.save(draft, np.asarray(values, self.dtype))
            draft.rename(path)
        return path


@dataclass
class Cell:
    name: str
    dtype: str = "float32"
    feeds: dict[str, Feed] = field(default_factory=dict)
    nodes: list[dict[str, Any]] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    rows: int = 0  # the feeds' first dimension, where the work is proportional to it
    multiply_adds: int = 0  # where matrix products are most of the work
    declared_shapes: dict[str, list[int]] = field(default_factory=dict)

    def input(self, name: str, recipe: Recipe, shape: Sequence[int] = ()) -> str:
        dtype = "int64" if recipe[0] == "indices" else self.dtype
        self.feeds[name] = Feed(recipe, tuple(shape), dtype, len(self.feeds))
        return name

    def node(self, op: str, args: list[Any] | dict[str, Any], **attrs: Any) -> str:
        name = f"{op}_{len(self.nodes)}"
        self.nodes.append({"name": name, "op": op, "args": args} | ({"attrs": attrs} if attrs else {}))
        return name

    def __call__(self, op: str, *args: Any, **attrs: Any) -> str:
        return self.node(op, list(args), **attrs)

    def giving(self, *outputs: str) -> "Cell":
        self.outputs = list(outputs)
        return self

    def giving_gradient(self, value: str, *inputs: str) -> "Cell":
        """The outputs are the sum of `value` and its gradient in each input."""
        total = self("sum", value)
        return self.giving(total, *(self("grad", total, name) for name in inputs))

    @functools.cached_property
    def random(self) -> set[str]:
        """The nodes that a draw feeds."""
        names: set[str] = set()
        for node in self.nodes:
            args = node["args"].values() if isinstance(node["args"], dict) else node["args"]
            if node["op"] in ("sample", "rsample") or any(isinstance(a, str) and a in names for a in args):
                names.add(node["name"])
        return names

    def write(self, folder: Path, seed: int) -> tuple[Path, dict[str, Path]]:
        """The program file, and the file of each feed."""
        inputs = {
            name: {"dtype": feed.dtype, "shape": self.declared_shapes.get(name, feed.shape)}
            for name, feed in self.feeds.items()
        }
        program = {"inputs": inputs, "nodes": self.nodes, "outputs": self.outputs}
        path = folder / "programs" / f"{self.name.replace('/', '-')}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"format": "variate.program", "version": 1} | program))
        return path, {name: feed.file(folder, seed) for name, feed in self.feeds.items()}
