"""An Asian option's price, standard error, delta and vega, from 10^6 paths of 252 steps."""

# mypy: disable-error-code="import-not-found,import-untyped"
import functools
import json
import math
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from timing import Bench, Job, Result, median_seconds

PATHS, STEPS, STRIKE, RATE, SPOT, VOL = 10**6, 252, 100.0, 0.05, 100.0, 0.2
CHUNK = 1000
AS_LOOP = Path(__file__).resolve().parents[2] / "examples" / "asian_option.json"
# The nodes that take the loop's place in the form of examples/asian_option.cpp.
AS_ROWS = [
    {"name": "days", "op": "arange", "args": [1, STEPS + 1]},
    {"name": "trend", "op": "multiply", "args": ["drift", "days"]},
    {"name": "path", "op": "full", "args": [[STEPS], 0], "attrs": {"dtype": "float32"}},
    {"name": "zeros", "op": "replicate", "args": ["path", "paths"]},
    {"name": "standard", "op": "Normal", "args": ["zeros", 1]},
    {"name": "z", "op": "sample", "args": ["standard"]},
    {"name": "walk", "op": "cumsum", "args": ["z", 1]},
    {"name": "spread_walk", "op": "multiply", "args": ["daily_vol", "walk"]},
    {"name": "log_growth", "op": "add", "args": ["trend", "spread_walk"]},
    {"name": "growth", "op": "exp", "args": ["log_growth"]},
    {"name": "sum", "op": "sum", "args": ["growth", 1]},
]
# A child's peak counts its parent's memory, so a bare interpreter starts it.
PEAK_KIB = "import os, sys; print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"


def arguments(bench: Bench, form: str, dtype: str) -> list[str]:
    program = json.loads(AS_LOOP.read_text())
    if form == "rows":
        names = [node["name"] for node in program["nodes"]]
        program["nodes"][names.index("drifts") : names.index("mean_growth")] = AS_ROWS
    path = bench.work / f"asian-{form}-{dtype}.json"
    path.write_text(json.dumps(program).replace("float32", dtype))
    return [str(path), "--feed", f"spot={SPOT}", "--feed", f"vol={VOL}", "--feed", f"paths={PATHS}"]


def print_jax_result(dtype: str, seconds: float) -> None:
    """The fastest form found: a device for each core, chunks whose noise is drawn at once, a scan, forward mode."""
    import jax
    import jax.numpy as jnp

    devices = len(os.sched_getaffinity(0))
    jax.config.update("jax_num_cpu_devices", devices)
    jax.config.update("jax_enable_x64", True)

    def moments(spot: Any, vol: Any, noise: Any) -> Any:
        def day(state: Any, z: Any) -> Any:
            growth = state[0] * jnp.exp((RATE - vol**2 / 2) / STEPS + vol / math.sqrt(STEPS) * z)
            return (growth, state[1] + growth), None

        (_, total), _ = jax.lax.scan(day, (jnp.ones(CHUNK, dtype), jnp.zeros(CHUNK, dtype)), noise)
        each = math.exp(-RATE) * jax.nn.relu(spot * total / STEPS - STRIKE)
        return each.mean(), (each.mean(), jnp.square(each).mean())

    def of_device(spot: Any, vol: Any, keys: Any) -> Any:
        def of_chunk(key: Any) -> Any:
            noise = jax.random.normal(key, (STEPS, CHUNK), dtype)
            slopes, means = jax.jacfwd(moments, (0, 1), has_aux=True)(spot, vol, noise)
            return jnp.stack([*means, *slopes])

        return jax.lax.map(of_chunk, keys).mean(0)

    keys = jax.random.split(jax.random.key(0), (devices, PATHS // CHUNK // devices))
    compiled = jax.pmap(of_device, in_axes=(None, None, 0))

    def run() -> list[float]:
        return compiled(jnp.array(SPOT, dtype), jnp.array(VOL, dtype), keys).mean(0).tolist()

    price, square, delta, vega = run()
    figures = {"price": price, "error": math.sqrt((square - price**2) / (PATHS - 1)), "delta": delta, "vega": vega}
    print(json.dumps({"seconds": median_seconds(run, seconds), "figures": figures}))


def output_and_megabytes(*command: Any) -> tuple[Any, float]:
    printed = subprocess.check_output([sys.executable, "-S", "-c", PEAK_KIB, *command], cwd=Path(__file__).parents[1])
    output, _, peak = printed.strip().rpartition(b"\n")
    return json.loads(output), int(peak) * 1024 / 1e6


@functools.cache
def in_jax(dtype: str, seconds: float) -> tuple[Any, float]:
    """In a process of its own, since the number of devices is fixed when JAX starts."""
    call = f"from {__name__} import print_jax_result; print_jax_result({dtype!r}, {seconds})"
    return output_and_megabytes(sys.executable, "-c", call)


def race(bench: Bench, form: str, dtype: str) -> Result:
    words = arguments(bench, form, dtype)
    ours, theirs = bench.outputs(words), in_jax(dtype, bench.seconds)[0]
    # The two have different noise, and 1% is about five standard errors of a difference.
    same = all(math.isclose(ours[name], theirs["figures"][name], rel_tol=0.01) for name in ours)
    return {
        "variate": bench.time_variate(*words)["median_seconds"],
        "peers": {"jax": theirs["seconds"]},
        "differing": [] if same else ["jax"],
        "arguments": words,
    }


def memory(bench: Bench, form: str, dtype: str) -> Result:
    if form == "jax":
        peak = in_jax(dtype, bench.seconds)[1]
    else:
        peak = output_and_megabytes((bench.build / "variate").resolve(), "run", *arguments(bench, form, dtype))[1]
    return {"value": peak, "unit": "MB, the whole process"}


def jobs(bench: Bench) -> Iterator[Job]:
    for dtype in ("float32", "float64"):
        for form in ("rows", "loop"):
            yield f"asian/{form}/{dtype}", functools.partial(race, bench, form, dtype)
        for form in ("rows", "loop", "jax"):
            yield f"asian/peak_memory/{form}/{dtype}", functools.partial(memory, bench, form, dtype)
