"""Turns results into lines for the terminal, and into the tables and chart of the speed page."""

import importlib.metadata
import os
import platform
import re
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from chart import ratio_chart
from families import LARGE, SMALL
from timing import Result, ratio

Results = dict[str, Result]
LARGE_PEER_SECONDS, LARGE_OWN_SECONDS = 1e-3, 5e-5
WORST = 12
NEAR_STREAMING = 1.5


def figure(x: float) -> str:
    return f"{x:,.0f}" if x >= 99.95 else f"{x:#.3g}"


def duration(seconds: float) -> str:
    scale, unit = next((s for s in ((1e6, "µs"), (1e3, "ms")) if seconds * s[0] < 999.5), (1, "s"))
    return f"{figure(seconds * scale)} {unit}"


def times(x: float | None) -> str:
    return "" if x is None else f"{figure(x)}×"


def line(name: str, result: Result) -> str:
    if "value" in result:
        return f"{'':8} {name:58} {figure(result['value'])} {result['unit']}"
    laps = ", ".join(
        f"{who} {duration(lap)}" for who, lap in ({"variate": result["variate"]} | result["peers"]).items()
    )
    differing = f"; differs from {', '.join(result['differing'])}" if result.get("differing") else ""
    return f"{times(ratio(result)):>8} {name:58} {laps}{differing}"


def ratios(results: Results) -> dict[str, float]:
    return {name: x for name, result in results.items() if (x := ratio(result)) is not None}


def mean_ratio(results: Results) -> float | None:
    compared = ratios(results).values()
    return statistics.geometric_mean(compared) if compared else None


def named(results: Results, pattern: str) -> Results:
    return {name: result for name, result in results.items() if re.search(pattern, name)}


def large(results: Results) -> Results:
    return {name: r for name, r in results.items() if min(r.get("peers", {}).values(), default=0) > LARGE_PEER_SECONDS}


def summary(results: Results) -> str:
    if not (compared := ratios(results)):
        return f"{len(results)} cells"
    worst = min(compared, key=compared.__getitem__)
    on_large = f" ({times(mean)} where the peer takes over 1 ms)" if (mean := mean_ratio(large(results))) else ""
    return (
        f"{len(compared)} cells with a peer, geometric mean {times(mean_ratio(results))}{on_large}, "
        f"{sum(x < 1 for x in compared.values())} behind, lowest {times(compared[worst])} (`{worst}`)"
    )


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    rule = ["---", *["--:"] * (len(header) - 1)]
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in (header, rule, *rows))


def comparison(results: Results) -> str:
    peers = list(dict.fromkeys(peer for result in results.values() for peer in result["peers"]))

    def row(name: str, result: Result) -> list[str]:
        laps = [duration(result["peers"][peer]) if peer in result["peers"] else "" for peer in peers]
        return [f"`{name}`", duration(result["variate"]), *laps, times(ratio(result))]

    return table(["cell", "Variate", *(f"`{peer}`" for peer in peers), "ratio"], map(row, results, results.values()))


def behind(results: Results) -> str:
    """Sorts the cells that are behind by what holds them back, and lists the lowest of those that memory does not."""
    compared = ratios(results)
    slower = {name: results[name] for name in sorted(compared, key=compared.__getitem__) if compared[name] < 1}
    floors = {name: result.get("streaming", 0) for name, result in slower.items()}
    unreachable = {name for name, result in slower.items() if min(result["peers"].values()) < floors[name]}
    near = {name for name, result in slower.items() if result["variate"] < NEAR_STREAMING * floors[name]} - unreachable
    others = [name for name in slower if name not in unreachable | near]
    counts = table(
        ["behind", "cells"],
        [
            ["the peer finishes sooner than the tensors can be streamed", len(unreachable)],
            [f"else, Variate takes under {NEAR_STREAMING}× the time of streaming them", len(near)],
            ["else", len(others)],
        ],
    )
    listed = comparison({name: slower[name] for name in others[:WORST]})
    return f"{counts}\n\nThe lowest of the last kind:\n\n{listed}" if others else counts


def by_method(results: Results) -> str:
    groups: dict[str, Results] = defaultdict(dict)
    for name, result in results.items():
        groups[name.split("/")[1].removesuffix("+grad")][name] = result
    columns = [rf"{kind}/\w+/{size}$" for size in (SMALL, LARGE) for kind in (r"/\w+", r"\+grad")]
    rows = (
        [f"`{method}`", *(times(mean_ratio(named(group, pattern))) for pattern in columns)]
        for method, group in sorted(groups.items())
    )
    return table(["method", "16", "16, with gradient", "10⁶", "10⁶, with gradient"], rows)


