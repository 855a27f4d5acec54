# mypy: disable-error-code="import-not-found,import-untyped"
"""A long chain of scalar ops, from building it to running its gradient. The time for each node should not grow."""

import functools
import time
from collections.abc import Iterator

import variate
from timing import Bench, Job, Result
from variate import static


def microseconds_a_node(bench: Bench, length: int) -> Result:
    """Builds, differentiates, saves, loads, plans and runs."""
    path, start = bench.work / "chain.json", time.process_time()
    program = static.Program()
    with static.program_guard(program):
        x = y = static.data("x", [], "float64")
        for _ in range(length // 2):
            y = variate.sin(y) + x
        program.add_output("slope", static.gradients(y, x)[0])
    static.save_program(path, program)
    static.Executor().run(static.load_program(path), {"x": 0.5}, ["slope"])
    return {"value": (time.process_time() - start) / length * 1e6, "unit": "us"}


def jobs(bench: Bench) -> Iterator[Job]:
    for length in (10**4, 10**5, 10**6):
        yield f"chain/{length}", functools.partial(microseconds_a_node, bench, length)
