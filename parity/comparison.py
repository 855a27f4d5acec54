"""Variate's side of every case, judged against Paddle's."""

import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .case import Case, run
from .differences import (
    DIFFERENCES,
    FIXED_BATCH,
    REFUSALS,
    ROUNDED_CONSTANTS,
    listed_in,
)
from .recording import Outcome, Record, model_name


@dataclass(frozen=True)
class Verdict:
    # "same", "failed", or a key of DIFFERENCES or of REFUSALS
    kind: str
    detail: str = ""


def is_close(got: Outcome, expected: Outcome, case: Case, variant: str) -> bool:
    """Relative to the largest finite element. For draws, within about five standard errors."""
    if isinstance(got, str) or isinstance(expected, str) or got.shape != expected.shape:
        return False
    if case.random:
        return bool(np.allclose(got, expected, rtol=0, atol=0.025))
    tolerance = 1e-5 if got.dtype == "float32" else 1e-12
    largest = np.abs(expected[np.isfinite(expected)]).max(initial=variant == "gradient")
    return bool(np.allclose(got, expected, rtol=0, atol=tolerance * largest, equal_nan=True))


def is_same(ours: Outcome, theirs: Outcome, case: Case, variant: str) -> bool:
    return is_close(ours, theirs, case, variant) and np.asarray(ours).dtype == np.asarray(theirs).dtype


def shown(**outcomes: Outcome) -> str:
    return "".join(f"\n  {who}: {' '.join(repr(outcome).split())}" for who, outcome in outcomes.items())


def judge_built(variate: Any, case: Case, variant: str, record: Record) -> Verdict:
    """A difference passes only if it is listed, Variate has the exact result, and Paddle has not."""
    theirs, kind = record.paddle[variant], "same"
    if variant == "dynamic" and isinstance(theirs, str):
        theirs, kind = record.paddle["float64"], FIXED_BATCH
    try:
        ours: Outcome = run(variate, case, variant)
    except Exception as error:  # noqa: BLE001  (it is judged like any other outcome)
        ours = f"{type(error).__name__}: {error}"
    if is_same(ours, theirs, case, variant):
        return Verdict(kind)

    difference = listed_in(DIFFERENCES, case, variant)
    if not difference:
        return Verdict("failed", shown(paddle=theirs, variate=ours))
    truth = record.exact["gradient" if variant == "gradient" else "value"]
    truth = truth.astype("float32" if variant == "float32" else "float64")
    is_right, is_paddles = is_same(ours, truth, case, variant), not is_same(theirs, truth, case, variant)
    if difference == ROUNDED_CONSTANTS:
        is_paddles &= bool(np.allclose(theirs, truth, rtol=1e-6, atol=1e-7))
    return Verdict(difference if is_right and is_paddles else "failed", shown(paddle=theirs, variate=ours, exact=truth))


def judge_imported(executable: Path, folder: Path, case: Case, variant: str, theirs: Outcome) -> Verdict:
    """The imported model must give what Paddle did, right or wrong."""
    program, out = folder / "imported.json", folder / model_name(case, variant)
    feeds = []
    for name, values in case.feeds(variant).items():
        np.save(folder / f"{name}.npy", values)
        feeds.append(f"--feed={name}={folder / name}.npy")

    for command in (["import", str(out), f"--output={program}"],
                    ["run", str(program), *feeds, "--seed=1", f"--out-dir={out}"]):
        done = subprocess.run([executable, *command], capture_output=True, text=True, check=False)
        if done.returncode:
            refusal = listed_in(REFUSALS, case, variant) if command[0] == "import" else None
            return Verdict(refusal if refusal and refusal in done.stderr else "failed", shown(variate=done.stderr))
    (output,) = out.iterdir()
    ours = case.summary(np.load(output))
    return Verdict("same" if is_same(ours, theirs, case, variant) else "failed", shown(paddle=theirs, variate=ours))
