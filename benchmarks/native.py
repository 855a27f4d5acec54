"""Variate as a C++ caller meets it, and the limits of the machine."""

import functools
import json
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from cell import POSITIVE, REAL, Cell
from suite import program_cell
from timing import Bench, Job, Result, agree, least_in_turns, median_seconds

DRAWS = 10**6
SAMPLERS: list[tuple[Any, ...]] = [
    ("Normal", 1.0, 2.0),
    ("Gamma", 0.5, 2.0),
    ("Gamma", 5.0, 2.0),
    ("Poisson", 3.0),
    ("Poisson", 100.0),
    ("Binomial", 20, 0.3),
    ("Binomial", 1000, 0.3),
]
BUFFER_SIZES = [2**power for power in range(20, 29)]


def native(bench: Bench, measure: str, *arguments: Any) -> Any:
    command = [bench.build / "benchmarks" / "variate_benchmarks", measure, bench.seconds, bench.instruction_set]
    return json.loads(subprocess.check_output([str(word) for word in (*command, *arguments)]))


def draws(bench: Bench, name: str, dtype: str, family: str, *parameters: float) -> Result:
    cell = Cell(name, dtype)
    inputs = [cell.input(f"p{i}", ("uniform", value, value)) for i, value in enumerate(parameters)]
    cell.giving(cell("sample", cell(family, *inputs), shape=[DRAWS]))
    rng, out = np.random.default_rng(bench.seed), np.empty(DRAWS, dtype)
    a, b = parameters[0], parameters[-1]
    in_numpy = {
        "Normal": lambda: np.add(np.multiply(rng.standard_normal(dtype=out.dtype, out=out), b, out=out), a, out=out),
        "Gamma": lambda: np.multiply(rng.standard_gamma(a, dtype=out.dtype, out=out), 1 / b, out=out),
        "Poisson": lambda: rng.poisson(a, DRAWS),
        "Binomial": lambda: rng.binomial(int(a), b, DRAWS),
    }
    arguments = [*bench.arguments(cell), "--threads", "1"]
    ours, standard, numpy = least_in_turns(
        bench.timer(*arguments),
        lambda: native(bench, "draws", family, dtype, DRAWS, *parameters)["seconds"],
        lambda: median_seconds(in_numpy[family], bench.seconds),
    )
    return {"variate": ours, "peers": {"<random>": standard, "numpy": numpy}, "arguments": arguments}


