"""One step on two MPI ranks of one thread each, against one rank."""

import functools
import re
import subprocess
from collections.abc import Iterator

from suite import program_cell
from timing import Bench, Job, Result, timed

# The program, its size, what to shard, and enough steps to outlast the start of the processes.
CASES = (
    ("censored", 1000, "time,failed", 50_000),
    ("censored", 10**6, "time,failed", 200),
    ("logistic", 200_000, "x,y", 400),
    ("greeks", 1, "s", 300),
)


def on_ranks(bench: Bench, ranks: int, *arguments: str) -> str:
    launch = ["mpirun", "--allow-run-as-root", "--use-hwthread-cpus", "--mca", "pml", "ob1", "-n", str(ranks)]
    return subprocess.check_output([*launch, bench.build / "variate", *arguments, "--threads", "1"], text=True)


def scaling(bench: Bench, program: str, size: int, names: str, steps: int) -> Result:
    arguments = [*bench.arguments(program_cell(program, size)), "--shard", names]

    def seconds(ranks: int, count: int) -> float:
        return min(timed(lambda: on_ranks(bench, ranks, "run", *arguments, "--steps", str(count)))[0] for _ in range(2))

    one, two = (seconds(ranks, steps + 1) - seconds(ranks, 1) for ranks in (1, 2))
    sent = sum(map(int, re.findall(r"all-reduce of (\d+) bytes", on_ranks(bench, 2, "explain", *arguments))))
    return {"value": one / two, "unit": f"× one rank's speed, with {sent} bytes sent a step"}


def jobs(bench: Bench) -> Iterator[Job]:
    for program, size, names, steps in CASES:
        yield f"two_ranks/{program}/{size}", functools.partial(scaling, bench, program, size, names, steps)
