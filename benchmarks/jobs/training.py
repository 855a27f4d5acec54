# mypy: disable-error-code="import-not-found,import-untyped"
"""One step of Adam, with its loss and gradient, beside JAX's jit of the whole step and PyTorch's fused Adam."""

import functools
import itertools
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from cell import REAL, Arrays, Cell
from timing import Bench, Job, Result, agree, median_seconds

RATE, BETA1, BETA2, EPSILON = 0.001, 0.9, 0.999, 1e-8
COMPARED_STEPS = 20
LOG_SQRT_TWO_PI = 0.9189385332046728

Values = dict[str, Any]
Step = Callable[[], Any]


@dataclass
class Model:
    cell: Cell  # its output is the loss, and its feeds are the data and the parameters' initial values
    parameters: list[str]
    loss: Callable[[Any, Values], Any]  # the same for a peer, given its array module


def normal(rows: int) -> Model:
    cell = Cell(f"training/normal/{rows}")
    law = cell("Normal", cell.input("loc", REAL), cell("exp", cell.input("log_scale", REAL)))
    each = cell("log_prob", law, cell.input("y", REAL, [rows]))

    def loss(xp: Any, v: Values) -> Any:
        return (((v["y"] - v["loc"]) / xp.exp(v["log_scale"])) ** 2 / 2).mean() + v["log_scale"] + LOG_SQRT_TWO_PI

    return Model(cell.giving(cell("negative", cell("mean", each))), ["loc", "log_scale"], loss)


def effects(count: int) -> Model:
    cell = Cell(f"training/effects/{count}")
    effect, y = cell.input("effect", REAL, [count]), cell.input("y", REAL, [count])
    each = cell("add", cell("log_prob", cell("Normal", effect, 1), y), cell("log_prob", cell("Normal", 0, 1), effect))

    def loss(_: Any, v: Values) -> Any:
        return (((v["y"] - v["effect"]) ** 2 + v["effect"] ** 2) / 2 + 2 * LOG_SQRT_TWO_PI).sum()

    return Model(cell.giving(cell("negative", cell("sum", each))), [effect], loss)


def network(depth: int, width: int, batch: int) -> Model:
    cell = Cell(f"training/network/{depth}x{width}/{batch}")
    layers = [
        (cell.input(f"w{i}", ("normal", 0, width**-0.5), [width, width]), cell.input(f"b{i}", REAL, [width]))
        for i in range(depth)
    ]
    x = cell.input("x", REAL, [batch, width])
    for w, b in layers:
        x = cell("tanh", cell("add", cell("matmul", x, w), b))
    each = cell("log_prob", cell("Normal", x, 1), cell.input("y", REAL, [batch, width]))

    def loss(xp: Any, v: Values) -> Any:
        loc = functools.reduce(lambda h, layer: xp.tanh(h @ v[layer[0]] + v[layer[1]]), layers, v["x"])
        return ((v["y"] - loc) ** 2 / 2).mean() + LOG_SQRT_TWO_PI

    return Model(cell.giving(cell("negative", cell("mean", each))), [*itertools.chain(*layers)], loss)


def on_jax(model: Model, arrays: Arrays) -> Step:
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", False)
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    data = {name: jnp.array(x) for name, x in arrays.items()}
    start = {name: data.pop(name) for name in model.parameters}
    state = (start, jax.tree.map(jnp.zeros_like, start), jax.tree.map(jnp.zeros_like, start), jnp.float32(1))

    @functools.partial(jax.jit, donate_argnums=0)
    def advance(state: Any, data: Values) -> Any:
        w, m, v, t = state
        loss, g = jax.value_and_grad(lambda w: model.loss(jnp, w | data))(w)
        m = {k: BETA1 * m[k] + (1 - BETA1) * g[k] for k in w}
        v = {k: BETA2 * v[k] + (1 - BETA2) * g[k] ** 2 for k in w}
        w = {k: w[k] - RATE / (1 - BETA1**t) * m[k] / (jnp.sqrt(v[k] / (1 - BETA2**t)) + EPSILON) for k in w}
        return (w, m, v, t + 1), loss

    def step() -> Any:
        nonlocal state
        state, loss = advance(state, data)
        return loss.block_until_ready()

    return step


def on_torch(model: Model, arrays: Arrays) -> Step:
    import torch

    values = {name: torch.tensor(x, requires_grad=name in model.parameters) for name, x in arrays.items()}
    adam = torch.optim.Adam([values[name] for name in model.parameters], RATE, (BETA1, BETA2), EPSILON, fused=True)

    def step() -> Any:
        adam.zero_grad()
        loss = model.loss(torch, values)
        loss.backward()
        adam.step()
        return loss.detach()

    return step


def measure(bench: Bench, model: Model) -> Result:
    arguments, (loss,) = bench.arguments(model.cell), model.cell.outputs
    file = Path(arguments[0])
    program = json.loads(file.read_text())
    program["parameters"] = {name: program["inputs"].pop(name) for name in model.parameters}
    program["optimizer"] = {"name": "Adam", "minimize": loss, "learning_rate": RATE}
    file.write_text(json.dumps(program))

    ours = bench.outputs([*arguments, "--steps", str(COMPARED_STEPS)])[loss]
    seconds = bench.time_variate(*arguments)["median_seconds"]
    result: Result = {"variate": seconds, "peers": {}, "differing": [], "arguments": arguments}
    for peer, prepare in (("jax", on_jax), ("torch", on_torch)):
        step = prepare(model, bench.arrays(model.cell))
        losses = [np.asarray(step()) for _ in range(COMPARED_STEPS)]
        if not agree(ours, losses[-1], is_random=False):
            result["differing"].append(peer)
        result["peers"][peer] = median_seconds(step, bench.seconds)
    return result


def jobs(bench: Bench) -> Iterator[Job]:
    for model in (normal(1000), effects(10**6), network(16, 16, 32), network(3, 256, 128)):
        yield model.cell.name, functools.partial(measure, bench, model)
