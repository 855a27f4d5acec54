"""Whole models: the program files that the engine was tuned on, and others of the same kinds."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

from cell import FLAGS, FRACTION, POSITIVE, REAL, Cell, Feed

HERE = Path(__file__).parent
SUITE = json.loads((HERE / "suite.json").read_text())
WEIGHT = ("normal", 0, 0.2)


def program_cell(name: str, size: int, dtype: str | None = None) -> Cell:
    """A file of programs/ with `size` for each open dimension, and its floats in `dtype` if that is given."""
    program = json.loads((HERE / "programs" / f"{name}.json").read_text())
    cell = Cell(f"{name}/{size}" + (f"/{dtype}" if dtype else ""), nodes=program["nodes"], outputs=program["outputs"])
    for position, (key, spec) in enumerate(program["inputs"].items()):
        if spec["dtype"].startswith("float"):
            cell.dtype = spec["dtype"] = dtype or spec["dtype"]
        shape = tuple(size if extent < 0 else extent for extent in spec["shape"])
        cell.feeds[key] = Feed(tuple(SUITE[name]["feeds"][key]), shape, spec["dtype"], position)
        cell.declared_shapes[key] = spec["shape"]
    return cell


def robust_regression(c: Cell, n: int) -> Cell:
    loc = c("matmul", c.input("x", REAL, (n, 5)), c.input("w", REAL, (5,)))
    law = c("StudentT", c.input("df", ("uniform", 3, 9)), loc, c("exp", c.input("log_scale", WEIGHT)))
    return c.giving_gradient(c("log_prob", law, c.input("y", REAL, (n,))), "w", "df", "log_scale")


def crossed_counts(c: Cell, n: int) -> Cell:
    site, year = (
        c("gather", c.input(name, WEIGHT, (levels,)), c.input(f"{name}_index", ("indices", levels), (n,)))
        for name, levels in (("site", 235), ("year", 40))
    )
    law = c("Poisson", c("multiply", c("exp", c("add", site, year)), c.input("exposure", POSITIVE, (n,))))
    return c.giving_gradient(c("log_prob", law, c.input("y", ("whole", 0, 6), (n,))), "site", "year")


def autoencoder(c: Cell, n: int) -> Cell:
    code = c("Normal", c.input("mu", REAL, (n, 12)), c("softplus", c.input("rho", REAL, (n, 12))))
    pixels = c.node("Bernoulli", {"logits": c("matmul", c("rsample", code), c.input("w", WEIGHT, (12, 64)))})
    fit = c("sum", c("log_prob", pixels, c.input("y", FLAGS, (n, 64))), axis=-1)
    cost = c("sum", c("kl_divergence", code, c("Normal", 0.0, 1.0)), axis=-1)
    return c.giving_gradient(c("subtract", fit, cost), "mu", "rho", "w")


def policy_gradient(c: Cell, n: int) -> Cell:
    policy = c.node("Categorical", {"logits": c.input("logits", REAL, (n, 18))})
    taken = c("log_prob", policy, c.input("action", ("indices", 18), (n,)))
    gain = c("multiply", c("exp", c("subtract", taken, c.input("old", REAL, (n,)))), c.input("advantage", REAL, (n,)))
    return c.giving_gradient(c("add", gain, c("multiply", 0.01, c("entropy", policy))), "logits")


def topics(c: Cell, n: int) -> Cell:
    law = c("Dirichlet", c.input("concentration", ("uniform", 0.3, 9), (n, 10)))
    fit = c("multiply", c("log", c("rsample", law)), c.input("counts", FRACTION, (n, 10)))
    return c.giving_gradient(c("add", c("sum", fit, axis=-1), c("entropy", law)), "concentration")


UNTUNED: list[tuple[Callable[[Cell, int], Cell], str, tuple[int, int]]] = [
    (robust_regression, "float64", (500, 300_000)),
    (crossed_counts, "float64", (2000, 500_000)),
    (autoencoder, "float32", (32, 8192)),
    (policy_gradient, "float32", (64, 32_768)),
    (topics, "float32", (50, 20_000)),
]


def cells(scale: float) -> Iterator[Cell]:
    def scaled(size: int) -> int:
        return max(1, round(size * scale))

    for name, entry in SUITE.items():
        yield from (program_cell(name, size) for size in map(scaled, entry["sizes"]))
    for model, dtype, sizes in UNTUNED:
        yield from (model(Cell(f"untuned/{model.__name__}/{n}", dtype), n) for n in map(scaled, sizes))
