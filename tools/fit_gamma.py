"""Fits the approximations behind the gamma function's relatives and the Bessel functions.

Run `python tools/fit_gamma.py | clang-format > ops/math/fitted_gamma.h`. It needs mpmath and NumPy.
"""

import mpmath as mp  # type: ignore[import-untyped]
import numpy as np
from fit_elementary import Fit, Shape, declare, minimax, of_root
from numpy.polynomial.legendre import leggauss
from numpy.polynomial.polynomial import polyvander2d

DIGAMMA_ROOT = mp.findroot(mp.digamma, 1.46)
BESSEL_SPLIT = mp.mpf(12)
GAUSS_POINTS = 24
SLOPE_ROWS, SLOPE_COLUMNS = 8, 5


def stirling_remainder(x: mp.mpf) -> mp.mpf:
    return mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2


def digamma_rest(t: mp.mpf) -> mp.mpf:
    x = 1 / t - 1
    return (mp.digamma(x) + mp.log(t * (DIGAMMA_ROOT + 1))) * x / (x - DIGAMMA_ROOT)


def far_bessel(order: int, t: mp.mpf) -> mp.mpf:
    return mp.besseli(order, 1 / t) * mp.exp(-1 / t) / mp.sqrt(t)


FITS = [
    Fit(
        "lgamma1p",
        "lgamma(1 + x) / (x (x - 1)) for 0 <= x <= 7",
        lambda x: mp.loggamma(1 + x) / (x * (x - 1)),
        Shape(0, 7, 4, 4),
        Shape(0, 7, 9, 9),
    ),
    Fit(
        "digamma",
        "(digamma(x) - log((x + 1) / (root + 1))) x / (x - root) in 1 / (x + 1), for x > 0",
        digamma_rest,
        Shape(0, 1, 3, 3),
        Shape(0, 1, 8, 8),
    ),
    Fit(
        "stirling",
        "x S(x) in 1 / x^2, for the Stirling remainder S and x >= 1",
        of_root(lambda t: stirling_remainder(1 / t) / t),
        Shape(0, 1, 3, 3),
        Shape(0, 1, 8, 8),
    ),
    Fit(
        "stirling_slope",
        "x^2 S'(x), likewise",
        of_root(lambda t: (mp.digamma(1 / t) + mp.log(t) + t / 2) / t**2),
        Shape(0, 1, 3, 3),
        Shape(0, 1, 8, 8),
    ),
    Fit(
        "stirling_curvature",
        "x^3 S''(x), likewise",
        of_root(lambda t: (mp.psi(1, 1 / t) - t - t * t / 2) / t**3),
        Shape(0, 1, 3, 3),
        Shape(0, 1, 8, 8),
    ),
    Fit(
        "atanh_excess",
        "(atanh(v) - v) / v^3 in v^2, for |v| <= 1 / 3",
        of_root(lambda v: (mp.atanh(v) - v) / v**3),
        Shape(0, mp.mpf(1) / 9, 4),
        Shape(0, mp.mpf(1) / 9, 10),
    ),
    Fit(
        "exp_excess",
        "(e^u - 1 - u) / u^2 for |u| <= 2.25",
        lambda u: (mp.expm1(u) - u) / u**2,
        Shape(-2.25, 2.25, 9),
        Shape(-2.25, 2.25, 17),
    ),
    Fit(
        "near_i0",
        "I0(x) in x^2, for x <= 12",
        of_root(lambda x: mp.besseli(0, x)),
        Shape(0, BESSEL_SPLIT**2, 11),
        Shape(0, BESSEL_SPLIT**2, 18),
        unit=True,
    ),
    Fit(
        "near_i1",
        "2 I1(x) / x, likewise",
        of_root(lambda x: 2 * mp.besseli(1, x) / x),
        Shape(0, BESSEL_SPLIT**2, 11),
        Shape(0, BESSEL_SPLIT**2, 18),
        unit=True,
    ),
    Fit(
        "far_i0",
        "sqrt(x) e^-x I0(x) in 1 / x, for x >= 12",
        lambda t: far_bessel(0, t),
        Shape(0, 1 / BESSEL_SPLIT, 4),
        Shape(0, 1 / BESSEL_SPLIT, 15),
    ),
    Fit(
        "far_bessel_gap",
        "x (1 - I1(x) / I0(x)), likewise",
        lambda t: (1 - far_bessel(1, t) / far_bessel(0, t)) / t,
        Shape(0, 1 / BESSEL_SPLIT, 4),
        Shape(0, 1 / BESSEL_SPLIT, 17),
    ),
]


