"""The whole of `variate fit` on censored lifetimes, standard errors included, beside SciPy's `fit` in memory."""

import functools
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from cell import Arrays, Cell
from files import write_table
from scipy import stats
from timing import Bench, Job, Result, timed

ROWS = 10**6
# SciPy's family, and the parameters of Variate's with their starts and constraints.
FAMILIES = {
    "LogNormal": (stats.lognorm, {"loc": (0, "real"), "scale": (1, "positive")}),
    "Weibull": (stats.weibull_min, {"scale": (1, "positive"), "concentration": (1, "positive")}),
}


def lifetimes(bench: Bench, family: str, censoring: str) -> Arrays:
    """A third are still running when the test ends. With "interval", a third of the rest failed between checks."""
    rng = np.random.default_rng(bench.seed)
    hours = FAMILIES[family][0].rvs(1.5, scale=1000, size=ROWS, random_state=rng).round(2) + 0.01
    end = np.quantile(hours, 2 / 3) * rng.uniform(0.5, 1.5, ROWS)
    low, high = np.minimum(hours, end).round(2), np.where(hours < end, hours.round(2), np.inf)
    if censoring == "interval":
        is_checked = np.isfinite(high) & (rng.random(ROWS) < 1 / 3)
        check = hours // 100 * 100
        low, high = np.where(is_checked, check, low), np.where(is_checked, check + 100, high)
    return {"low": low, "high": high}


def program_for(bench: Bench, family: str, censoring: str) -> Path:
    cell, parameters = Cell(family), FAMILIES[family][1]
    law = cell(family, *parameters)
    if censoring == "interval":
        censored = cell("log_prob_between", law, "low", "high")
    else:
        censored = cell("log_survival_function", law, "low")
    each = cell("where", cell("equal", "low", "high"), cell("log_prob", law, "low"), censored)
    program = {
        "format": "variate.program",
        "version": 1,
        "inputs": {name: {"dtype": "float64", "shape": [-1], "missing": "inf"} for name in ("low", "high")},
        "parameters": {
            name: {"dtype": "float64", "shape": [], "init": start, "constraint": constraint}
            for name, (start, constraint) in parameters.items()
        },
        "nodes": cell.nodes,
        "outputs": {"each": each},
    }
    path = bench.work / f"fit-{family}-{censoring}.json"
    path.write_text(json.dumps(program))
    return path


def race(bench: Bench, family: str, censoring: str) -> Result:
    columns, program = lifetimes(bench, family, censoring), program_for(bench, family, censoring)
    write_table(table := program.with_suffix(".csv"), columns)
    command = ("fit", str(program), "--feeds", str(table), "--maximize", "each", "--json")
    ours, printed = min(timed(lambda: bench.variate(*command)) for _ in range(3))

    data = stats.CensoredData.interval_censored(columns["low"], columns["high"])
    theirs, (shape, _, scale) = timed(lambda: FAMILIES[family][0].fit(data, floc=0))
    expected = (np.log(scale), shape) if family == "LogNormal" else (scale, shape)
    agree = np.allclose(list(json.loads(printed)["estimates"].values()), expected, rtol=1e-4)
    return {"variate": ours, "peers": {"scipy": theirs}, "differing": [] if agree else ["scipy"]}


def jobs(bench: Bench) -> Iterator[Job]:
    for family in FAMILIES:
        for censoring in ("right", "interval"):
            yield f"fit/{family}/{censoring}/{ROWS}", functools.partial(race, bench, family, censoring)
