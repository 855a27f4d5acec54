import copy
import inspect
import operator
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import variate as paddle
from numpy.testing import assert_allclose, assert_array_equal

X = np.arange(24, dtype="float32").reshape(2, 3, 4) - 7.5
M = np.array([[1.0, -2.5, 3.5], [0.5, 4.0, -6.0]])


def in_both_modes(function: Callable[[Any], Any], value: np.ndarray) -> list[np.ndarray]:
    program = paddle.static.Program()
    with paddle.static.program_guard(program):
        result = function(paddle.static.data("x", value.shape, value.dtype))
    return [function(paddle.to_tensor(value)).numpy(), *paddle.static.Executor().run(program, {"x": value}, [result])]


def test_dtypes_are_paddles() -> None:
    single, double, whole = paddle.to_tensor([1.5]), paddle.to_tensor(np.ones(1)), paddle.to_tensor([1, 2])
    assert [single.dtype, double.dtype, whole.dtype] == [paddle.float32, paddle.float64, paddle.int64]
    for result in (single * np.log(2), whole / 2, whole * 0.5, paddle.zeros([1])):
        assert result.dtype == "float32"
    assert (single + double).dtype == "float64"
    assert (whole + 1).dtype == "int64"
    assert (double * 0.1).item() == 0.1
    paddle.set_default_dtype("float64")
    assert paddle.to_tensor(0.1).item() == 0.1
    with pytest.raises(TypeError, match="complex128"):
        paddle.to_tensor(1j)


OPERATORS = ["add", "sub", "mul", "truediv", "floordiv", "mod", "lt", "le", "gt", "ge", "eq", "ne"]


@pytest.mark.parametrize("name", OPERATORS)
def test_operators(name: str) -> None:
    apply = getattr(operator, name)
    for function in (lambda x: apply(x, 3.5), lambda x: apply(3.5, x), lambda x: apply(M[0], x)):
        for result in in_both_modes(function, M):
            assert_allclose(result, function(M), strict=True)


