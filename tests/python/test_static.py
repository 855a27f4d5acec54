"""Static mode: running, training, control flow and files."""

import json
import multiprocessing
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import variate as paddle
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from variate import static
from variate.distribution import Gamma, Normal
from variate.nn import initializer

X = np.array([1.0, 2.0, 6.0], "float32")


def started() -> static.Executor:
    executor = static.Executor(paddle.CPUPlace())
    executor.run(static.default_startup_program())
    return executor


def test_feeds_and_fetches() -> None:
    with static.program_guard(program := static.Program()):
        x = static.data("x", [None])
        doubled = 2 * x
        paddle.create_parameter([], "float32", "scale")
    run = static.Executor().run
    for feed in (X, X.tolist(), X[::-1].copy()[::-1], paddle.to_tensor(X)):
        assert_array_equal(run(program, {"x": feed}, [doubled.name, "x"]), [2 * X, X])
    with pytest.warns(UserWarning, match="no input y"):
        assert_array_equal(run(program, {"x": X, "y": X}, doubled), [2 * X])
    with pytest.raises(paddle.Error, match="'scael'; did you mean 'scale'"):
        run(program, {"x": X, "scael": 2.0}, doubled)
    with pytest.raises(paddle.Error, match="feed 'x' is float64, expected float32"):
        run(program, {"x": np.ones(2)}, [doubled])
    with pytest.raises(TypeError, match="feed 'x': got ndarray of dtype uint8"):
        run(program, {"x": np.ones(2, "uint8")}, [doubled])
    with pytest.raises(paddle.Error, match="feed 'x' is missing"):
        run(program, {}, [doubled])
    with pytest.raises(paddle.Error, match=r"fetch it with Executor\.run"):
        bool(doubled.sum() > 0)


def test_arrays_go_in_and_out_without_copies(program: static.Program) -> None:
    def peak_bytes() -> int:
        return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])

    x, values, executor = static.data("x", [None]), np.ones(25_000_000, "float32"), static.Executor()
    values.flags.writeable = False
    executor.run(program, {"x": values[:100_000]}, [x.sum()])
    Path("/proc/self/clear_refs").write_text("5")
    before = peak_bytes()
    assert executor.run(program, {"x": values}, [x.sum()]) == [values.size]
    assert peak_bytes() - before < 0.2 * values.nbytes
    [result] = executor.run(program, {"x": values}, [x + 1])
    assert peak_bytes() - before < 1.2 * values.nbytes
    assert result.flags.writeable and not result.flags.owndata and result[-1] == 2


def test_other_threads_go_on_during_a_run(program: static.Program) -> None:
    total, executor = Gamma(2.0, 1.0).sample([5_000_000]).sum(), static.Executor(paddle.CPUPlace(threads=1))
    results: list[Any] = []
    worker = threading.Thread(target=lambda: results.extend(executor.run(program, {}, [total])))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so the worker gives up the GIL only of its own accord
    try:
        worker.start()
        assert not results
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert_allclose(results, [1e7], rtol=1e-2)


def large_sum(number: int) -> float:
    return paddle.full([4_000_000], number).sqrt().sum().item()


def test_a_fork_works_after_a_run() -> None:
    assert large_sum(1) == 4e6
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(large_sum, [4, 9]).get(timeout=120) == [8e6, 12e6]


def test_a_size_that_is_fed(program: static.Program) -> None:
    draws = Normal(paddle.zeros([2]).replicate(static.data_size("paths")), 1.0).sample()
    assert static.Executor().run(program, {"paths": 5}, [draws])[0].shape == (5, 2)


def test_seeds(program: static.Program) -> None:
    draw, executor = Normal(0.0, 1.0).sample(), static.Executor()
    paddle.seed(3)
    start = executor.generator
    first, second = executor.run(fetch_list=[draw]), executor.run(fetch_list=[draw])
    paddle.seed(3)
    assert executor.run(fetch_list=[draw]) == first != second
    assert executor.run(fetch_list=[draw], generator=paddle.Generator(start.seed, 1)) == second