def describe(fit: Fit) -> str:
    (*single, error32), (*wide, error64) = (
        minimax(fit, fit.single),
        minimax(fit, fit.wide),
    )
    parts = ["_numerator", "_denominator"] if fit.wide.denominator else [""]
    tables = "\n".join(
        declare(fit.name + part, *pair) for part, *pair in zip(parts, single, wide)
    )
    return f"/// {fit.about}. Errors {float(error32):.0e} and {float(error64):.0e}.\n{tables}\n"


def braces(values: list[float] | np.ndarray, digits: int = 17) -> str:
    return "{" + ", ".join(f"{float(value):.{digits}g}" for value in values) + "}"


def gauss_legendre() -> tuple[list[float], list[float]]:
    """The nodes and weights on [0, 1], with NumPy's nodes polished to the last bit."""
    n = GAUSS_POINTS
    roots = [
        mp.findroot(lambda x: mp.legendre(n, x), guess) for guess in leggauss(n)[0]
    ]
    weights = [(1 - x * x) / (n * mp.legendre(n - 1, x)) ** 2 for x in roots]
    return [float((1 + x) / 2) for x in roots], [float(weight) for weight in weights]


def log_draw_slope(a: float, x: float) -> float:
    """d(log x)/da of a gamma draw: an integral in u = log(t / x) over the side where it keeps one sign."""
    centred = float(mp.log(x) - mp.digamma(a))
    end = np.copysign(1e-12, centred)
    while a * end - x * np.expm1(end) > -40:
        end *= 1.2
    cuts = end * np.array([0, 1e-4, 1e-3, 1e-2, 0.1, 1])
    widths = np.diff(cuts)[:, None] / 2
    nodes, weights = leggauss(60)
    u = cuts[:-1, None] + widths * (nodes + 1)
    return float(
        np.sum(np.exp(a * u - x * np.expm1(u)) * (centred + u) * weights * widths)
    )


def draw_slope_surface() -> tuple[np.ndarray, float]:
    """Lawson's iteration, with a ridge that keeps the terms from cancelling in float32."""
    sums = 2 / (1 + np.cos(np.pi * (np.arange(20) + 0.5) / 20))
    middle = 2 * np.log(np.tan(np.pi * (np.arange(80) + 0.5) / 160))
    logs = np.concatenate([middle, [-80, -30, -15, -11, 11, 15, 20]])
    m, log_ratio = (grid.ravel() for grid in np.meshgrid(sums, logs))
    a, x = m - 1, m * np.exp(log_ratio)
    wanted = np.vectorize(log_draw_slope)(a, x) * a * (x + m) / m
    terms = polyvander2d(
        (x - m) / (x + m), 2 / m - 1, [SLOPE_ROWS - 1, SLOPE_COLUMNS - 1]
    )
    rows = np.hstack([terms, terms * log_ratio[:, None]]) / wanted[:, None]
    emphasis = np.ones(len(wanted))
    for _ in range(30):
        scales = np.sqrt(emphasis / emphasis.sum())
        left = rows * scales[:, None]
        ridge = 2e-7 * np.diag(np.linalg.norm(left, axis=0))
        right = np.concatenate([scales, np.zeros(len(ridge))])
        solution = np.linalg.lstsq(np.vstack([left, ridge]), right, rcond=None)[0]
        errors = np.abs(rows @ solution - 1)
        emphasis *= errors / errors.max() + 0.05
    return solution.reshape(2, SLOPE_ROWS, SLOPE_COLUMNS), float(errors.max())


def main() -> None:
    print("#pragma once")
    print(
        "// Written by tools/fit_gamma.py. The errors are the fits' own, before any rounding.\n"
    )
    print(
        '#include "variate/ops/math/polynomial.h"\n\nnamespace variate::math::fitted {\n'
    )
    for fit in FITS:
        print(describe(fit))

    nodes, weights = gauss_legendre()
    print("/// The Gauss-Legendre rule on [0, 1].")
    print(f"inline constexpr int gauss_points = {GAUSS_POINTS};")
    print(f"inline constexpr double gauss_nodes[] = {braces(nodes)};")
    print(f"inline constexpr double gauss_weights[] = {braces(weights)};\n")

    surface, error = draw_slope_surface()
    print(
        "/// With m = a + 1, a gamma draw's a (x + m) / m d(log x)/da is F + G log(x / m). F and G have a row for"
    )
    print(
        f"/// each power of (x - m) / (x + m) and a column for each power of 2 / m - 1. Error {error:.0e}."
    )
    for name, table in zip(("draw_slope_f", "draw_slope_g"), surface):
        rows = ", ".join(braces(row, 9) for row in table)
        print(
            f"inline constexpr double {name}[{SLOPE_ROWS}][{SLOPE_COLUMNS}] = {{{rows}}};"
        )
    print("\n}  // namespace variate::math::fitted")


if __name__ == "__main__":
    main()
