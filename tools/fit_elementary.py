"""Fits the approximations behind the elementary functions and the Normal's special functions.

Run `python tools/fit_elementary.py | clang-format > ops/math/fitted.h`. It needs mpmath.
"""

from collections.abc import Callable
from dataclasses import dataclass

import mpmath as mp  # type: ignore[import-untyped]

mp.mp.dps = 60
Function = Callable[[mp.mpf], mp.mpf]
Spelling = Callable[[list[mp.mpf]], str]
NODES = 120
ROUNDS = 14


@dataclass
class Shape:
    """The interval of a fit, and its degrees. A polynomial's denominator has degree 0."""

    low: mp.mpf
    high: mp.mpf
    numerator: int
    denominator: int = 0


@dataclass
class Fit:
    name: str
    about: str
    function: Function
    single: Shape
    wide: Shape
    # How much of an error in the function reaches the result. By default the error is relative.
    weight: Function | None = None
    # Maps the interval to the argument, where that is unbounded.
    warp: Function = mp.mpf
    # Whether the value at 0 has to be exactly 1.
    unit: bool = False


def minimax(fit: Fit, shape: Shape) -> tuple[list[mp.mpf], list[mp.mpf], mp.mpf]:
    """Linearised least squares, reweighted by Lawson's rule until the error levels out."""
    middle, radius = (shape.high + shape.low) / 2, (shape.high - shape.low) / 2
    xs = [fit.warp(middle + radius * mp.cospi(mp.mpf(i + 0.5) / NODES)) for i in range(NODES)]
    ys = [fit.function(x) for x in xs]
    weights = [fit.weight(x) if fit.weight else 1 / y for x, y in zip(xs, ys)]
    fixed = [mp.mpf(1)] if fit.unit else []
    free = range(len(fixed), shape.numerator + 1)
    rows = [
        [x**k for k in free] + [-y * x**k for k in range(1, shape.denominator + 1)]
        for x, y in zip(xs, ys)
    ]
    emphasis, q = [mp.mpf(1)] * NODES, [mp.mpf(1)]
    for step in range(ROUNDS):
        scales = [w * mp.sqrt(e) / mp.polyval(q[::-1], x) for x, w, e in zip(xs, weights, emphasis)]
        left = mp.matrix([[s * term for term in row] for s, row in zip(scales, rows)])
        right = mp.matrix([s * (y - sum(fixed)) for s, y in zip(scales, ys)])
        with mp.workdps(200):  # the normal equations square the condition number
            solution = list(mp.lu_solve(left.T * left, left.T * right))
        p, q = fixed + solution[: len(free)], [mp.mpf(1)] + solution[len(free) :]
        errors = [
            abs(w * (mp.polyval(p[::-1], x) / mp.polyval(q[::-1], x) - y))
            for x, y, w in zip(xs, ys, weights)
        ]
        if step >= 4:  # by now the denominator has settled
            emphasis = [e * error / max(errors) for e, error in zip(emphasis, errors)]
    return p, q, max(errors)


def of_root(function: Function) -> Function:
    return lambda z: function(mp.sqrt(z))


def exp_excess(r: mp.mpf) -> mp.mpf:
    return (mp.expm1(r) - r) / r**2


def atanh_excess(z: mp.mpf) -> mp.mpf:
    s = mp.sqrt(z)
    return 2 * (mp.atanh(s) - s) / s**3


def mills_excess(a: mp.mpf) -> mp.mpf:
    return mp.exp(-a * a / 2) / mp.erfc(a / mp.sqrt(2)) - a * mp.sqrt(mp.pi / 2)


def upper_quantile(log_tail: mp.mpf) -> mp.mpf:
    return mp.findroot(lambda x: mp.log(mp.ncdf(-x)) - log_tail, mp.sqrt(-2 * log_tail))


def central_ratio(w: mp.mpf) -> mp.mpf:
    centred = mp.sqrt(-mp.expm1(-w))
    return upper_quantile(mp.log((1 - centred) / 2)) / centred


