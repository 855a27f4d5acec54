"""Prints the table, and fails if any difference is not shown to be Paddle's."""

import argparse
import importlib
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from . import recording
from .comparison import Verdict, judge_built, judge_imported
from .differences import DIFFERENCES, FIXED_BATCH, REFUSALS

PAGE = Path(__file__).parent.parent / "docs/paddle.md"
COLUMNS = ("values", "gradients", "imported")


def verdicts(executable: Path, only: str) -> Iterator[tuple[str, str, str, Verdict]]:
    """Each with its row and column of the table, and its name."""
    variate = importlib.import_module("variate")
    with tempfile.TemporaryDirectory() as scratch:
        version, recorded = recording.load(Path(scratch))
        print(f"Variate against Paddle {version}")
        for case, record in recorded:
            for variant, theirs in record.paddle.items() if case.name.startswith(only) else ():
                name = f"{case.name} {variant}"
                if case.built:
                    column = "gradients" if variant == "gradient" else "values"
                    yield case.group, column, name, judge_built(variate, case, variant, record)
                if case.imported and variant != "gradient" and not isinstance(theirs, str):
                    verdict = judge_imported(executable, Path(scratch), case, variant, theirs)
                    yield case.group, "imported", f"{name} imported", verdict


def print_table(table: dict[str, dict[str, Counter[str]]]) -> None:
    print(f"\n{'the same as in Paddle':24}{''.join(f'{column:>11}' for column in COLUMNS)}  the rest")
    for group, row in table.items():
        cells = (f"{row[column]['same']}/{row[column].total()}" if row[column] else "" for column in COLUMNS)
        rest = sum(row.values(), Counter[str]())
        notes = (f"{kind} ({count})" for kind, count in rest.items() if kind != "same" and group != "all")
        print(f"{group:24}{''.join(f'{cell:>11}' for cell in cells)}  {', '.join(notes)}".rstrip())


def main() -> int:
    parser = argparse.ArgumentParser(prog="parity/run", description=__doc__)
    parser.add_argument("--record", action="store_true", help="run Paddle first, and rewrite parity/recorded")
    parser.add_argument("--variate", type=Path, default="build/variate", help="the executable")
    parser.add_argument("--only", default="", metavar="PREFIX", help="compare the cases whose names start so")
    parser.add_argument("--verbose", action="store_true", help="print the numbers of each difference")
    options = parser.parse_args()
    if options.record:
        recording.record()

    table: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for group, column, name, verdict in verdicts(options.variate, options.only):
        table[group][column][verdict.kind] += 1
        totals[column][verdict.kind] += 1
        if verdict.kind == "failed" or (options.verbose and verdict.kind != "same"):
            print(f"{name}: {verdict.kind}{verdict.detail}")
    print_table({**table, "all": totals})

    seen, listed = sum(totals.values(), Counter[str]()), [FIXED_BATCH, *DIFFERENCES, *REFUSALS]
    faults = [f"'{kind}' is not in {PAGE.name}" for kind in listed if f"| {kind} |" not in PAGE.read_text()]
    faults += [f"'{kind}' is listed, but no case shows it" for kind in listed if not seen[kind] and not options.only]
    faults += [f"{seen['failed']} failed"] if seen["failed"] else []
    print("\n" + ("\n".join(faults) or "Every difference is accounted for."))
    return 1 if faults else 0


sys.exit(main())
