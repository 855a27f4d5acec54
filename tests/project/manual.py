"""Tests the code blocks of the manual. docs/building.md says how each kind of block is treated.

manual.py extract OUT.cpp PAGE...          writes one C++ program that runs the page named on its command line
manual.py run PROGRAM BUILD_FOLDER PAGE... runs each page in an empty folder, and compares what it prints
"""

import math
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

FENCE = re.compile(r"^```(\w*)([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r"^#include .*$", re.MULTILINE)
DECLARATION = re.compile(r"^(struct|class|template|int main\()", re.MULTILINE)
NUMBER = re.compile(r"(-?\d+\.\d+(?:e[-+]?\d+)?)")


@dataclass
class Block:
    page: str
    line: int
    language: str
    mark: str
    text: str


def blocks_of(page: str) -> list[Block]:
    text = Path(page).read_text(encoding="utf-8")
    return [
        Block(page, text.count("\n", 0, found.start()) + 2, found[1], found[2].strip(), found[3])
        for found in FENCE.finditer(text)
    ]


def cpp_blocks(page: str) -> list[Block]:
    return [block for block in blocks_of(page) if block.language == "cpp" and block.mark != "fragment"]


def page_source(page: str, namespace: str) -> str:
    """Declarations go first. Each other block is a scope inside the one before, so it sees its variables."""
    declarations, statements = "", ""
    for number, block in enumerate(cpp_blocks(page)):
        code = f'#line {block.line} "{page}"\n{INCLUDE.sub("", block.text)}'
        if "int main(" in code:
            declarations += f"namespace program{number} {{\n{code.replace('int main(', 'void run(')}}}\n"
            statements += f"{{ program{number}::run();\n"
        elif DECLARATION.search(code):
            declarations += code
            statements += "{\n"
        else:
            statements += "{\n" + code
    closing = "}" * len(cpp_blocks(page))
    return f"namespace {namespace} {{\n{declarations}void run() {{\n{statements}{closing}}}\n}}\n"


def extract(out: Path, pages: list[str]) -> None:
    includes = {line for page in pages for block in cpp_blocks(page) for line in INCLUDE.findall(block.text)}
    lines = ["#include <variate/variate.h>", "#include <cstdio>", "#include <iostream>", *sorted(includes)]
    lines += ["namespace vr = variate;", "using namespace variate;"]
    lines += [page_source(page, f"page{i}") for i, page in enumerate(pages)]
    lines += ["int main(int, char** argv) {"]
    lines += [f'if (std::string_view(argv[1]) == "{page}") page{i}::run();' for i, page in enumerate(pages)]
    out.write_text("\n".join([*lines, "}\n"]), encoding="utf-8")


def agrees(printed: str, shown: str) -> bool:
    """Whether `shown` is what was printed, but for the last digits of its numbers and for what "..." stands for."""
    pieces = NUMBER.split(shown.strip())
    pattern = NUMBER.pattern.join(re.escape(piece).replace(re.escape("..."), ".*?") for piece in pieces[::2])
    found = re.fullmatch(pattern, printed.strip(), re.DOTALL)
    return found is not None and all(
        math.isclose(float(got), float(want), rel_tol=1e-12) for got, want in zip(found.groups(), pieces[1::2])
    )


def faults_of(page: str, program: Path, build: Path, folder: Path) -> list[str]:
    faults = []

    def check(place: str, command: str, shown: str) -> None:
        done = subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=folder, text=True, check=False,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)  # fmt: skip
        status = 1 if shown.startswith("variate: ") else 0
        if done.returncode != status or not agrees(done.stdout, shown):
            faults.append(f"{place}: `{command}` ended with {done.returncode} and printed\n{done.stdout}not\n{shown}")

    (folder / "build").symlink_to(build)
    (folder / "examples").symlink_to(Path("examples").resolve())
    blocks = blocks_of(page)
    for block in blocks:
        if block.mark.startswith("file="):
            (folder / block.mark.removeprefix("file=")).write_text(block.text, encoding="utf-8")
        elif block.language == "json" and block.mark != "fragment":
            faults.append(f"{page}:{block.line}: mark this block `json file=NAME` and run it, or `json fragment`")
    outputs = [block.text.strip() for block in blocks if block.language == "output"]
    check(page, f"'{program}' '{page}'", "...".join(["", *outputs, ""]))
    for block in blocks:
        if block.language == "console":
            for session in re.split(r"^\$ ", block.text.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
                command, _, shown = session.partition("\n")
                check(f"{page}:{block.line}", command, shown)
    return faults


def run(program: Path, build: Path, pages: list[str]) -> int:
    faults = []
    for page in pages:
        with tempfile.TemporaryDirectory() as folder:
            faults += faults_of(page, program, build, Path(folder))
    print(*faults, f"{len(pages)} pages, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    if sys.argv[1] == "extract":
        extract(Path(sys.argv[2]), sys.argv[3:])
    else:
        sys.exit(run(Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4:]))
