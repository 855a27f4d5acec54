# mypy: disable-error-code="import-not-found,import-untyped"
"""Runs a cell on JAX with NumPyro, on PyTorch or on SciPy, as their users would write it.

Their parameter checks are off. A peer raises one of LACKS for what it does not have.
"""

import functools
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from cell import Arrays, Cell
from scipy_laws import SCIPY_METHODS, scipy_method

Ops = dict[str, Callable[..., Any]]
Run = Callable[[], dict[str, Any]]

LACKS = (AttributeError, ImportError, KeyError, RuntimeError, TypeError, ValueError)
# The peers agree on these names. They differ on the others, but not on their order.
KEYWORDS = ("probs", "logits", "scale_tril", "covariance_matrix", "low", "high")


@dataclass
class Law:
    """A family or transform with its arguments, and the peer's own object for it if there is one."""

    name: str
    args: list[Any]
    keywords: dict[str, Any]
    native: Any = None


def unwrapped(arg: Any) -> Any:
    if isinstance(arg, list):
        return [unwrapped(item) for item in arg]
    return arg.native if isinstance(arg, Law) else arg


def evaluate(cell: Cell, inputs: dict[str, Any], ops: Ops, classes: Ops) -> dict[str, Any]:
    """Every node but the gradients, which each peer takes in its own way."""
    values = dict(inputs)

    def resolve(arg: Any) -> Any:
        if isinstance(arg, list):
            return [resolve(item) for item in arg]
        return values[arg] if isinstance(arg, str) else arg

    for node in cell.nodes:
        op, args, keywords = node["op"], node["args"], node.get("attrs", {})
        if isinstance(args, dict):
            keywords = keywords | {key: resolve(arg) for key, arg in args.items() if key in KEYWORDS}
            args = [arg for key, arg in args.items() if key not in KEYWORDS]
        if op[0].isupper():
            law = values[node["name"]] = Law(op, resolve(args), keywords)
            if op in classes:
                law.native = classes[op](*unwrapped(law.args), **keywords)
        elif op != "grad":
            values[node["name"]] = ops[op](*resolve(args), **keywords)
    return values


def split_outputs(cell: Cell) -> tuple[str | None, dict[str, str], list[str]]:
    """The one target of the gradients, the input behind each gradient, and the other outputs."""
    gradients = [node for node in cell.nodes if node["op"] == "grad"]
    inputs = {node["name"]: node["args"][1] for node in gradients}
    target = gradients[0]["args"][0] if gradients else None
    return target, inputs, [name for name in cell.outputs if name not in inputs]


def sliced(x: Any, axes: list[int], starts: list[int], ends: list[int], strides: list[int]) -> Any:
    ranges = dict(zip(axes, map(slice, starts, ends, strides)))
    return x[tuple(ranges.get(axis, slice(None)) for axis in range(x.ndim))]


def common_ops(xp: Any) -> Ops:
    """What NumPy, JAX and PyTorch spell alike."""
    names = ("exp", "log", "square", "tanh", "where", "matmul", "sum", "cumsum", "argmax")
    return {name: getattr(xp, name) for name in names} | {
        "add": operator.add,
        "subtract": operator.sub,
        "multiply": operator.mul,
        "divide": operator.truediv,
        "gather": operator.getitem,
        "slice": sliced,
        "max": xp.amax,
        "transpose": lambda x, perm: xp.moveaxis(x, tuple(perm), tuple(range(x.ndim))),
        "concat": xp.concatenate,
        "cholesky": xp.linalg.cholesky,
    }


def method_ops(xp: Any, distributions: Any) -> Ops:
    """The methods that NumPyro and PyTorch spell alike."""
    return {
        "log_prob": lambda law, x: law.native.log_prob(x),
        "prob": lambda law, x: xp.exp(law.native.log_prob(x)),
        "cdf": lambda law, x: law.native.cdf(x),
        "quantile": lambda law, p: law.native.icdf(p),
        "mean": lambda x, **attrs: x.native.mean if isinstance(x, Law) else xp.mean(x, **attrs),
        "variance": lambda law: law.native.variance,
        "stddev": lambda law: xp.sqrt(law.native.variance),
        "mode": lambda law: law.native.mode,
        "entropy": lambda law: law.native.entropy(),
        "covariance": lambda law: law.native.covariance_matrix,
        "kl_divergence": lambda p, q: distributions.kl_divergence(p.native, q.native),
    }


