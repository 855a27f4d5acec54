"""Training runs, and the programs that only `variate import` takes: networks, and each op that no family emits."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .case import Case
from .families import POSITIVE, SHARES, WEIGHTS

X = np.array(WEIGHTS) - 4 * np.array(SHARES) - 0.5
FIXED = ("float64", "float32")

# Paddle rounds most of an optimizer's settings to float32, which leaves these numbers as they are.
OPTIMIZERS: dict[str, Callable[[Any], Any]] = {
    "SGD": lambda fw: fw.optimizer.SGD(2**-6),
    "Momentum": lambda fw: fw.optimizer.Momentum(2**-7, 0.875),
    "Momentum (Nesterov)": lambda fw: fw.optimizer.Momentum(2**-7, 0.875, use_nesterov=True),
    "Adam": lambda fw: fw.optimizer.Adam(2**-5, 0.875, 1 - 2**-7, 2**-10),
}


def gamma_regression(fw: Any, x: Any, y: Any) -> Any:
    def weights(*shape: int) -> Any:
        values = np.sin(np.arange(1, np.prod(shape) + 1), dtype="float32").reshape(shape).round(2) / 2
        return fw.static.create_parameter(shape, x.dtype, default_initializer=fw.nn.initializer.Assign(values))

    out = fw.exp(fw.matmul(fw.tanh(fw.matmul(x, weights(4, 5)) + weights(5)), weights(5, 2)))
    return -fw.sum(fw.distribution.Gamma(out[:, 0], out[:, 1]).log_prob(y))


def regression(fw: Any, x: Any, y: Any) -> Any:
    """The model in docs/paddle.md."""
    assign = fw.nn.initializer.Assign
    out = fw.static.nn.fc(x, 2, weight_attr=assign([[0.5, -1.0], [2.0, 0.25]]), bias_attr=assign([0.125, -0.25]))
    return fw.distribution.Normal(out[:, 0], fw.exp(out[:, 1])).log_prob(y)


EXAMPLE = Case("example", "regression", {"x": X[:, :2], "y": POSITIVE}, regression)


def policy(fw: Any, x: Any) -> Any:
    """An MLP whose outputs are a Normal's parameters."""
    nn = fw.nn
    net = nn.Sequential(nn.Linear(4, 8), nn.LayerNorm(8), nn.GELU(), nn.Dropout(0.2), nn.Linear(8, 6),
                        nn.BatchNorm1D(6), nn.ReLU(), nn.Flatten(), nn.Linear(6, 8))
    net.eval()
    loc, raw_scale = fw.chunk(net(x), 2, -1)
    d = fw.distribution
    return d.Independent(d.Normal(loc, nn.functional.softplus(raw_scale)), 1).log_prob(x)


def normalized(fw: Any, x: Any) -> Any:
    """With weights and statistics that are not their defaults of 0 and 1."""
    mean, variance, weight, bias = (fw.to_tensor(row, x.dtype) for row in [*WEIGHTS, SHARES[0]])
    f = fw.nn.functional
    return f.batch_norm(x, mean, variance, weight, bias) + f.layer_norm(x, 4, weight, bias)


def call_each(names: str, *args: Any) -> Callable[[Any, Any], Any]:
    """Stacks the results of some of Paddle's functions of x."""

    def build(fw: Any, x: Any) -> Any:
        functions = [getattr(fw.nn.functional, name, None) or getattr(fw, name) for name in names.split()]
        return fw.stack([function(x, *args).astype(x.dtype) for function in functions], -1)

    return build


def logic(fw: Any, x: Any) -> Any:
    a, b = x > 0, fw.isfinite(fw.log(x + 1))
    masks = [a | b, ~a, fw.logical_and(a, b), fw.logical_not(b), a.all(0, True) | a.any(1, True)]
    return fw.stack([mask.astype(x.dtype) for mask in masks], -1)


def sized_by_the_feed(fw: Any, x: Any) -> Any:
    rows = fw.shape(x)[0]
    ones = fw.expand(fw.ones([1], x.dtype), [rows, 4])
    return (x + ones).reshape([rows, 2, 2]).reshape([rows, 4]) + x.reshape([rows, -1]) * fw.numel(x).astype(x.dtype)


OPS: dict[str, Callable[[Any, Any], Any]] = {
    "activations": call_each("elu gelu leaky_relu log_softmax relu6 silu swish"),
    "functions": call_each("ceil cos erf i0e i1e rsqrt sin"),
    "reductions": call_each("argmax logsumexp mean min prod", -1),
    "whole reductions": call_each("argmax logsumexp max mean prod"),
    "two arguments": lambda fw, x: fw.atan2(x, x * x) + fw.minimum(x, x * x) + fw.triu(x.detach(), 1),
    "approximate gelu": lambda fw, x: fw.nn.functional.gelu(x, approximate=True),
    "scaled dropout": lambda fw, x: fw.nn.functional.dropout(x, 0.25, training=False, mode="downscale_in_infer"),
    "normalization": normalized,
    "logic": logic,
    "near ties": lambda fw, x: fw.stack([x * 2**-50 == x * 0, x * 2**-50 != x * 0], -1).astype(x.dtype),
    "relu of NaN": lambda fw, x: fw.nn.functional.relu(x.log()),
    "slices": lambda fw, x: fw.concat([x[:, ::2], *fw.split(x, [1, -1], 1)[::-1], x[:, -3:-1]], 1),
    "axes": lambda fw, x: x.unsqueeze([0, -1, 1]).squeeze([0, 3]).flatten(1, 2),
    "one row of indices": lambda fw, x: fw.take_along_axis(x.reshape([3, 4]), fw.to_tensor([[3, 1]]), 1, False),
    "running products": lambda fw, x: fw.cumprod(fw.concat([x, x[:, :3]], 1), 1),
    "solve": lambda fw, x: fw.linalg.solve(x.reshape([-1, 2, 2]), (x * x + 1).reshape([-1, 2, 2])),
    "sizes": sized_by_the_feed,
    "one Categorical": lambda fw, x: fw.distribution.Categorical(x.exp().sum(0)).log_prob(x.argmax(1)),
    "branches": lambda fw, x: sum(fw.static.nn.cond(x.sum() > limit, x.exp, x.square) for limit in (0, 9)),
    "fixed total_count": lambda fw, x: fw.distribution.Binomial(5, fw.nn.functional.sigmoid(x)).entropy(),
}


def cases() -> Iterator[Case]:
    data = {"x": X, "y": POSITIVE}
    for name, optimizer in OPTIMIZERS.items():
        yield Case("optimizers", name, data, gamma_regression, variants=FIXED, optimizer=optimizer, imported=False)
    yield Case("optimizers", "Adam (defaults)", data, gamma_regression, variants=("float32",), imported=False,
               optimizer=lambda fw: fw.optimizer.Adam())
    yield Case("networks", "gamma regression", data, gamma_regression, variants=(*FIXED, "dynamic"))
    yield Case("networks", "policy", {"x": X}, lambda fw, x: policy(fw, x.astype("float32")),
               variants=("float32", "dynamic"), built=False)
    yield Case("networks", "bare numbers", {"x": X}, lambda fw, x: fw.distribution.Normal(0.5, 2.0).log_prob(x),
               variants=("float32",), pruned=False)
    for name, build in OPS.items():
        yield Case("ops", name, {"x": X}, build, variants=("float32", "dynamic"), built=False)