def test_whole_division_is_exact_or_refused() -> None:
    whole = paddle.to_tensor([-7, 2**53 - 1])
    assert [(whole // 2).tolist(), (whole % 2).tolist()] == [[-4, 2**52 - 1], [1, 1]]
    for top, bottom in ((0, 0), (2**53 + 1, 2), (1e20, 3)):
        with pytest.raises(paddle.Error, match="remainder"):
            paddle.to_tensor(top) % bottom


KEYS: list[Any] = [
    1, -1, (), (0, 2), (..., -2), slice(None, None, -1), (slice(1, None), None, slice(-9, 2), slice(3, 0, -2)),
    (None, ..., None), slice(5, 9), [1, 0, 1], (slice(None), [[2], [-1]]), ([0, 1], [2, 0]), (0, [1, 2], slice(1, 3)),
    (..., [0, 2], [[3], [1]]), ([0, 1], slice(None), [3, 0]), (1, slice(None), [3, 0]), X > 0, (0, X[0, :, 0] < 0),
    (None, 1, [2, 0]), ([1, 0], 2, [3, 1]),
]  # fmt: skip


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
def test_indexing_is_numpys(key: Any) -> None:
    for result in in_both_modes(lambda x: x[key], X):
        assert_array_equal(result, X[key], strict=True)
    tensor, array = paddle.to_tensor(X), X.copy()
    tensor[key] = array[key] = 100 + X[key]
    assert_array_equal(tensor, array)


def test_an_index_out_of_range() -> None:
    with pytest.raises(IndexError, match="index 2 is out of range for axis 0"):
        paddle.to_tensor(X)[2]
    with pytest.raises(paddle.Error, match="gather"):
        paddle.to_tensor(X)[[2]]


FUNCTIONS: list[tuple[Callable[[Any], Any], Any]] = [
    (lambda x: x.flatten(), M.ravel()),
    (lambda x: x.tile([2, 1, 2]), np.tile(M, [2, 1, 2])),
    (lambda x: x.flip(-1), M[:, ::-1]),
    (lambda x: x.split([1, -1], 1)[1], M[:, 1:]),
    (lambda x: paddle.stack(x.unbind(1)), M.T),
    (lambda x: x.expand([2, -1, -1]), [M, M]),
    (lambda x: paddle.shape(x), [2, 3]),
    (lambda x: x.numel(), 6),
    (lambda x: x[None].squeeze([0, -1]), M),
    (lambda x: x.sum([]), M.sum()),
    (lambda x: paddle.diag(x[0]), np.diag(M[0])),
    (lambda x: x.round(), np.round(M)),
    (lambda x: x.argmin(1), M.argmin(1)),
    (lambda x: x.dot(x), (M * M).sum(1)),
    (lambda x: x @ x.T, M @ M.T),
    (lambda x: x[0].outer(x[1]), np.outer(*M)),
    (lambda x: x.norm(), np.linalg.norm(M)),
    (lambda x: x.abs().log2() + x.abs().log10() + x.abs().rsqrt(), np.log2(abs(M)) + np.log10(abs(M)) + abs(M) ** -0.5),
    (lambda x: x.isclose(x + 2e-5), np.isclose(M, M + 2e-5)),
    (lambda x: (1 / (x - 1)).isinf(), M == 1),
    (lambda x: x.clip(max=1.0).var(axis=0), np.minimum(M, 1).var(0, ddof=1)),
    (lambda x: paddle.full_like(x, 2) ** x, 2**M),
    (lambda x: paddle.nn.functional.one_hot(x.argmax(1), 3), np.eye(3)[M.argmax(1)]),
]


@pytest.mark.parametrize("case", range(len(FUNCTIONS)))
def test_functions(case: int) -> None:
    function, expected = FUNCTIONS[case]
    for result in in_both_modes(function, M):
        assert result.shape == np.shape(expected)
        assert_allclose(result, expected)


def test_sizes_that_a_feed_sets(program: paddle.static.Program) -> None:
    x, at = paddle.static.data("x", [None, 3, 4]), paddle.static.data("at", [None], "int64")
    fetches = [paddle.shape(x), x.flatten(1), x[-1], x[:, at, at], paddle.zeros_like(x)]
    results = paddle.static.Executor().run(program, {"x": X, "at": [2, 0]}, fetches)
    for result, expected in zip(results, [X.shape, X.reshape(2, 12), X[-1], X[:, [2, 0], [2, 0]], 0 * X]):
        assert_array_equal(result, expected)


def test_draws() -> None:
    assert_array_equal(np.unique(paddle.randint(-1, 2, [500])), [-1, 0, 1])
    assert_allclose(np.quantile(paddle.uniform([20000], min=2, max=4), [0, 0.5, 1]), [2, 3, 4], atol=0.03)
    assert_allclose(np.std(paddle.normal(paddle.zeros([20000]), 3.0)), 3, rtol=0.03)
    assert sorted(paddle.multinomial(paddle.to_tensor([1.0, 0.0, 5.0, 2.0]), 3).tolist()) == [0, 2, 3]
    paddle.seed(5)
    first, second = paddle.randn([3]).tolist(), paddle.randn([3]).tolist()
    paddle.seed(5)
    assert paddle.randn([3]).tolist() == first != second


def test_a_tensor_and_its_arrays_are_independent() -> None:
    array = M.copy()
    tensor = paddle.to_tensor(array.T)
    array[:] = tensor.numpy()[:] = 0
    view = np.asarray(tensor)
    assert np.shares_memory(view, np.asarray(tensor)) and not view.flags.writeable
    for same in (copy.deepcopy(tensor), pickle.loads(pickle.dumps(tensor))):
        assert_array_equal(same, M.T)
    del tensor
    assert_array_equal(view, M.T)


def test_the_package_is_typed_from_the_registries() -> None:
    assert (Path(paddle.__file__).parent / "py.typed").exists()
    assert list(inspect.signature(paddle.sum).parameters) == ["x", "axis", "dtype", "keepdim", "name"]
    assert list(inspect.signature(paddle.distribution.Weibull).parameters)[:2] == ["scale", "concentration"]
    assert inspect.signature(paddle.Tensor.log_ndtr).return_annotation == "Tensor"


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_floor_division_of_floats_is_numpys(dtype: str) -> None:
    top = np.array([1, -1, 0, 0.3, 1e5 + 0.7, -1e-20], dtype)[:, None]
    bottom = np.array([0.1, -0.1, 0.3, 3, np.inf, 1e30], dtype)
    np.testing.assert_array_equal(paddle.to_tensor(top) % bottom, top % bottom)
    np.testing.assert_array_equal(paddle.to_tensor(top) // bottom, top // bottom)
    np.testing.assert_array_equal(paddle.to_tensor(top) % 0.1, top % bottom[0])