def on_jax(cell: Cell, feeds: Arrays) -> Run:
    import jax
    import jax.numpy as jnp
    from numpyro import distributions

    jax.config.update("jax_enable_x64", any(x.dtype == np.float64 for x in feeds.values()))
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    distributions.distribution.enable_validation(False)

    class CachedTanh(distributions.transforms.Transform):
        """NumPyro has no tanh transform. This one inverts its last result, as PyTorch's can."""

        def __call__(self, x: Any) -> Any:
            self.x = x
            return jnp.tanh(x)

        def _inverse(self, y: Any) -> Any:
            return self.x

        def log_abs_det_jacobian(self, x: Any, y: Any, intermediates: Any = None) -> Any:
            return 2 * (jnp.log(2.0) - x - jax.nn.softplus(-2 * x))

        def tree_flatten(self) -> Any:
            return (), ((), {})

    classes = (
        vars(distributions.transforms)
        | vars(distributions)
        | {
            "TanhTransform": CachedTanh,
            "Truncated": distributions.TruncatedDistribution,
            "NegativeBinomial": distributions.NegativeBinomialProbs,
        }
    )
    in_numpyro = method_ops(jnp, distributions)

    def method(name: str, law: Any, *args: Any, **attrs: Any) -> Any:
        try:
            return in_numpyro[name](law, *args, **attrs)
        except LACKS:
            if (name, law.name) == ("log_survival_function", "LogNormal"):
                return jax.scipy.stats.norm.logsf(jnp.log(args[0]), *law.args)
            return scipy_method(jax.scipy.stats, name, law, *args)

    ops = common_ops(jnp) | in_numpyro | {name: functools.partial(method, name) for name in SCIPY_METHODS}
    ops |= {name: getattr(jax.nn, name) for name in ("softplus", "relu", "softmax", "log_softmax", "logsumexp")}
    ops |= {
        "maximum": jnp.maximum,
        "var": functools.partial(jnp.var, ddof=1),
        "triangular_solve": lambda a, b, upper: jax.scipy.linalg.solve_triangular(a, b, lower=not upper),
    }
    target, gradients, plain = split_outputs(cell)

    def forward(varied: Arrays, fixed: Arrays, key: Any) -> Any:
        draws: Ops = {
            "sample": lambda law, shape=(): law.native.sample(key, tuple(shape)),
            "rsample": lambda law, shape=(): law.native.rsample(key, tuple(shape)),
        }
        values = evaluate(cell, varied | fixed, ops | draws, classes)
        return values[target] if target else None, {name: values[name] for name in plain}

    def step(*arguments: Any) -> Any:
        if target is None:
            return forward(*arguments)[1]
        slopes, outputs = jax.grad(forward, has_aux=True)(*arguments)
        return outputs | {name: slopes[x] for name, x in gradients.items()}

    fixed = {name: jnp.asarray(x) for name, x in feeds.items()}
    arguments = ({name: fixed.pop(name) for name in gradients.values()}, fixed, jax.random.PRNGKey(0))
    compiled = jax.jit(step).lower(*arguments).compile()
    return lambda: jax.block_until_ready(compiled(*arguments))


def on_torch(cell: Cell, feeds: Arrays, compiled: bool = False) -> Run:
    import torch
    from torch import distributions

    distributions.Distribution.set_default_validate_args(False)
    torch.set_default_dtype(getattr(torch, cell.dtype))
    classes = vars(distributions) | {"TanhTransform": lambda: distributions.TanhTransform(cache_size=1)}
    standard_score: Ops = {
        "Normal": lambda law, x: (x - law.loc) / law.scale,
        "LogNormal": lambda law, x: (x.log() - law.loc) / law.scale,
    }
    ops = common_ops(torch) | method_ops(torch, distributions)
    ops |= {name: getattr(torch, name) for name in ("relu", "softmax", "log_softmax", "logsumexp", "var")}
    ops |= {
        "maximum": torch.clamp_min,
        "softplus": torch.nn.functional.softplus,
        "triangular_solve": torch.linalg.solve_triangular,
        "sample": lambda law, shape=(): law.native.sample(shape),
        "rsample": lambda law, shape=(): law.native.rsample(shape),
        "log_cdf": lambda law, x: torch.special.log_ndtr(standard_score[law.name](law.native, x)),
        "log_survival_function": lambda law, x: torch.special.log_ndtr(-standard_score[law.name](law.native, x)),
    }
    target, gradients, plain = split_outputs(cell)
    tensors = {name: torch.tensor(x, requires_grad=name in gradients.values()) for name, x in feeds.items()}
    varied = [tensors[name] for name in gradients.values()]

    def forward(inputs: dict[str, Any]) -> dict[str, Any]:
        values = evaluate(cell, inputs, ops, classes)
        return {name: values[name] for name in plain}

    if compiled:
        torch.compiler.reset()
    step = torch.compile(forward, dynamic=False) if compiled else forward
    addresses = {x.data_ptr() for x in tensors.values()}

    def run() -> dict[str, Any]:
        outputs = step(tensors)
        if target is not None:
            outputs.update(zip(gradients, torch.autograd.grad(outputs[target], varied, materialize_grads=True)))
        # The others write every output, so an input handed back, or a broadcast view, is written here too.
        return {
            name: x.detach().clone() if x.data_ptr() in addresses or 0 in x.stride() else x.detach()
            for name, x in outputs.items()
        }

    return run


def on_scipy(cell: Cell, feeds: Arrays) -> Run:
    from scipy import special, stats

    if split_outputs(cell)[0] is not None:
        raise NotImplementedError("SciPy has no gradients")
    rng = np.random.default_rng(0)
    ops = common_ops(np) | {name: functools.partial(scipy_method, stats, name) for name in SCIPY_METHODS}
    ops |= {name: getattr(special, name) for name in ("softmax", "log_softmax", "logsumexp")}
    ops["sample"] = ops["rsample"] = lambda law, shape=None: scipy_method(
        stats, "rvs", law, size=shape, random_state=rng
    )

    def run() -> dict[str, Any]:
        values = evaluate(cell, feeds, ops, {})
        return {name: values[name] for name in cell.outputs}

    return run


PEERS: dict[str, Callable[[Cell, Arrays], Run]] = {
    "jax": on_jax,
    "torch": on_torch,
    "torch.compile": functools.partial(on_torch, compiled=True),
    "scipy": on_scipy,
}
