"""Runs clang-tidy on all the C++ that a build folder compiles: tidy.py BUILD_FOLDER

Most of the time goes to the outside headers, so it takes the build's own units, which join a target's sources.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = ["clang-tidy-14", "--quiet", "--extra-arg=-Wno-unknown-warning-option"]


def units_of(build: Path) -> list[str]:
    """Those with tracked sources. Of units with the same text it takes the last: the widest instruction set."""
    listed = subprocess.check_output(["git", "ls-files", "*.cpp"], text=True)
    tracked = {str(Path(source).resolve()) for source in listed.splitlines()}
    units = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        text = Path(entry["file"]).read_text()
        if tracked.intersection([entry["file"], *text.split('"')]):
            units[text] = entry["file"]
    return list(units.values())


def is_clean(unit: str, build: Path) -> bool:
    done = subprocess.run([*TIDY, "-p", build, unit], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout + done.stderr, flush=True)
    return done.returncode == 0


def main(build: Path) -> int:
    units = units_of(build)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = sum(pool.map(lambda unit: is_clean(unit, build), units))
    print(f"clang-tidy: {clean} of {len(units)} units are clean")
    return 0 if clean == len(units) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
