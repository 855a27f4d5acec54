# mypy: disable-error-code="import-not-found,import-untyped"
"""Times the programs on a GPU, beside JAX and PyTorch. All three are called from Python, with their feeds and
results on the card, and each run is waited for."""

import argparse
import functools
import multiprocessing
import os
import re
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import report
import suite
import variate
from cell import Arrays, Cell
from peers import PEERS, Run
from timing import Result, agree, least_in_turns, median_seconds

COPY_BYTES = 2**30
# The programs' sizes suit a CPU. Those that are at least this large also run at a size that fills a GPU.
LARGE, GROWTH = 2048, 32


def cells() -> Iterator[Cell]:
    for usual, grown in zip(suite.cells(1), suite.cells(GROWTH)):
        yield usual
        if int(usual.name.split("/")[-1]) >= LARGE:
            yield grown


def load(cell: Cell) -> tuple[variate.static.Program, Arrays]:
    with tempfile.TemporaryDirectory() as folder:
        path, files = cell.write(Path(folder), 0)
        return variate.static.load_program(path), {name: np.load(file) for name, file in files.items()}


def on_variate(cell: Cell, program: variate.static.Program, feeds: Arrays) -> tuple[Callable[[], Any], Arrays]:
    executor = variate.static.Executor(variate.CUDAPlace(0))
    on_card = {name: variate.static.DeviceArray(array) for name, array in feeds.items()}
    fetches = [program.var(name) for name in cell.outputs]
    outputs = dict(zip(cell.outputs, executor.run(program, on_card, fetches)))
    return lambda: executor.run(program, on_card, fetches, on_device=True), outputs


def on_peer(peer: str, cell: Cell, feeds: Arrays) -> Run:
    import jax
    import torch

    if jax.default_backend() != "gpu":
        raise RuntimeError("JAX does not see the GPU")
    warnings.simplefilter("ignore")  # the peers'
    jax.config.update("jax_default_matmul_precision", "highest")  # as Variate and PyTorch: no TF32
    torch.set_default_device("cuda")
    run = PEERS[peer](cell, feeds)

    def run_and_wait() -> dict[str, Any]:
        outputs = run()
        torch.cuda.synchronize()
        return outputs

    return run if peer == "jax" else run_and_wait


def compare(cell: Cell, peers: list[str], seconds: float, all_ready: Any, card: Any) -> Result:
    """Several processes compile at once, and then take turns on the card."""
    try:
        program, feeds = load(cell)
        run, ours = on_variate(cell, program, feeds)
        runs = {peer: on_peer(peer, cell, feeds) for peer in peers}
        differing = [
            peer
            for peer in peers
            for name, x in runs[peer]().items()
            if not agree(ours[name], np.asarray(x if peer == "jax" else x.cpu()), name in cell.random)
        ]
    finally:
        all_ready.wait()
    with card:
        own, *theirs = least_in_turns(*(functools.partial(median_seconds, r, seconds) for r in (run, *runs.values())))
    moved = sum(x.nbytes for x in [*feeds.values(), *ours.values()])
    return {"variate": own, "peers": dict(zip(peers, theirs)), "differing": differing, "bytes": moved}


def describe_card(seconds: float) -> tuple[str, float]:
    """With the bytes that a plain copy reads and writes a second, which is the most that a kernel can hope for."""
    import jax
    import torch

    source = torch.randint(256, (COPY_BYTES,), dtype=torch.uint8, device="cuda")
    target = torch.empty_like(source)
    lap = median_seconds(lambda: (target.copy_(source), torch.cuda.synchronize()), seconds)
    return f"{torch.cuda.get_device_name()}, jax {jax.__version__}, torch {torch.__version__}", 2 * COPY_BYTES / lap


def measure(chosen: list[Cell], options: argparse.Namespace) -> Iterator[tuple[str, Future[Result]]]:
    """Each cell has a process of its own, since the peers' settings and compiled functions are global."""
    with multiprocessing.Manager() as manager:
        for first in range(0, len(chosen), options.jobs):
            group = chosen[first : first + options.jobs]
            shared = options.peers, options.seconds, manager.Barrier(len(group)), manager.Lock()
            with ProcessPoolExecutor(len(group)) as pool:
                yield from [(cell.name, pool.submit(compare, cell, *shared)) for cell in group]


def main() -> int:
    parser = argparse.ArgumentParser(prog="benchmarks/run gpu", description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="the cells whose names match")
    parser.add_argument("--seconds", type=float, default=0.03, help="how long each round of a timing takes")
    parser.add_argument("--peers", nargs="*", default=["jax", "torch", "torch.compile"])
    parser.add_argument("--jobs", type=int, default=1, help="how many cells to compile at once; each needs a few GB")
    options = parser.parse_args()
    variate.static.Executor(variate.CUDAPlace(0))  # says so if there is no GPU
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    multiprocessing.set_start_method("forkserver")
    multiprocessing.set_forkserver_preload(["jax", "numpyro", "torch", "torch._inductor.compile_fx"])

    with ProcessPoolExecutor(1) as pool:
        card, bandwidth = pool.submit(describe_card, options.seconds).result()
    print(f"{card}: a copy moves {bandwidth / 1e9:.0f} GB/s")
    chosen = [cell for cell in cells() if re.search(options.only, cell.name)]
    results = {}
    for name, outcome in measure(chosen, options):
        if error := outcome.exception():
            print(f"{name} failed: {error!r}", flush=True)
            continue
        result = results[name] = outcome.result()
        share = result["bytes"] / result["variate"] / bandwidth
        print(f"{report.line(name, result)}; {share:.0%} of the bandwidth", flush=True)
    print(report.summary(results))
    return int(len(results) < len(chosen) or any(result["differing"] for result in results.values()))


if __name__ == "__main__":
    sys.exit(main())
