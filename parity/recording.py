"""Paddle's side of every case, and the files that keep it: its results, and the models that it exported."""

import importlib
import io
import json
import tarfile
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from . import exact, families, models, transforms
from .case import Case, run
from .differences import DIFFERENCES, listed_in

FOLDER = Path(__file__).parent / "recorded"
RESULTS, MODELS = FOLDER / "results.json", FOLDER / "models.tar.xz"

# An array, or the name of the exception that the framework raised.
Outcome = np.ndarray | str


@dataclass(frozen=True)
class Record:
    # By variant.
    paddle: dict[str, Outcome]
    # The "value" and the "gradient" by mpmath, where a difference is listed.
    exact: dict[str, np.ndarray]


def all_cases() -> list[Case]:
    return [*families.cases(), *transforms.cases(), *models.cases()]


def model_name(case: Case, variant: str) -> str:
    return f"{case.name} {variant}".replace(" ", "_")


def expect_complete(paddle: Any) -> None:
    """Every class, method and KL pair of the installed Paddle must have a case."""
    module = paddle.distribution
    bases = {"Distribution", "ExponentialFamily", "Transform"}
    classes = {name: getattr(module, name) for name in module.__all__ if name[0].isupper() and name not in bases}
    missing = classes.keys() - {case.group for case in all_cases()}
    known = {*families.METHODS, *transforms.METHODS, "batch_shape", "event_shape"}
    for name, each in classes.items():
        # A transform's properties only give back its arguments.
        methods = {m for m in dir(each) if m[0] != "_" and (callable(getattr(each, m)) or "Transform" not in name)}
        missing |= {f"{name}.{method}" for method in methods - known}
    with_kl = {(family.name, family.name) for family in families.FAMILIES if family.other}
    # Paddle's rule for any exponential family needs two of one class, and each such class has its own rule.
    pairs = {(p.__name__, q.__name__) for p, q in module.kl._REGISTER_TABLE} - {("ExponentialFamily",) * 2}
    missing |= {f"KL{pair}" for pair in pairs - with_kl}
    assert not missing, f"no case for {sorted(missing)}"


def outcomes_of(paddle: Any, case: Case, folder: Path) -> dict[str, Any]:
    outcomes: dict[str, Any] = {}
    for variant in case.variants:
        export = folder / model_name(case, variant) if case.imported and variant != "gradient" else None
        try:
            result = run(paddle, case, variant, export)
            outcomes[variant] = [result.dtype.name, result.tolist()]
        except Exception as error:  # noqa: BLE001  (whatever Paddle raises is its result)
            if case.optional and not outcomes and isinstance(error, NotImplementedError):
                return {}
            outcomes[variant] = type(error).__name__
    listed = {variant == "gradient" for variant in outcomes if listed_in(DIFFERENCES, case, variant)}
    truths = {"gradient" if slope else "value": exact.result_of(case, slope).tolist() for slope in sorted(listed)}
    return outcomes | ({"exact": truths} if truths else {})


def record() -> None:
    warnings.simplefilter("ignore")
    paddle = importlib.import_module("paddle")
    expect_complete(paddle)
    run(paddle, models.EXAMPLE, "dynamic", FOLDER.parent.parent / "examples/paddle_model")
    with tempfile.TemporaryDirectory() as scratch:
        results = {"paddle": paddle.__version__}
        results |= {case.name: outcomes_of(paddle, case, Path(scratch)) for case in all_cases()}
        with tarfile.open(MODELS, "w:xz", format=tarfile.GNU_FORMAT) as archive:
            for path in sorted(Path(scratch).iterdir()):
                entry = tarfile.TarInfo(path.name)  # with no owner or time, so that equal models give equal bytes
                entry.size = path.stat().st_size
                archive.addfile(entry, io.BytesIO(path.read_bytes()))
    lines = (f"{json.dumps(name)}:{json.dumps(each, separators=(',', ':'))}" for name, each in results.items() if each)
    RESULTS.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def record_from(entry: dict[str, Any]) -> Record:
    truths = {name: np.array(values) for name, values in entry.pop("exact", {}).items()}
    outcomes = {v: each if isinstance(each, str) else np.array(each[1], each[0]) for v, each in entry.items()}
    return Record(outcomes, truths)


def load(folder: Path) -> tuple[str, list[tuple[Case, Record]]]:
    """Paddle's version, and the cases that it has. The models are unpacked into `folder`."""
    with tarfile.open(MODELS) as archive:
        for entry in archive:
            if content := archive.extractfile(entry):
                (folder / Path(entry.name).name).write_bytes(content.read())
    results = json.loads(RESULTS.read_text())
    cases = [case for case in all_cases() if case.name in results or not case.optional]
    return results["paddle"], [(case, record_from(results[case.name])) for case in cases]