def test_stop_gradient_holds_for_earlier_uses_too(program: static.Program) -> None:
    x = static.data("x", [3])
    same, square = x.astype("float32"), x * x
    loss = square * same + x
    slopes = static.gradients(loss, x)
    same.stop_gradient = True
    slopes += static.gradients(loss, x) + static.gradients(loss + same, x, no_grad_set=[square])
    same.stop_gradient = False
    slopes += static.gradients(loss + same, x)
    results = static.Executor().run(program, {"x": X}, slopes)
    assert_array_equal(results, [3 * X**2 + 1, 2 * X**2 + 1, np.ones(3), 3 * X**2 + 2])


def test_no_grad_holds_in_static_mode(program: static.Program) -> None:
    x = static.data("x", [3])
    with paddle.no_grad():
        target = 2 * x
    assert_array_equal(static.Executor().run(program, {"x": X}, static.gradients(target * x, x)), [2 * X])


def test_minimize_moves_the_trainable_parameters(program: static.Program) -> None:
    x = static.data("x", [None, 1])
    frozen = static.create_parameter([], "float32", default_initializer=initializer.Constant(2.0))
    frozen.stop_gradient = True
    y = static.nn.fc(x, 1, weight_attr=paddle.ParamAttr("w", initializer.Assign([[0.5]])), bias_attr=False)
    loss = (y - frozen * x).square().mean()
    for_test = program.clone(for_test=True)
    _, pairs = paddle.optimizer.Momentum(0.01, 0.5, grad_clip=paddle.nn.ClipGradByValue(1.0, -30.0)).minimize(loss)
    assert [parameter.name for parameter, _ in pairs] == ["w"]
    assert [parameter.name for parameter in program.all_parameters()] == [frozen.name, "w"]

    executor, weight, velocity = started(), 0.5, 0.0
    for _ in range(3):
        executor.run(program, {"x": X[:, None]})
        executor.run(for_test, {"x": X[:, None]}, [loss])
        velocity = 0.5 * velocity + max(2 * (weight - 2) * np.mean(X**2), -30)
        weight -= 0.01 * velocity
    assert_allclose(static.global_scope().find_var("w").get_tensor(), [[weight]], rtol=1e-6)
    assert frozen.numpy() == 2
    with static.scope_guard(static.Scope()), pytest.raises(paddle.Error, match="startup"):
        executor.run(program, {"x": X[:, None]})


@pytest.mark.parametrize(
    ("start", "law"),
    [
        (initializer.Normal(1.0, 2.0), stats.norm(1, 2)),
        (initializer.Uniform(high=3.0), stats.uniform(-1, 4)),
        (initializer.TruncatedNormal(), stats.truncnorm(-2, 2)),
        (initializer.XavierNormal(), stats.norm(0, np.sqrt(2 / 100))),
        (initializer.KaimingUniform(), stats.uniform(-np.sqrt(6 / 20), 2 * np.sqrt(6 / 20))),
    ],
)
def test_initializers(start: initializer.Initializer, law: Any) -> None:
    values = paddle.create_parameter([20, 80], "float32", default_initializer=start).numpy()
    assert stats.kstest(values.ravel(), law.cdf).pvalue > 1e-3


def test_control_flow_in_both_modes() -> None:
    def power_and_slope(x: paddle.Tensor, count: paddle.Tensor, gradient: Any) -> list[paddle.Tensor]:
        def body(i: paddle.Tensor, state: dict[str, paddle.Tensor]) -> list[Any]:
            return [i + 1, {"power": state["power"] * x}]

        _, state = static.nn.while_loop(lambda i, _: i < count, body, [0, {"power": paddle.ones([])}])
        power, sign = static.nn.cond(x > 0, lambda: (state["power"], x / x), lambda: (-x, -x / x))
        return [power, sign, gradient(power, x)[0]]

    with static.program_guard(program := static.Program()):
        fetches = power_and_slope(static.data("x", []), static.data("count", [], "int64"), static.gradients)
        with pytest.raises(paddle.Error, match="differ in structure"):
            static.nn.cond(fetches[0] > 0, lambda: fetches, lambda: fetches[0])
    for x, expected in ((2.0, [32, 1, 80]), (-2.0, [2, -1, -1])):
        assert static.Executor().run(program, {"x": x, "count": 5}, fetches) == expected
        results = power_and_slope(paddle.to_tensor(x, stop_gradient=False), paddle.to_tensor(5), paddle.grad)
        assert [each.item() for each in results] == expected