def distances(results: Results, limits: Results) -> str:
    reads = {int(name.split("/")[1]): 1e9 * result["value"] for name, result in named(limits, "^read").items()}
    sizes = sorted(reads)

    def row(name: str, result: Result) -> list[str]:
        bandwidth = np.interp(np.log(result["bytes"]), np.log(sizes), [reads[size] for size in sizes])
        peak = 1e9 * limits["multiply_add"]["value"] * 4 / np.dtype(result["dtype"]).itemsize
        seconds, needed = result["variate"], result["multiply_adds"]
        return [
            f"`{name}`",
            figure(result["bytes"] / 1e6),
            times(seconds * float(bandwidth) / result["bytes"]),
            figure(seconds * peak / result["elements"]),
            times(seconds * peak / needed) if needed else "",
        ]

    header = ["cell", "MB", "time over reading", "multiply-adds an element", "time over arithmetic"]
    # A simulation from a few scalars has no tensor to measure by.
    return table(header, (row(name, result) for name, result in results.items() if result.get("elements", 0) > 1))


def values(results: Results) -> str:
    return table(
        ["cell", "result"], ([f"`{name}`", f"{figure(r['value'])} {r['unit']}"] for name, r in results.items())
    )


def both_kinds(results: Results) -> str:
    plain = {name: result for name, result in results.items() if "value" in result}
    return f"{comparison({name: results[name] for name in results if name not in plain})}\n\n{values(plain)}"


def hardware(limits: Results) -> str:
    listing = subprocess.check_output(["lscpu"], text=True, env=os.environ | {"LC_ALL": "C"})
    cpu = {key.strip(): value.strip() for key, _, value in (text.partition(":") for text in listing.splitlines())}
    widest = next((flag for flag in ("avx512f", "avx2", "sse2") if flag in cpu["Flags"].split()), "neon")
    packages = ", ".join(
        f"{name} {importlib.metadata.version(name)}" for name in ("jax", "numpyro", "torch", "scipy", "numpy")
    )
    reads = ", ".join(f"{figure(limits[f'read/{size << 20}']['value'])} GB/s from {size} MiB" for size in (1, 8, 256))
    return (
        f"- {cpu['Model name']}, {len(os.sched_getaffinity(0))} cores, {widest}; level 3 cache: {cpu.get('L3 cache', 'none')}.\n"
        f"- All cores together read {reads}, and do {figure(limits['multiply_add']['value'])} G float32 multiply-adds a second.\n"
        f"- Python {platform.python_version()}, {packages}."
    )


def write(parts: dict[str, Results], page: Path) -> None:
    """Replaces the text between each pair of markers. A section that lacks its results stays as it is."""
    programs, families, layouts, native, limits = (
        parts[p] for p in ("programs", "families", "layouts", "native", "limits")
    )
    tuned, untuned = named(programs, "^(?!untuned)"), named(programs, "^untuned")
    long_runs = {name: result for name, result in programs.items() if result["variate"] > LARGE_OWN_SECONDS}
    near_limits = long_runs | named(layouts, "^(matmul/512|scalar_parameters/Normal)/")
    sections: dict[str, tuple[Results, Callable[[Results], str]]] = {
        "programs": (tuned, lambda r: f"{summary(r)}.\n\n{comparison(r)}"),
        "untuned": (untuned, lambda r: f"{summary(r)}.\n\n{comparison(r)}"),
        "limits": (limits and near_limits, lambda r: distances(r, limits)),
        "families": (families, lambda r: f"{summary(r)}.\n\n{by_method(r)}\n\n{behind(r)}"),
        "layouts": (layouts, lambda r: f"{summary(r)}.\n\n{behind(r)}"),
        "draws": (named(native, "^draws"), comparison),
        "calls": (named(native, "^(bound|dynamic)_call"), comparison),
        "costs": ({name: result for name, result in native.items() if "value" in result}, values),
        "files": (parts["files"], comparison),
        "jobs": (parts["jobs"], both_kinds),
        "hardware": (limits, hardware),
    }
    text = page.read_text()
    for name, (results, render) in sections.items():
        if results:
            head, marker, rest = text.partition(f"<!-- generated: {name} -->\n")
            text = f"{head}{marker}{render(results)}\n{rest[rest.index('<!-- end -->') :]}"
    page.write_text(text)
    if programs:
        page.with_suffix(".svg").write_text(ratio_chart(ratios(programs)))
