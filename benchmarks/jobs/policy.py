# mypy: disable-error-code="import-not-found,import-untyped"
"""One step of examples/policy.py's policy: a bound call in C++, beside eager PyTorch, on one thread each."""

import functools
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
import variate
from native import native
from timing import Bench, Job, Result, timed
from torch import distributions

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "policy.py"
FEEDS = {"observation": np.linspace(-1, 1, 8, dtype="float32")[None], "allowed": np.array([[True, False, True, True]])}
WARM_UP = 100
# Twenty of them lie beyond the 99.9th percentile.
CALLS = 20_000


def torch_policy(model: Path) -> Callable[..., Any]:
    saved = variate.static.load_program(model)
    variate.static.Executor().run(saved.startup())
    w1, b1, w2, b2, w3, b3 = (torch.from_numpy(each.numpy()) for each in saved.all_parameters())

    def act(observation: torch.Tensor, allowed: torch.Tensor) -> Any:
        hidden = torch.addmm(b2, torch.addmm(b1, observation, w1).tanh(), w2).tanh()
        logits, loc, spread = torch.addmm(b3, hidden, w3).split([4, 2, 2], -1)
        gears = distributions.Categorical(logits=logits.masked_fill(~allowed, -torch.inf), validate_args=False)
        normal = distributions.Normal(loc, torch.nn.functional.softplus(spread), validate_args=False)
        controls = distributions.TransformedDistribution(normal, distributions.TanhTransform(1), validate_args=False)
        gear, control = gears.sample(), controls.sample()
        return gear, control, gears.log_prob(gear) + controls.log_prob(control).sum(-1)

    return act


def latencies(bench: Bench) -> dict[str, list[float]]:
    """The median and the 99.9th percentile of each contestant."""
    model = bench.work / "policy.npz"
    subprocess.run([sys.executable, EXAMPLE, model], check=True)
    arguments: list[object] = [model]
    for name, value in FEEDS.items():
        np.save(bench.work / f"{name}.npy", value)
        arguments += ["--feed", f"{name}={bench.work / name}.npy"]
    ours = native(bench, "latency", *arguments)

    act = functools.partial(torch_policy(model), *map(torch.from_numpy, FEEDS.values()))
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with torch.inference_mode():
        times = [timed(act)[0] for _ in range(WARM_UP + CALLS)][WARM_UP:]
    torch.set_num_threads(threads)
    return {"variate": ours, "torch": np.quantile(times, [0.5, 0.999]).tolist()}


def jobs(bench: Bench) -> Iterator[Job]:
    measured = functools.cache(lambda: latencies(bench))

    def result(which: int) -> Result:
        laps = {who: both[which] for who, both in measured().items()}
        return {"variate": laps.pop("variate"), "peers": laps}

    yield "policy/median", functools.partial(result, 0)
    yield "policy/99.9th_percentile", functools.partial(result, 1)
