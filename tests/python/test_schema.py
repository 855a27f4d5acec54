import json
import re
import subprocess
from pathlib import Path
from typing import Any

import pytest
from jsonschema import Draft7Validator


@pytest.fixture(scope="module")
def validator(build: Path) -> Draft7Validator:
    schema = json.loads(subprocess.check_output([build / "variate", "schema"]))
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


def test_the_projects_programs_are_valid(validator: Draft7Validator, root: Path) -> None:
    files = [*root.glob("examples/*.json"), *root.glob("benchmarks/programs/*.json"), *root.glob("tests/io/*.json")]
    texts = [file.read_text(encoding="utf-8") for file in files]
    for page in root.glob("docs/*.md"):
        texts += re.findall(r"^```json file=.*?\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    programs = [json.loads(text) for text in texts if "variate.program" in text]
    assert len(programs) > 15
    for program in programs:
        validator.validate(program)


@pytest.mark.parametrize(
    "mistake",
    [{"op": "Nromal"}, {"args": {"loc": 0, "scal": 1}}, {"attrs": {"axis": 0}}, {"arg": []}, {"name": 1}],
)
def test_mistakes_are_not(validator: Draft7Validator, mistake: dict[str, Any]) -> None:
    node = {"name": "d", "op": "Normal", "args": {"loc": 0, "scale": 1}}
    program = {"$schema": "schema.json", "format": "variate.program", "version": 1, "outputs": []}
    assert validator.is_valid(program | {"nodes": [node]})
    assert not validator.is_valid(program | {"nodes": [node | mistake]})
