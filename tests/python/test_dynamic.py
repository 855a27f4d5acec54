"""Dynamic mode: errors, gradients, training, and memory."""

import ctypes
import gc
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import variate as paddle
from numpy.testing import assert_allclose
from scipy import special, stats
from variate.distribution import (
    AffineTransform,
    Beta,
    Gamma,
    Normal,
    TanhTransform,
    TransformedDistribution,
)


def leaf(value: Any) -> paddle.Tensor:
    return paddle.to_tensor(value, "float64", stop_gradient=False)


def test_errors_come_at_the_call() -> None:
    with pytest.raises(ValueError, match=r"Normal: scale\[1\] is -2, expected positive"):
        Normal(0.0, [1.0, -2.0])
    with pytest.raises(paddle.Error, match="cholesky"):
        paddle.cholesky(-paddle.eye(2))
    assert Normal(0.0, -1.0, validate_args=False).log_prob(0.0).isnan()


def test_a_plan_is_not_tied_to_the_values_that_made_it() -> None:
    for number in (0.0, -0.0, 1, 2, 2.5, 7.25, -3):
        for size in (1, 3):
            x = np.arange(1.0, size + 1)
            assert_allclose(paddle.to_tensor(x) ** number, x**number)
            assert_allclose(Gamma(x, 8.0 + number).quantile(0.3), stats.gamma.ppf(0.3, x) / (8 + number))
    a, b = paddle.to_tensor(3.0), paddle.to_tensor(5.0)
    assert [(a - a).item(), (a - b).item(), (b - a).item()] == [0, -2, 2]


def test_backward_adds_up_in_the_leaves() -> None:
    x, unused = leaf([1.0, 2.0]), leaf(1.0)
    for _ in range(2):
        (x * x.detach() + x.sin()).sum().backward()
    assert_allclose(x.grad, 2 * (np.array([1, 2]) + np.cos([1, 2])))
    assert unused.grad is None
    x.clear_grad()
    with paddle.no_grad():
        assert (2 * x).stop_gradient
        x[0] = 3.0
    x.square().backward(paddle.to_tensor([1.0, 10.0], "float64"))
    assert_allclose(x.grad, [6, 40])
    with pytest.raises(paddle.Error, match="only under no_grad"):
        x.add_(1)


def test_assign_passes_the_gradient_on() -> None:
    x, output = leaf([1.0, 2.0]), paddle.zeros([2], "float64")
    paddle.assign(x * x, output)
    output.backward()
    assert_allclose(x.grad, [2, 4])


def test_set_grad_enabled_as_a_call_and_a_decorator() -> None:
    x = leaf(1.0)
    doubled = paddle.set_grad_enabled(False)(lambda: 2 * x)
    assert doubled().stop_gradient and paddle.is_grad_enabled()
    with paddle.enable_grad():
        paddle.set_grad_enabled(False)
        assert (2 * x).stop_gradient
    assert paddle.is_grad_enabled()


def test_training_goes_on_from_saved_states(tmp_path: Path) -> None:
    def made() -> list[Any]:
        net = paddle.nn.Sequential(paddle.nn.Linear(2, 3), paddle.nn.Softmax(), paddle.nn.Linear(3, 1))
        return [net, paddle.optimizer.Adam(0.1, parameters=net.parameters())]

    def losses(net: Any, adam: Any) -> list[float]:
        found = []
        for _ in range(3):
            loss = paddle.nn.functional.mse_loss(net(paddle.eye(2)), paddle.ones([2, 1]))
            loss.backward()
            adam.step()
            net.clear_gradients()
            found.append(loss.item())
        return found

    first, second = made(), made()
    losses(*first)
    for old, new in zip(first, second):
        paddle.save(old.state_dict(), tmp_path / "state")
        new.set_state_dict(paddle.load(tmp_path / "state"))
    assert losses(*second) == losses(*first)
    with pytest.raises(paddle.Error, match="set_state_dict: got"):
        second[1].set_state_dict(first[0].state_dict())


def test_grad_of_any_order_and_by_any_tensor() -> None:
    x = leaf(3.0)
    doubled = 2 * x
    first, by_doubled = paddle.grad(doubled.lgamma(), [x, doubled], create_graph=True)
    assert_allclose([first, by_doubled], np.array([2, 1]) * special.digamma(6))
    assert_allclose(paddle.grad(first, x)[0], 4 * special.polygamma(1, 6))
    assert paddle.grad(doubled, leaf(1.0), allow_unused=True) == [None]
    with pytest.raises(paddle.Error, match="no gradient reaches input 0"):
        paddle.grad(doubled, paddle.ones([]))


def test_a_gradient_sees_the_draws_that_were_made() -> None:
    loc, scale = leaf(1.0), leaf(2.0)
    first, second = Normal(loc, scale).rsample([5]), Normal(loc, scale).rsample([5])
    (first + 3 * second).sum().backward()
    assert_allclose(scale.grad, ((first - 1) / 2 + 3 * (second - 1) / 2).sum())
    assert Normal(loc, scale).sample().stop_gradient
    assert stats.kstest(Beta(2.0, 3.0).sample([5000]).numpy(), stats.beta(2, 3).cdf).pvalue > 1e-3


