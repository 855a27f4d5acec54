"""The sweep's cells for layouts: the same few computations, on about 10^6 elements of many shapes."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any

from cell import POSITIVE, REAL, Cell, Shape

N = 10**6
LAST_AXES = (2, 3, 11, 1000)
ORDERS = (2, 3, 8, 32)
# Adds a computation to a cell, and returns its result.
Layout = Callable[[Cell], str]


def density(cell: Cell, value: Shape, parameter: Shape, family: str = "Normal", **summed: int) -> str:
    law = cell(family, cell.input("a", POSITIVE, parameter), cell.input("b", POSITIVE, parameter))
    result = cell("log_prob", law, cell.input("value", POSITIVE, value))
    return cell("sum", result, **summed) if summed else result


def along(cell: Cell, op: str, shape: Shape, axis: int) -> str:
    return cell(op, cell.input("x", REAL, shape), axis=axis)


def categorical(cell: Cell, classes: int) -> str:
    law = cell.node("Categorical", {"logits": cell.input("logits", REAL, (N // classes, classes))})
    return cell("log_prob", law, cell.input("value", ("indices", classes), (N // classes,)))


def viewed(cell: Cell, op: str, shape: Shape, result: Shape, **attrs: Any) -> str:
    law = cell("Normal", cell(op, cell.input("x", REAL, shape), **attrs), 2.0)
    return cell("log_prob", law, cell.input("value", REAL, result))


def gathered(cell: Cell, table: Shape, rows: int) -> str:
    picked = cell("gather", cell.input("x", REAL, table), cell.input("index", ("indices", table[0]), (rows,)))
    return cell("exp", picked)


def joined(cell: Cell, shape: Shape, axis: int) -> str:
    return cell("exp", cell("concat", [cell.input(name, REAL, shape) for name in "xy"], axis=axis))


def product(cell: Cell, left: Shape, right: Shape) -> str:
    if len(left) == len(right) == 2:
        cell.multiply_adds = left[0] * left[1] * right[1]
    return cell("matmul", cell.input("x", REAL, left), cell.input("y", REAL, right))


def cholesky(cell: Cell, batch: Shape) -> str:
    return cell("cholesky", cell.input("x", ("covariance",), batch))


def solve(cell: Cell, batch: Shape) -> str:
    return cell("triangular_solve", cell.input("x", ("lower",), batch), cell.input("y", REAL, batch), upper=False)


def shared_covariance(cell: Cell, order: int) -> str:
    loc, factor = cell.input("loc", REAL, (order,)), cell.input("factor", ("lower",), (order, order))
    law = cell.node("MultivariateNormal", {"loc": loc, "scale_tril": factor})
    return cell("log_prob", law, cell.input("value", REAL, (N // order, order)))


def perceptron(cell: Cell, rows: int, widths: Shape) -> str:
    layer = cell.input("value", REAL, (rows, widths[0]))
    for i, shape in enumerate(itertools.pairwise(widths)):
        weights = cell.input(f"w{i}", ("normal", 0, shape[0] ** -0.5), shape)
        layer = cell("tanh", cell("add", cell("matmul", layer, weights), cell.input(f"b{i}", REAL, shape[1:])))
    return layer


def layouts() -> Iterator[tuple[str, Layout]]:
    case = functools.partial
    for family in ("Normal", "Gamma"):
        yield f"scalar_parameters/{family}", case(density, value=(N,), parameter=(), family=family)
    yield "outer_broadcast/1000", case(density, value=(1000, 1), parameter=(1000,))
    yield "middle_broadcast/100", case(density, value=(100, 100, 100), parameter=(100, 1, 100))
    for k in LAST_AXES:
        shape = (N // k, k)
        yield f"row_parameters/{k}", case(density, value=shape, parameter=(k,))
        yield f"column_parameters/{k}", case(density, value=shape, parameter=(N // k, 1))
        yield f"event_sum/{k}", case(density, value=shape, parameter=shape, axis=-1)
        yield f"categorical/{k}", case(categorical, classes=k)
        for op in ("max", "logsumexp", "softmax", "cumsum"):
            yield f"{op}_last/{k}", case(along, op=op, shape=shape, axis=-1)
        yield f"sum_first/{k}", case(along, op="sum", shape=shape, axis=0)
        yield f"transposed/{k}", case(viewed, op="transpose", shape=shape[::-1], result=shape, perm=[1, 0])
    for op in ("sum", "max", "logsumexp", "softmax", "cumsum", "var"):
        yield f"{op}_first/3_rows", case(along, op=op, shape=(3, N // 3), axis=0)
        yield f"{op}_middle/100", case(along, op=op, shape=(100, 100, 100), axis=1)
        yield f"{op}_only/{N}", case(along, op=op, shape=(N,), axis=0)
    yield "sum_middle/11x3", case(along, op="sum", shape=(N // 33, 11, 3), axis=1)
    yield "logsumexp_first/1000", case(along, op="logsumexp", shape=(1000, 1000), axis=0)
    cube = (100, 100, 100)
    yield "permuted/100", case(viewed, op="transpose", shape=cube, result=cube, perm=[2, 0, 1])
    for name, shape, result, end, step in (
        ("every_other", (1, 2 * N), (1, N), 2 * N, 2),
        ("one_column", (N, 3), (N, 1), 2, 1),
        ("3_of_4", (N // 3, 4), (N // 3, 3), 4, 1),
        ("999_of_1000", (1000, 1000), (1000, 999), 1000, 1),
    ):
        attrs: dict[str, Any] = {"axes": [1], "starts": [1], "ends": [end], "strides": [step]}
        yield f"sliced/{name}", case(viewed, op="slice", shape=shape, result=result, **attrs)
    yield "gathered/elements", case(gathered, table=(1000,), rows=N)
    yield "gathered/rows", case(gathered, table=(1000, 16), rows=N // 16)
    yield "joined/3", case(joined, shape=(N // 6, 3), axis=1)
    for n in ORDERS:
        batch = (N // n**2, n, n)
        yield f"batched_matmul/{n}", case(product, left=batch, right=batch)
        yield f"batched_cholesky/{n}", case(cholesky, batch=batch)
        yield f"batched_solve/{n}", case(solve, batch=batch)
        yield f"shared_covariance/{n}", case(shared_covariance, order=n)
    yield "matmul/512", case(product, left=(512, 512), right=(512, 512))
    yield "matmul/tall", case(product, left=(N // 32, 32), right=(32, 8))
    yield "matmul/vector", case(product, left=(1000, 1000), right=(1000,))
    yield "cholesky/512", case(cholesky, batch=(512, 512))
    yield "perceptron/1024", case(perceptron, rows=1024, widths=(128, 256, 256, 10))


def cells() -> Iterator[Cell]:
    for (name, layout), gradient, dtype in itertools.product(layouts(), (False, True), ("float32", "float64")):
        cell = Cell(f"{name}{'+grad' * gradient}/{dtype}", dtype)
        result = layout(cell)
        if gradient:
            cell.multiply_adds *= 3
            # Squared, since the gradient of a plain sum is often a constant.
            cell.giving_gradient(cell("square", result), *(x for x in cell.feeds if x not in ("value", "index")))
        yield cell if gradient else cell.giving(result)
