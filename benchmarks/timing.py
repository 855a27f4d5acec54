"""Times a cell on Variate and on its peers, and checks that they computed the same."""

import contextlib
import ctypes
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from cell import Arrays, Cell
from peers import LACKS, PEERS

# Every result has "variate" and "peers", in seconds, or else a "value" and its "unit".
Result = dict[str, Any]
# A name, and how to measure it.
Job = tuple[str, Callable[[], Result]]

SLOW_SECONDS = 0.2
STALL_SECONDS = 10
PROBE_ROWS = 256
WARM_HEAP_BYTES = 2**29


def keep_freed_memory() -> None:
    """Stops glibc returning large blocks to the kernel, which spares the peers their page faults."""
    m_trim_threshold, m_mmap_max, m_arena_max = -1, -4, -8
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(m_trim_threshold, 2**31 - 1)
    mallopt(m_mmap_max, 0)
    mallopt(m_arena_max, 1)
    np.ones(WARM_HEAP_BYTES, np.uint8)


def timed(run: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = run()
    return time.perf_counter() - start, result


def median_seconds(run: Callable[[], Any], seconds: float) -> float:
    laps = [timed(run)[0]]
    total = laps[0]
    while total < seconds or (len(laps) < 3 and total < 3 * seconds):
        laps.append(timed(run)[0])
        total += laps[-1]
    return statistics.median(laps)


@contextlib.contextmanager
def giving_up_on_stall(marker: Path) -> Iterator[None]:
    """A peer can hang in native code, out of an exception's reach. So the process starts again, and skips it."""

    def restart() -> None:
        marker.parent.mkdir(exist_ok=True)
        marker.touch()
        os.execv(sys.executable, [sys.executable, *sys.argv, "--resume"])

    if marker.exists():
        raise RuntimeError(f"no result in {STALL_SECONDS} s; delete {marker} to try again")
    watchdog = threading.Timer(STALL_SECONDS, restart)
    watchdog.start()
    try:
        yield
    finally:
        watchdog.cancel()


def agree(ours: np.ndarray, theirs: np.ndarray, is_random: bool) -> bool:
    if ours.shape != theirs.shape:
        return False
    if is_random:
        return bool(np.isfinite(ours).all())
    tolerance = 2e-3 if ours.dtype == np.float32 else 1e-6
    a, b = ours.astype(float).ravel(), theirs.astype(float).ravel()
    finite = np.isfinite(b)
    a, b = a[finite], b[finite]
    # A gradient that should be 0 is all rounding, hence the floor.
    # Not linalg.norm: that would wake the BLAS threads, which then spin through the next timing.
    return bool(np.square(a - b).sum() <= tolerance**2 * (np.square(b).sum() + 1e-4 * b.size))


def ratio(result: Result) -> float | None:
    """How many times faster Variate is than the fastest peer."""
    return min(result["peers"].values()) / result["variate"] if result.get("peers") else None


@dataclass
class Bench:
    build: Path
    work: Path
    seed: int
    seconds: float
    instruction_set: str  # empty for the best

    def arguments(self, cell: Cell) -> list[str]:
        program, files = cell.write(self.work, self.seed)
        return [str(program), *(word for name, path in files.items() for word in ("--feed", f"{name}={path}"))]

    def arrays(self, cell: Cell) -> Arrays:
        return {name: np.load(feed.file(self.work, self.seed)) for name, feed in cell.feeds.items()}

    def variate(self, *arguments: str) -> bytes:
        choice = ["--instruction-set", self.instruction_set] if self.instruction_set else []
        return subprocess.check_output([self.build / "variate", *arguments, *choice])

    def time_variate(self, *arguments: str) -> dict[str, float]:
        return json.loads(self.variate("bench", *arguments, "--seconds", str(self.seconds), "--json"))

    def outputs(self, arguments: list[str]) -> Arrays:
        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            self.variate("run", *arguments, "--out-dir", folder)
            return {file.stem: np.load(file) for file in Path(folder).iterdir()}

    def time_peer(self, peer: str, cell: Cell, feeds: Arrays) -> tuple[float, dict[str, Any]]:
        """Seconds a run, and the outputs; none if the time was scaled up from some of the rows."""
        if peer == "scipy" and cell.rows > 16 * PROBE_ROWS:
            for rows in (PROBE_ROWS, cell.rows // 16):
                probe = PEERS[peer](cell, {n: x[:rows] if x.shape[:1] == (cell.rows,) else x for n, x in feeds.items()})
                lap = timed(probe)[0]
                if lap > SLOW_SECONDS / 16:
                    return min(lap, timed(probe)[0]) * cell.rows / rows, {}
        run = PEERS[peer](cell, feeds)
        first, outputs = timed(run)
        is_slow = first > max(SLOW_SECONDS, 4 * self.seconds) and peer != "torch.compile"
        return first if is_slow else median_seconds(run, self.seconds), outputs

    def compare(self, cell: Cell, peers: Sequence[str], may_lack: bool = False) -> Result:
        arguments, feeds = self.arguments(cell), self.arrays(cell)
        once, ours = timed(lambda: self.outputs(arguments))
        is_slow = once > max(2 * SLOW_SECONDS, 8 * self.seconds)
        tensors = [*feeds.values(), *ours.values()]
        result: Result = {
            "variate": once if is_slow else self.time_variate(*arguments)["median_seconds"],
            "peers": {},
            "lacking": {},
            "differing": [],
            "bytes": sum(x.nbytes for x in tensors),
            "elements": max(x.size for x in tensors),
            "dtype": cell.dtype,
            "multiply_adds": cell.multiply_adds,
            "arguments": arguments,
        }
        for peer in peers:
            marker = self.work / "stalled" / f"{cell.name.replace('/', '-')}-{peer}"
            try:
                with giving_up_on_stall(marker) if may_lack else contextlib.nullcontext():
                    lap, theirs = self.time_peer(peer, cell, feeds)
                if any(np.isnan(np.asarray(x)).all() and not np.isnan(ours[n]).any() for n, x in theirs.items()):
                    raise ValueError("its result is all NaN")
            except LACKS as error:
                if not may_lack:
                    raise
                result["lacking"][peer] = repr(error)[:200]
                continue
            result["peers"][peer] = lap
            if not all(agree(ours[name], np.asarray(x), name in cell.random) for name, x in theirs.items()):
                result["differing"].append(peer)
        return result
