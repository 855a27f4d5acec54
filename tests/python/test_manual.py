"""Runs the Python blocks of the manual. docs/building.md says how."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests" / "project"))
from manual import Block, agrees, blocks_of


def python_blocks(page: Path) -> list[Block]:
    return [block for block in blocks_of(str(page)) if block.language == "python" and block.mark != "fragment"]


PAGES = list(filter(python_blocks, [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.md")]))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_page(page: Path, build: Path, tmp_path: Path) -> None:
    (tmp_path / "build").symlink_to(build)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    blocks, source, shown = blocks_of(str(page)), "", []
    for block, following in zip(blocks, [*blocks[1:], None]):
        if block.mark.startswith("file="):
            (tmp_path / block.mark.removeprefix("file=")).write_text(block.text)
        if block in python_blocks(page):
            # Each line keeps its number, for a traceback.
            source += "\n" * (block.line - 1 - source.count("\n")) + block.text
            shown += [following.text.strip()] if following and following.language == "text" else []
    (tmp_path / "page.py").write_text(source)
    environment = os.environ | {"PYTHONPATH": str(build / "python")}
    printed = subprocess.check_output([sys.executable, "-B", "page.py"], cwd=tmp_path, env=environment, text=True)
    assert agrees(printed, "...".join(["", *shown, ""])), printed