HALF_LN2 = mp.log(2) / 2
LOG_END = (3 - 2 * mp.sqrt(2)) ** 2
TRIG_END = (mp.pi / 4) ** 2

FITS = [
    Fit(
        "exp",
        "(e^r - 1 - r) / r^2 for |r| <= ln(2) / 2",
        exp_excess,
        Shape(-HALF_LN2, HALF_LN2, 4),
        Shape(-HALF_LN2, HALF_LN2, 9),
        weight=lambda r: r * r / mp.expm1(r),
    ),
    Fit(
        "log",
        "2 (atanh(s) - s) / s^3 in s^2, for |s| <= 3 - 2 sqrt(2)",
        atanh_excess,
        Shape(0, LOG_END, 2),
        Shape(0, LOG_END, 6),
        weight=lambda z: z / 2,
    ),
    Fit(
        "long_log",
        "2 (atanh(s) - s - s^3 / 3) / s^5 in s^2, likewise",
        of_root(lambda s: 2 * (mp.atanh(s) - s - s**3 / 3) / s**5),
        Shape(0, LOG_END, 2),
        Shape(0, LOG_END, 7),
        weight=lambda z: z * z / 2,
    ),
    Fit(
        "unit_log1p",
        "2 (atanh(s) - s) / s^3 in s^2, for |s| <= 1/3",
        atanh_excess,
        Shape(0, 1 / 9, 3),
        Shape(0, 1 / 9, 9),
        weight=lambda z: z / 2,
    ),
    Fit(
        "log_sech2",
        "(log(sech(x)^2) + x^2) / x^4 in x^2, for |x| <= 1",
        of_root(lambda x: (x**2 - 2 * mp.log(mp.cosh(x))) / x**4),
        Shape(0, 1, 5),
        Shape(0, 1, 14),
        weight=lambda z: z,
    ),
    Fit(
        "sin",
        "(sin(r) - r) / r^3 in r^2, for |r| <= pi / 4",
        of_root(lambda r: (mp.sin(r) - r) / r**3),
        Shape(0, TRIG_END, 2),
        Shape(0, TRIG_END, 5),
        weight=lambda z: z,
    ),
    Fit(
        "cos",
        "cos(r) in r^2, likewise",
        of_root(mp.cos),
        Shape(0, TRIG_END, 4),
        Shape(0, TRIG_END, 7),
        unit=True,
    ),
    Fit(
        "erf",
        "erf(x) / x - 1 in x^2, for |x| <= 1",
        of_root(lambda x: mp.erf(x) / x - 1),
        Shape(0, 1, 6),
        Shape(0, 1, 11),
        weight=lambda _: mp.mpf(1),
    ),
    Fit(
        "mills_excess",
        "1 / erfcx(a / sqrt(2)) - a sqrt(pi / 2) for a >= 0",
        mills_excess,
        Shape(0, 1, 5, 6),
        Shape(0, 1, 10, 11),
        warp=lambda t: 4 * t / (1 - t),
        unit=True,
    ),
    Fit(
        "central_quantile",
        "(ndtri(p) / (2 p - 1) - sqrt(pi / 2)) / w in w = -log(4 p (1 - p)), for w <= 6.25",
        lambda w: (central_ratio(w) - mp.sqrt(mp.pi / 2)) / w,
        Shape(0, 6.25, 3, 4),
        Shape(0, 6.25, 8, 8),
        weight=lambda w: w / central_ratio(w),
    ),
    Fit(
        "tail_quantile",
        "-ndtri(p) - t in t - 2.75, for t = sqrt(-log(p)) from there to the smallest p",
        lambda d: upper_quantile(-((d + 2.75) ** 2)) - (d + 2.75),
        Shape(0, 7.5, 4, 3),
        Shape(0, 24.6, 10, 9),
        weight=lambda d: 1 / (d + 2.75),
    ),
]