@pytest.mark.parametrize("method", ["sample", "rsample"])
def test_a_draw_that_rounds_to_the_edge_scores_finitely(method: str) -> None:
    loc = leaf(30.0)
    squashed = TransformedDistribution(Normal(loc, 0.5), [AffineTransform(0.0, 2.0), TanhTransform()])
    draw = getattr(squashed, method)([4], seed=7)
    noise = Normal(leaf(0.0), 1.0).sample([4], seed=7).numpy()
    score = squashed.log_prob(draw)
    assert draw.tolist() == [1, 1, 1, 1]
    # Far out, log(1 - tanh(u)²) is log 4 - 2u.
    assert_allclose(score, stats.norm.logpdf(noise) - np.log(4) + 2 * (60 + noise))
    assert_allclose(paddle.grad(score, loc)[0], 16 if method == "rsample" else 2 * noise.sum())
    assert squashed.log_prob(draw.detach()).isfinite().all()


def test_transforms_with_equal_but_separate_parameters_do_not_cancel() -> None:
    one, other = leaf(2.0), leaf(2.0)
    there_and_back = AffineTransform(0.0, other).inverse(AffineTransform(0.0, one).forward(leaf(3.0)))
    there_and_back.backward()
    assert [one.grad.item(), other.grad.item()] == [1.5, -1.5]


def test_adam_takes_the_published_steps() -> None:
    x = leaf([1.0, -2.0])
    adam = paddle.optimizer.Adam(0.1, parameters=[x])
    expected, mean, square = x.numpy(), np.zeros(2), np.zeros(2)
    for step in range(1, 6):
        (x**4).sum().backward()
        adam.step()
        adam.clear_grad()
        mean, square = 0.9 * mean + 0.4 * expected**3, 0.999 * square + 0.016 * expected**6
        expected = expected - 0.1 * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
    assert_allclose(x, expected)


def test_a_distribution_follows_its_parameters_as_they_train() -> None:
    values = np.random.default_rng(0).normal(3, 0.2, 100)
    loc = paddle.create_parameter([], "float64", is_bias=True)
    scale = paddle.create_parameter([], "float64", constraint="positive")
    law, adam = Normal(loc, scale), paddle.optimizer.Adam(0.05, parameters=[loc, scale])
    for _ in range(600):
        (-law.log_prob(values).mean()).backward()
        adam.step()
        adam.clear_grad()
    assert_allclose([loc, scale], [values.mean(), values.std()], rtol=0.02)


def test_threads_keep_their_own_settings() -> None:
    def slope(number: int) -> float:
        x = leaf(np.full(3000, number))
        with paddle.set_grad_enabled(number % 2 == 0):
            y = x.square().mean()
        return 0 if y.stop_gradient else paddle.grad(y, x)[0].sum().item()

    with ThreadPoolExecutor(4) as pool:
        assert_allclose(list(pool.map(slope, range(200))), [2 * n * (n % 2 == 0) for n in range(200)])


def trained(x: Any, weight: Any, sgd: Any) -> Any:
    Normal(weight, 1.0).log_prob(x).mean().backward()
    sgd.step()
    sgd.clear_grad()
    return x


LOOPS: dict[str, Callable[[Any, Any, Any], Any]] = {
    "arithmetic": lambda x, *_: 0.5 * x + 1,
    "transform": lambda x, *_: TanhTransform().forward(x),
    "chain": lambda x, w, _: TransformedDistribution(Normal(0.0, 1.0), [AffineTransform(w * x, 1.0)]).sample(),
    "training": trained,
}


@pytest.mark.parametrize("name", LOOPS)
def test_a_long_loop_does_not_grow(name: str) -> None:
    # Keeping each step's x would take 200 MB.
    x, weight = paddle.ones([100_000]), paddle.to_tensor(0.5, stop_gradient=False)
    sgd = paddle.optimizer.Momentum(1e-6, parameters=[weight])

    def resident_bytes_after(steps: int) -> int:
        nonlocal x
        for _ in range(steps):
            x = LOOPS[name](x, weight, sgd)
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    before = resident_bytes_after(40)
    assert resident_bytes_after(500) - before < 20e6


class MallocInfo(ctypes.Structure):
    """glibc's mallinfo2."""

    _fields_ = (("before", ctypes.c_size_t * 7), ("bytes_in_use", ctypes.c_size_t), ("after", ctypes.c_size_t * 2))


def test_small_calls_and_runs_keep_nothing() -> None:
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = MallocInfo
    program, executor = paddle.static.Program(), paddle.static.Executor()
    with paddle.static.program_guard(program):
        draws = Normal(paddle.static.data("x", [None]), 1.0).sample()

    def held_after(calls: int) -> np.ndarray:
        for i in range(calls):
            executor.run(program, {"x": np.ones(1 + i % 50, "float32")}, [draws])
            law = Normal(leaf(float(i)), 2.0)
            law.log_prob(law.sample([3])).sum().backward()
        gc.collect()
        return np.array([mallinfo().bytes_in_use / 16, sys.getallocatedblocks()])

    before = held_after(200)
    assert (held_after(1000) - before < 500).all()
