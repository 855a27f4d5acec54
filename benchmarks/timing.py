"""Times a cell on Variate and on its peers, and checks that they computed the same."""

import contextlib
import ctypes
import functools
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
FEW_ROWS = 256
# A cell whose ratio is under this is close enough for the machine's noise to decide it.
CLOSE_RATIO = 2
ROUNDS = 4
# A cell that is behind and reads this much is also compared with a loop that only streams its tensors.
STREAMED_BYTES = 2**20
WARM_HEAP_BYTES = 2**29
IN_MEMORY = "/dev/shm"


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


def least_in_turns(*timers: Callable[[], float]) -> list[float]:
    """Each timer's best round. They take turns, so that a slow spell of the machine falls on all alike."""
    rounds = [[timer() for timer in timers] for _ in range(ROUNDS)]
    return [min(laps) for laps in zip(*rounds)]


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
    a, b = np.asarray(ours, float).ravel(), np.asarray(theirs, float).ravel()
    if not (finite := np.isfinite(b)).all():
        a, b = a[finite], b[finite]
    # A gradient that should be 0 is all rounding, hence the floor.
    # Not linalg.norm: that would wake the BLAS threads, which then spin through the next timing.
    return bool(np.square(a - b).sum() <= tolerance**2 * (np.square(b).sum() + 1e-4 * b.size))


def ratio(result: Result) -> float | None:
    """How many times faster Variate is than the fastest peer."""
    return min(result["peers"].values()) / result["variate"] if result.get("peers") else None


@dataclass
class Timing:
    seconds: float
    outputs: dict[str, Any]
    rows: int | None = None  # if the outputs are those of the first rows alone
    again: Callable[[], float] | None = None  # unless the peer is too slow to repeat

    def beside(self, name: str, ours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return ours[: self.rows] if self.rows else ours, np.asarray(self.outputs[name])


def estimate(peer: str, cell: Cell, feeds: Arrays, so_far: Result) -> Timing | None:
    """A peer's time scaled up from the first rows, if that shows it to be slow, or far from the fastest."""
    # JAX must compile again for fewer rows, which pays only where the work is heavy.
    is_heavy = so_far["variate"] > SLOW_SECONDS / 32
    tries = {"scipy": [FEW_ROWS, cell.rows // 16], "jax": [cell.rows // 16] * is_heavy}.get(peer, [])
    fastest = min(so_far["peers"].values(), default=float("inf"))
    for rows in tries if cell.rows > 16 * FEW_ROWS else []:
        run = PEERS[peer](cell, {name: x[:rows] if x.shape[:1] == (cell.rows,) else x for name, x in feeds.items()})
        lap, outputs = timed(run)
        if lap < SLOW_SECONDS:
            lap = min(lap, timed(run)[0])
        seconds = lap * cell.rows / rows
        # A short lap is too much the call's overhead to be scaled.
        if lap > SLOW_SECONDS / 16 or (lap > SLOW_SECONDS / 100 and seconds > 3 * fastest):
            return Timing(seconds, {name: x for name, x in outputs.items() if np.shape(x)[:1] == (rows,)}, rows)
    return None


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

    def timer(self, *arguments: str) -> Callable[[], float]:
        return lambda: self.time_variate(*arguments)["median_seconds"]

    def limit(self, *sizes: int) -> float:
        """The machine's multiply-adds a second or, given the bytes to read and to write, its bytes a second."""
        command = [self.build / "benchmarks" / "variate_limits", self.seconds, *sizes]
        return float(subprocess.check_output([str(word) for word in command]))

    def outputs(self, arguments: list[str]) -> Arrays:
        with tempfile.TemporaryDirectory(dir=IN_MEMORY if os.access(IN_MEMORY, os.W_OK) else self.work) as folder:
            self.variate("run", *arguments, "--out-dir", folder)
            return {file.stem: np.load(file) for file in Path(folder).iterdir()}

    def time_peer(self, peer: str, cell: Cell, feeds: Arrays) -> Timing:
        run = PEERS[peer](cell, feeds)
        first, outputs = timed(run)
        if first > max(SLOW_SECONDS, 4 * self.seconds) and peer != "torch.compile":
            return Timing(first, outputs)
        again = functools.partial(median_seconds, run, self.seconds)
        return Timing(again(), outputs, again=again)

    def settle(self, result: Result, timings: dict[str, Timing]) -> None:
        """Times a close cell again, on Variate and on its fastest peer."""
        fastest = min(timings, key=lambda peer: timings[peer].seconds)
        timing = timings[fastest]
        if timing.again and timing.seconds < CLOSE_RATIO * result["variate"]:
            ours, theirs = least_in_turns(self.timer(*result["arguments"]), timing.again)
            result["variate"], result["peers"][fastest] = min(ours, result["variate"]), min(theirs, timing.seconds)

    def compare(self, cell: Cell, peers: Sequence[str], may_lack: bool = False) -> Result:
        arguments, feeds = self.arguments(cell), self.arrays(cell)
        seconds = self.time_variate(*arguments)["median_seconds"]
        ours = functools.cache(lambda: self.outputs(arguments))
        result: Result = {"variate": seconds, "peers": {}, "lacking": {}, "differing": [], "arguments": arguments}
        timings = {}
        for peer in peers:
            marker = self.work / "stalled" / f"{cell.name.replace('/', '-')}-{peer}"
            try:
                with giving_up_on_stall(marker) if may_lack else contextlib.nullcontext():
                    timing = estimate(peer, cell, feeds, result) or self.time_peer(peer, cell, feeds)
                pairs = {name: timing.beside(name, ours()[name]) for name in timing.outputs}
                if any(np.isnan(theirs).all() and not np.isnan(own).any() for own, theirs in pairs.values()):
                    raise ValueError("its result is all NaN")
            except LACKS as error:
                if not may_lack:
                    raise
                result["lacking"][peer] = repr(error)[:200]
                continue
            timings[peer], result["peers"][peer] = timing, timing.seconds
            if not all(agree(*pair, name in cell.random) for name, pair in pairs.items()):
                result["differing"].append(peer)
        if timings:
            self.settle(result, timings)
            tensors = [*feeds.values(), *ours().values()]
            result |= {"bytes": sum(x.nbytes for x in tensors), "elements": max(x.size for x in tensors)}
            read = sum(x.nbytes for x in feeds.values())
            if min(result["peers"].values()) < result["variate"] and read >= STREAMED_BYTES:
                rate = max(self.limit(read, result["bytes"] - read) for _ in range(1 + ROUNDS))
                result["streaming"] = result["bytes"] / rate
        return result | {"dtype": cell.dtype, "multiply_adds": cell.multiply_adds}
