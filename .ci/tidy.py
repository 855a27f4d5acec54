"""Runs clang-tidy on C++ files of a finished build: tidy.py BUILD_FOLDER FILE...

A source is checked once, however many times it is compiled. A header is checked through a source that includes
it, so that its templates are instantiated. Most of the time goes to the outside headers, so sources are joined
and checked several at once. If such a batch is not clean, its sources are checked one by one, and that decides.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = ["clang-tidy-14", "--quiet", "--extra-arg=-Wno-unknown-warning-option",
        "--extra-arg=-Wno-ignored-optimization-argument"]  # fmt: skip
BATCH_SIZE = 12
# Roughly, the name that a line at namespace scope defines.
DEFINITION = re.compile(r"^(?:(?:struct|class|enum class|using) (\w+)|[a-zA-Z\[][^=(){}\n]*[ &*](\w+) ?[({=;])", re.MULTILINE)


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


def flags_by_source(build: Path) -> dict[Path, tuple[str, ...]]:
    """One set of flags for each source: for a kernel, those of the last and widest instruction set."""
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        # Clang cannot read GCC's precompiled headers.
        words = shlex.split(re.sub(r" -include \S*cmake_pch\.hxx", "", entry["command"]))
        flags[Path(entry["file"])] = tuple(words[1 : words.index("-o")])
    return flags


def batches_of(sources: list[Path]) -> list[list[Path]]:
    """No two sources of a batch define the same name."""
    batches: list[tuple[list[Path], set[str]]] = []
    for source in sources:
        names = {kind or other for kind, other in DEFINITION.findall(source.read_text())} - {"variate", "namespace"}
        batch = next((b for b in batches if len(b[0]) < BATCH_SIZE and b[1].isdisjoint(names)), None)
        if batch is None:
            batches.append(batch := ([], set()))
        batch[0].append(source)
        batch[1].update(names)
    return [sources for sources, _ in batches]


def findings(source: Path, flags: Iterable[str]) -> str:
    done = subprocess.run([*TIDY, source, "--", *flags], capture_output=True, text=True, check=False)
    return done.stdout + done.stderr if done.returncode != 0 else ""


def count_clean(batch: list[Path], flags: tuple[str, ...], build: Path) -> int:
    if len(batch) > 1:
        with tempfile.NamedTemporaryFile("w", suffix=".cpp", dir=build) as joined:
            print(*(source.read_text() for source in batch), file=joined, flush=True)
            if not findings(Path(joined.name), [*flags, *{f"-iquote{source.parent}" for source in batch}]):
                return len(batch)
        print(f"clang-tidy: checking {batch[0].name} and {len(batch) - 1} more one by one", flush=True)
    reports = [findings(source, flags) for source in batch]
    print(*reports, sep="", end="", flush=True)
    return reports.count("")


def main() -> int:
    build, *files = (Path(argument).resolve() for argument in sys.argv[1:])
    flags = flags_by_source(build)
    chosen = sorted(files_to_check(set(files), build))
    # A source that this build leaves out takes the library's flags.
    usual = next(own for source, own in flags.items() if source.parent.name == "core")
    alike = defaultdict(list)
    for source in chosen:
        alike[flags.get(source, usual)].append(source)
    jobs = [(batch, own) for own, sources in alike.items() for batch in batches_of(sources)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        counts = [pool.submit(count_clean, batch, own, build) for batch, own in jobs]
    clean = sum(count.result() for count in counts)
    print(f"clang-tidy: {clean} of {len(chosen)} files are clean")
    return 0 if clean == len(chosen) else 1


if __name__ == "__main__":
    sys.exit(main())
