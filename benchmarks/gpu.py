# mypy: disable-error-code="import-not-found,import-untyped"
"""Times the programs on a GPU, beside JAX and PyTorch. All three are called from Python, with their feeds and
results on the card, and each run is waited for."""

import argparse
import re
import statistics
import sys
import warnings
from pathlib import Path

import numpy as np
import suite
import variate
from cell import Cell
from peers import PEERS, Run
from timing import agree, median_seconds

WORK = Path(__file__).resolve().parent.parent / "build" / "speed"
COPY_BYTES = 2**29


def on_peer(peer: str, cell: Cell, feeds: dict[str, np.ndarray]) -> Run:
    import torch

    run = PEERS[peer](cell, feeds)

    def run_and_wait() -> dict[str, torch.Tensor]:
        outputs = run()
        torch.cuda.synchronize()
        return outputs

    return run if peer == "jax" else run_and_wait


def copy_bandwidth(seconds: float) -> float:
    """Bytes read and written a second by a plain copy, which is the most that a kernel can hope for."""
    import torch

    source = torch.zeros(COPY_BYTES, dtype=torch.uint8)
    target = torch.empty_like(source)
    return 2 * COPY_BYTES / median_seconds(lambda: (target.copy_(source), torch.cuda.synchronize()), seconds)


def compare(cell: Cell, peers: list[str], seconds: float, bandwidth: float) -> tuple[float | None, bool]:
    """Prints a line. Gives how many times faster Variate is than the fastest peer, and whether all agree."""
    path, files = cell.write(WORK, 0)
    arrays = {name: np.load(file) for name, file in files.items()}
    program, executor = variate.static.load_program(path), variate.static.Executor(variate.CUDAPlace(0))
    feeds = {name: variate.static.DeviceArray(array) for name, array in arrays.items()}
    fetches = [program.var(name) for name in cell.outputs]
    ours = dict(zip(cell.outputs, executor.run(program, feeds, fetches)))
    lap = median_seconds(lambda: executor.run(program, feeds, fetches, on_device=True), seconds)
    moved = sum(x.nbytes for x in [*arrays.values(), *ours.values()])
    line = f"{cell.name:40} variate {lap * 1e6:9.1f} us, {moved / lap / bandwidth:4.0%} of bandwidth"
    laps, all_agree = [], True
    for peer in peers:
        run = on_peer(peer, cell, arrays)
        theirs = {name: np.asarray(x if peer == "jax" else x.cpu()) for name, x in run().items()}
        agrees = all(agree(ours[name], x, name in cell.random) for name, x in theirs.items())
        all_agree &= agrees
        laps.append(median_seconds(run, seconds))
        line += f"; {peer} {laps[-1] / lap:.2f}x" + ("" if agrees else " DIFFERS")
    print(line, flush=True)
    return min(laps) / lap if laps else None, all_agree


def main() -> int:
    parser = argparse.ArgumentParser(prog="benchmarks/run gpu", description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="the cells whose names match")
    parser.add_argument("--scales", type=float, nargs="+", default=[1, 32], help="each multiplies the programs' sizes")
    parser.add_argument("--seconds", type=float, default=0.3, help="how long to time each thing for")
    parser.add_argument("--peers", nargs="*", default=["jax", "torch", "torch.compile"])
    options = parser.parse_args()
    variate.static.Executor(variate.CUDAPlace(0))  # says so if there is no GPU

    import jax
    import torch

    if jax.default_backend() != "gpu":
        sys.exit("JAX does not see the GPU")
    warnings.simplefilter("ignore")  # the peers'
    jax.config.update("jax_default_matmul_precision", "highest")  # as Variate and PyTorch: no TF32
    torch.set_default_device("cuda")
    WORK.mkdir(parents=True, exist_ok=True)
    bandwidth = copy_bandwidth(options.seconds)
    print(f"{torch.cuda.get_device_name()}: a copy moves {bandwidth / 1e9:.0f} GB/s")
    cells = {c.name: c for scale in options.scales for c in suite.cells(scale) if re.search(options.only, c.name)}
    results = [compare(cell, options.peers, options.seconds, bandwidth) for cell in cells.values()]
    if ratios := [ratio for ratio, _ in results if ratio is not None]:
        mean, behind = statistics.geometric_mean(ratios), sum(ratio < 1 for ratio in ratios)
        print(f"{mean:.2f}x the fastest peer in geometric mean; behind on {behind} of {len(ratios)}")
    return int(not all(all_agree for _, all_agree in results))


if __name__ == "__main__":
    sys.exit(main())
