"""Runs Variate's benchmarks. With no part named, runs them all and rewrites the figures of docs/speed.md."""

import argparse
import functools
import itertools
import json
import random
import re
import shlex
import sys
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import families
import files
import jobs
import layouts
import native
import report
import suite
from cell import Cell
from timing import Bench, Job, Result, keep_freed_memory, ratio

ROOT = Path(__file__).resolve().parent.parent
# Each part, and the seconds for which it times one thing.
PARTS = {"programs": 0.3, "families": 0.02, "layouts": 0.03, "native": 0.2, "files": 0.0, "jobs": 1.0, "limits": 0.05}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benchmarks/run", description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; report rewrites the page; rank lists the gaps")
    parser.epilog = "For a GPU: benchmarks/run gpu --help"
    add("--only", default="", metavar="REGEX", help="the cells whose names match")
    add("--sample", type=int, metavar="N", help="N cells, by --seed, of each family or kind of layout")
    add("--seed", type=int, default=0, help="of the feeds and the sample")
    add("--scale", type=float, default=1.0, help="multiplies the programs' sizes")
    add("--seconds", type=float, help="how long to time each thing for")
    add("--peers", help="some of jax,torch,torch.compile,scipy; or none")
    add("--small-jax", action="store_true", help="time JAX at 16 elements too")
    add("--instruction-set", default="", help="for Variate; by default the best")
    add("--resume", action="store_true", help="skip the cells that have a result")
    add("--stop-after", type=float, default=float("inf"), metavar="SECONDS", help="then exit with status 3")
    add("--build", type=Path, default=ROOT / "build", help="the build folder")
    add("--work", type=Path, default=ROOT / "build" / "speed", help="the folder for feeds and results")
    options = parser.parse_args()
    for part in set(options.parts) - {*PARTS, "report", "rank"}:
        parser.error(f"there is no part named {part}")
    is_whole = not (options.only or options.sample)
    options.parts = options.parts or [*PARTS, *["report"] * is_whole]
    return options


def jobs_of(part: str, bench: Bench, options: argparse.Namespace) -> Iterator[Job]:
    def compare(cell: Cell) -> Result:
        peers = ["jax", "torch", "torch.compile" if part == "programs" else "scipy"]
        if part == "families" and cell.rows <= families.SMALL and not options.small_jax:
            peers.remove("jax")
        if options.peers:
            peers = [peer for peer in options.peers.split(",") if peer != "none"]
        return bench.compare(cell, peers, may_lack=part != "programs")

    others = {"native": native.jobs, "limits": native.limit_jobs, "files": files.jobs, "jobs": jobs.jobs}
    if part in others:
        return others[part](bench)
    cells = {"programs": suite.cells(options.scale), "families": families.cells(), "layouts": layouts.cells()}
    return ((cell.name, functools.partial(compare, cell)) for cell in cells[part])


def chosen(listed: Iterator[Job], options: argparse.Namespace) -> list[Job]:
    matching = [job for job in listed if re.search(options.only, job[0])]
    if options.sample is None:
        return matching
    random.Random(options.seed).shuffle(matching)
    matching.sort(key=lambda job: job[0].split("/")[0])
    groups = itertools.groupby(matching, key=lambda job: job[0].split("/")[0])
    return [job for _, group in groups for job in itertools.islice(group, options.sample)]


def load(work: Path, part: str) -> dict[str, Result]:
    path = work / f"{part}.jsonl"
    return dict(map(json.loads, path.read_text().splitlines())) if path.exists() else {}


def forget(work: Path, part: str, pattern: str) -> None:
    kept = [item for item in load(work, part).items() if not re.search(pattern, item[0])]
    (work / f"{part}.jsonl").write_text("".join(json.dumps(item) + "\n" for item in kept))


def run_part(part: str, options: argparse.Namespace, deadline: float) -> None:
    bench = Bench(options.build, options.work, options.seed, options.seconds or PARTS[part], options.instruction_set)
    done = load(options.work, part)
    start = time.monotonic()
    with (options.work / f"{part}.jsonl").open("a") as log:
        for name, measure in chosen(jobs_of(part, bench, options), options):
            if name in done:
                continue
            if time.monotonic() > deadline:
                print(f"stopped before {name}; --resume goes on from there")
                sys.exit(3)
            result = measure()
            print(json.dumps([name, result]), file=log, flush=True)
            print(report.line(name, result), flush=True)
    print(f"{part}: {report.summary(load(options.work, part))}; took {time.monotonic() - start:.0f} s")


def rank(results: dict[str, Result], pattern: str) -> None:
    """The worst ratio first, then the cells with no peer, the slowest first."""
    cells = [(name, result) for name, result in results.items() if "variate" in result and re.search(pattern, name)]
    for name, result in sorted(cells, key=lambda cell: (ratio(cell[1]) or float("inf"), -cell[1]["variate"])):
        print(report.line(name, result))
        if "arguments" in result:
            print(f"    variate bench {shlex.join(result['arguments'])}")


def main() -> int:
    options = parse_options()
    options.work = options.work.resolve()
    options.work.mkdir(parents=True, exist_ok=True)
    deadline = time.monotonic() + options.stop_after
    keep_freed_memory()
    warnings.simplefilter("ignore")  # the peers'
    timed_parts = [part for part in options.parts if part in PARTS]
    if not options.resume:
        for part in timed_parts:
            forget(options.work, part, options.only)
    for part in timed_parts:
        run_part(part, options, deadline)
    results = {part: load(options.work, part) for part in PARTS}
    if "rank" in options.parts:
        rank({name: result for part in results.values() for name, result in part.items()}, options.only)
    if "report" in options.parts:
        report.write(results, ROOT / "docs" / "speed.md")
    return int("programs" in options.parts and any(result["differing"] for result in results["programs"].values()))


if __name__ == "__main__":
    sys.exit(main())