def to_single(x: mp.mpf) -> mp.mpf:
    with mp.workprec(24):
        return +x


def cell_reciprocal(cell: int) -> mp.mpf:
    """For the mantissas in [3/4, 3/2) with these five leading bits: a float32 near their reciprocal.

    Its logarithm is as good as a float32 too (Gal's method). Beside 1 it is 1, so that nothing cancels there.
    """
    if cell in (0, 31):
        return mp.mpf(1)
    centre = to_single((32 if cell < 16 else 64) / mp.mpf(32.5 + cell))
    nearby = (centre + mp.ldexp(step, -23) for step in range(-200, 201))
    return min((to_single(x) for x in nearby), key=lambda x: abs(to_single(mp.log(x)) / mp.log(x) - 1))


def as_singles(numbers: list[mp.mpf]) -> str:
    return "{" + ", ".join(f"{float(c):.9g}" for c in numbers) + "}"


def as_doubles(numbers: list[mp.mpf]) -> str:
    return "{" + ", ".join(repr(float(c)) for c in numbers) + "}"


def declare(name: str, single: list[mp.mpf], wide: list[mp.mpf]) -> str:
    return f"inline constexpr Fit<{len(single)}, {len(wide)}> {name}{{{as_singles(single)}, {as_doubles(wide)}}};"


def print_in_cell(name: str, about: str, function: Function, shape: Shape, weight: Function, spell: Spelling) -> None:
    """A fit that goes with a table, and so has just one precision."""
    terms, _, error = minimax(Fit(name, about, function, shape, shape, weight), shape)
    print(f"/// {about}. Error {float(error):.0e}.")
    print(f"inline constexpr double {name}[]{spell(terms)};\n")


def print_tables() -> None:
    powers = [mp.power(2, mp.mpf(i) / 16) for i in range(16)]
    print("/// 2^(i / 16), and by what share of itself each falls short of the truth.")
    print(f"inline constexpr double sixteenth_powers[]{as_doubles(powers)};")
    print(f"inline constexpr double sixteenth_shortfalls[]{as_singles([x / float(x) - 1 for x in powers])};")
    about, shape = "(e^r - 1 - r) / r^2 for |r| <= ln(2) / 32", Shape(-HALF_LN2 / 16, HALF_LN2 / 16, 4)
    print_in_cell("exp_in_cell", about, exp_excess, shape, lambda r: r * r, as_doubles)

    reciprocals = [cell_reciprocal(cell) for cell in range(32)]
    print("/// For float32 mantissas by their five leading bits: about 1 / mantissa, and minus the log of that.")
    print(f"inline constexpr float cell_reciprocals[]{as_singles(reciprocals)};")
    print(f"inline constexpr float cell_logs[]{as_singles([to_single(-mp.log(x)) for x in reciprocals])};")
    about, shape = "(log(1 + r) - r) / r^2 for -1/64 <= r <= 1/32", Shape(-1 / 64, 1 / 32, 2)
    print_in_cell("log_in_cell", about, lambda r: (mp.log1p(r) - r) / r**2, shape, abs, as_singles)


def main() -> None:
    print("#pragma once")
    print("// Written by tools/fit_elementary.py. The errors are the fits' own, before any rounding.\n")
    print('#include "variate/ops/math/polynomial.h"\n\nnamespace variate::math::fitted {\n')
    for fit in FITS:
        p32, q32, error32 = minimax(fit, fit.single)
        p64, q64, error64 = minimax(fit, fit.wide)
        print(f"/// {fit.about}. Errors {float(error32):.0e} and {float(error64):.0e}.")
        if fit.wide.denominator:
            print(declare(f"{fit.name}_numerator", p32, p64))
            print(declare(f"{fit.name}_denominator", q32, q64))
        else:
            print(declare(fit.name, p32, p64))
        print()
    print_tables()
    print("}  // namespace variate::math::fitted")


if __name__ == "__main__":
    main()