def chain_model(nodes: int) -> Cell:
    """A hierarchy in which each level's mean depends on the one above, with that many nodes in its file."""
    cell = Cell(f"chain/{nodes}", "float64")
    above = total = cell.input("top", REAL)
    for level in range(nodes // 8):
        scale = cell("exp", cell.input(f"log_scale{level}", REAL))
        law = cell(("Normal", "Laplace", "Cauchy", "Gumbel")[level % 4], above, scale)
        value = cell.input(f"x{level}", POSITIVE, (20,))
        total, above = cell("add", total, cell("sum", cell("log_prob", law, value))), cell("tanh", value)
    return cell.giving_gradient(total, *cell.feeds)


def first_result(bench: Bench, stage: str, nodes: int) -> Result:
    arguments = bench.arguments(chain_model(nodes))
    seconds = statistics.median(native(bench, "first", *arguments)[stage] for _ in range(9))
    return {"value": 1e3 * seconds, "unit": "ms", "arguments": arguments}


def changing_batch(bench: Bench, program: str, size: int) -> Result:
    rounds = native(bench, "batches", *bench.arguments(program_cell(program, size * 3 // 2, "float32")))
    first, later = (
        statistics.median(times["changing"][calls] / times["fixed"][calls] for times in rounds)
        for calls in ("first", "later")
    )
    return {"value": later, "unit": f"× a fixed size's time; {first:.2f}× in the first 500 calls"}


def two_threads(bench: Bench, program: str, size: int) -> Result:
    arguments = bench.arguments(program_cell(program, size))
    one, two = least_in_turns(*(bench.timer(*arguments, "--threads", n) for n in "12"))
    return {"value": one / two, "unit": "× one thread's speed", "arguments": arguments}


def peak_memory(bench: Bench, program: str, size: int) -> Result:
    arguments = bench.arguments(program_cell(program, size))
    held = native(bench, "memory", *arguments)
    unit = f"MB beyond {held['tensors'] / 1e6:.0f} MB of inputs and outputs"
    return {"value": held["beyond"] / 1e6, "unit": unit, "arguments": arguments}


def dynamic_call(bench: Bench, size: int) -> Result:
    cell = Cell(f"dynamic/{size}", "float64")
    loc, scale, value = (cell.input(name, POSITIVE, (size,)) for name in ("loc", "scale", "value"))
    cell.giving(cell("log_prob", cell("LogNormal", loc, scale), value))
    return {
        "variate": native(bench, "dynamic", size)["seconds"],
        "peers": {"torch": bench.time_peer("torch", cell, bench.arrays(cell)).seconds},
    }


def bound_call(bench: Bench, program: str, size: int) -> Result:
    cell = program_cell(program, size, "float64")
    arguments = bench.arguments(cell)
    ours = native(bench, "bound", *arguments)
    result = {"variate": ours["seconds"], "peers": {}, "arguments": [*arguments, "--threads", "1"]}
    subprocess.run([Path(__file__).with_name("build_stan.sh"), bench.work], check=True)
    if not (stan := bench.work / "stan_models").exists():
        return result
    with tempfile.TemporaryDirectory(dir=bench.work) as folder:
        for name, values in bench.arrays(cell).items():
            values.astype(np.float64).tofile(Path(folder, name))

        def in_stan() -> Any:
            return json.loads(subprocess.check_output([stan, program, str(bench.seconds), folder]))

        theirs = in_stan()
        own, peer = least_in_turns(lambda: native(bench, "bound", *arguments)["seconds"], lambda: in_stan()["seconds"])
    same = agree(np.array(ours["results"]), np.array(theirs["results"]), is_random=False)
    return result | {"variate": own, "peers": {"stan": peer}, "differing": [] if same else ["stan"]}


def jobs(bench: Bench) -> Iterator[Job]:
    for family, *parameters in SAMPLERS:
        for dtype in ("float32", "float64"):
            name = f"draws/{family}/{'_'.join(f'{x:g}' for x in parameters)}/{dtype}"
            yield name, functools.partial(draws, bench, name, dtype, family, *parameters)
    cases: dict[Any, list[tuple[Any, ...]]] = {
        first_result: [(stage, nodes) for nodes in (32, 200) for stage in ("load", "run")],
        changing_batch: [(name, n) for name in ("lognormal_nll", "logistic") for n in (100, 1000, 100_000)],
        two_threads: [("censored", 10**6), ("gamma_rsample", 200_000), ("beta_kl", 200_000), ("mixture", 200_000)],
        peak_memory: [("censored", 10**7), ("lognormal_stats", 4 * 10**6), ("mixture", 10**7), ("logistic", 10**6)],
        dynamic_call: [(1,), (1000,)],
        bound_call: [("eight_schools", 1), ("radon", 919), ("radon", 12573), ("logistic", 1000), ("logistic", 200_000)],
    }
    for measure, rows in cases.items():
        for row in rows:
            yield "/".join(map(str, (measure.__name__, *row))), functools.partial(measure, bench, *row)


def limit_jobs(bench: Bench) -> Iterator[Job]:
    def limit(unit: str, *size: int) -> Result:
        return {"value": max(bench.limit(*size) for _ in range(8)) / 1e9, "unit": unit}

    yield "multiply_add", functools.partial(limit, "G float32 multiply-adds/s")
    for size in BUFFER_SIZES:
        yield f"read/{size}", functools.partial(limit, "GB/s", size)