def test_changes_in_place(program: static.Program) -> None:
    def body(i: paddle.Tensor, path: paddle.Tensor) -> list[paddle.Tensor]:
        path[i] = path[i - 1] + x[i]
        return [paddle.increment(i), path]

    x, outer = static.data("x", [None]), paddle.zeros([])
    _, path = static.nn.while_loop(lambda i, _: i < 3, body, [paddle.full([], 1, "int64"), paddle.zeros_like(x)])
    path[x < 2] = -1
    assert_array_equal(static.Executor().run(program, {"x": X}, [path]), [[-1, 2, 8]])
    with pytest.raises(paddle.Error, match="cannot change an outer tensor"):
        static.nn.cond(x[0] > 0, lambda: paddle.assign(x[1], outer), lambda: outer)
    with pytest.raises(paddle.Error, match="belongs to a program"):
        paddle.assign(outer, static.create_parameter([], "float32"))


def test_a_shape_that_holds_fed_sizes(program: static.Program) -> None:
    x, values = static.data("x", [None, 2, 3]), np.arange(24, dtype="float32").reshape(4, 2, 3)
    count = paddle.shape(x)[0]
    made = [paddle.full([2, count], 7), (2 * x).reshape([count, -1]), x[0, 0].expand([count, -1])]
    *results, noise = static.Executor().run(program, {"x": values}, [*made, paddle.randn(paddle.shape(x)[:2])])
    for result, expected in zip(results, [np.full((2, 4), 7), 2 * values.reshape(4, 6), [values[0, 0]] * 4]):
        assert_array_equal(result, expected)
    assert noise.shape == (4, 2) and len(np.unique(noise)) == 8


def noisy_loss() -> paddle.Tensor:
    loc = static.create_parameter([3], "float32", "loc")
    loss = (Normal(loc, 1.0).rsample() - static.data("x", [3])).square().sum()
    paddle.optimizer.Adam(0.1).minimize(loss)
    return loss


@pytest.mark.parametrize("with_executor", [True, False])
def test_a_resumed_run_goes_on_bit_for_bit(program: static.Program, tmp_path: Path, with_executor: bool) -> None:
    def losses(executor: static.Executor) -> list[Any]:
        return [executor.run(program, {"x": X}, [loss]) for _ in range(4)]

    loss, first, second = noisy_loss(), started(), static.Executor()
    losses(first)
    static.save(program, tmp_path / "new" / "checkpoint")
    expected = losses(first)
    with static.scope_guard(static.Scope()):
        static.load(program, tmp_path / "new" / "checkpoint", second if with_executor else None)
        assert losses(second) == expected


def test_an_inference_model(program: static.Program, tmp_path: Path) -> None:
    x = static.data("x", [None, 3])
    y, executor = static.nn.fc(x, 2, activation="tanh"), started()
    weight, bias = program.all_parameters()
    bias.set_value([1, -1])
    static.save_inference_model(tmp_path / "model", [x], [y], executor)
    expected = np.tanh(X @ weight.numpy() + [1, -1])
    with static.scope_guard(static.Scope()):
        model, names, fetches = static.load_inference_model(tmp_path / "model", executor)
        assert_allclose(executor.run(model, {names[0]: X[None]}, fetches)[0][0], expected, rtol=1e-5)


def test_the_command_line_runs_a_saved_program(program: static.Program, build: Path, tmp_path: Path) -> None:
    program.add_output("loss", noisy_loss())
    static.save_program(tmp_path / "train.json", program)
    assert "loc" in str(program)
    executor = static.Executor(seed=4)
    executor.run(program.startup())
    losses = [executor.run(program, {"x": X}, ["loss"])[0] for _ in range(5)]
    command = [str(build / "variate"), "run", "train.json", "--feed", "x=[1,2,6]", "--seed", "4", "--steps", "5"]
    assert np.float32(json.loads(subprocess.check_output(command, cwd=tmp_path))["loss"]) == losses[-1]
