"""Runs clang-tidy on C++ files of a finished build: tidy.py BUILD_FOLDER FILE...

A source is checked once, however many times it is compiled. A header is checked through a source that includes
it, so that its templates are instantiated.
"""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = ["clang-tidy-14", "--quiet", "--extra-arg=-Wno-unknown-warning-option",
        "--extra-arg=-Wno-ignored-optimization-argument"]  # fmt: skip


def headers_by_source(build: Path) -> dict[Path, set[Path]]:
    """What each source included when Ninja last compiled it."""
    log = subprocess.check_output(["ninja", "-C", str(build), "-t", "deps"], text=True)
    headers: dict[Path, set[Path]] = {}
    for record in log.split("\n\n"):
        lines = [line.strip() for line in record.splitlines() if line.startswith(" ")]
        own = [(build / line).resolve() for line in lines if not line.startswith(("/usr/include/", "/usr/lib/"))]
        own = [file for file in own if not file.name.startswith("cmake_pch")]
        if own:
            headers[own[0]] = set(own[1:])
    return headers


def files_to_check(files: set[Path], build: Path) -> set[Path]:
    headers = {source: own for source, own in headers_by_source(build).items() if build not in source.parents}
    chosen = {file for file in files if file.suffix == ".cpp"}
    for header in sorted(files - chosen):
        users = [source for source, own in headers.items() if header in own]
        if chosen.isdisjoint(users):
            chosen.add(max(users, key=lambda source: source.stem == header.stem, default=header))
    return chosen


def write_database(build: Path, folder: Path) -> None:
    """Keeps one command for each source: for a kernel, that of the last and widest instruction set."""
    commands = {command["file"]: command for command in json.loads((build / "compile_commands.json").read_text())}
    for command in commands.values():
        # Clang cannot read GCC's precompiled headers. Without them it also finds any include that is missing.
        command["command"] = re.sub(r" -include \S*cmake_pch\.hxx", "", command["command"])
    folder.mkdir(exist_ok=True)
    (folder / "compile_commands.json").write_text(json.dumps(list(commands.values())))


def main() -> int:
    build, *files = (Path(argument).resolve() for argument in sys.argv[1:])
    database = build / "tidy"
    write_database(build, database)

    def is_clean(file: Path) -> bool:
        done = subprocess.run([*TIDY, "-p", str(database), str(file)], capture_output=True, text=True, check=False)
        if done.returncode != 0:
            print(done.stdout + done.stderr, flush=True)
        return done.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(is_clean, sorted(files_to_check(set(files), build))))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
