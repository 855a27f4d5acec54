"""The whole command, from start to exit, on large files, beside NumPy reading and writing the same ones."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from cell import POSITIVE, REAL, Arrays, Cell
from timing import Bench, Job, Result, timed

NPY_ROWS, TEXT_ROWS = 10**7, 10**6
COLUMNS = {"loc": REAL, "scale": POSITIVE, "value": REAL}


def density(rows: int, summed: bool) -> Cell:
    cell = Cell(f"files/{rows}/{'sum' if summed else 'each'}", "float64")
    loc, scale, value = (cell.input(name, recipe, (rows,)) for name, recipe in COLUMNS.items())
    result = cell("log_prob", cell("Normal", loc, scale), value)
    return cell.giving(cell("sum", result) if summed else result)


def log_density(loc: np.ndarray, scale: np.ndarray, value: np.ndarray) -> np.ndarray:
    return -0.5 * np.square((value - loc) / scale) - np.log(scale) - 0.5 * np.log(2 * np.pi)


def race(bench: Bench, arguments: list[str], in_numpy: Callable[[], object]) -> Result:
    ours = min(timed(lambda: bench.variate("run", *arguments))[0] for _ in range(3))
    return {"variate": ours, "peers": {"numpy": min(timed(in_numpy)[0] for _ in range(2))}}


def write_table(path: Path, columns: Arrays) -> None:
    """An infinity is left empty."""
    rows = zip(*(map(repr, column.tolist()) for column in columns.values()))
    path.write_text("".join(",".join(row) + "\n" for row in (columns, *rows)).replace("inf", ""))


def table_of(bench: Bench, cell: Cell) -> Path:
    path = bench.work / "feeds" / f"table-{TEXT_ROWS}-{bench.seed}.csv"
    if not path.exists():
        write_table(path, bench.arrays(cell))
    return path


def npy_to_sum(bench: Bench) -> Result:
    cell = density(NPY_ROWS, summed=True)
    return race(bench, bench.arguments(cell), lambda: log_density(**bench.arrays(cell)).sum())


def npy_to_npy(bench: Bench) -> Result:
    cell, folder = density(NPY_ROWS, summed=False), bench.work / "out"
    arguments = [*bench.arguments(cell), "--out-dir", str(folder)]
    return race(bench, arguments, lambda: np.save(folder / "numpy.npy", log_density(**bench.arrays(cell))))


def csv_to_sum(bench: Bench) -> Result:
    cell = density(TEXT_ROWS, summed=True)
    table = table_of(bench, cell)
    arguments = [bench.arguments(cell)[0], "--feeds", str(table)]
    return race(bench, arguments, lambda: log_density(*np.loadtxt(table, delimiter=",", skiprows=1).T).sum())


def npy_to_json(bench: Bench) -> Result:
    cell = density(TEXT_ROWS, summed=False)
    return race(bench, bench.arguments(cell), lambda: repr(log_density(**bench.arrays(cell)).tolist()))


def jobs(bench: Bench) -> Iterator[Job]:
    for measure, rows in (
        (npy_to_sum, NPY_ROWS),
        (npy_to_npy, NPY_ROWS),
        (csv_to_sum, TEXT_ROWS),
        (npy_to_json, TEXT_ROWS),
    ):
        yield f"{measure.__name__}/{rows}", functools.partial(measure, bench)
