import os
from collections.abc import Iterator
from pathlib import Path

import pytest
import variate as paddle


@pytest.fixture(autouse=True)
def fresh_settings() -> Iterator[None]:
    paddle.seed(0)
    with paddle.static.scope_guard(paddle.static.Scope()):
        yield
    paddle.disable_static()
    paddle.set_default_dtype("float32")


@pytest.fixture
def program() -> Iterator[paddle.static.Program]:
    """Static mode, with new default programs."""
    with paddle.static.program_guard(paddle.static.Program(), paddle.static.Program()):
        yield paddle.static.default_main_program()


@pytest.fixture(scope="session")
def build() -> Path:
    return Path(os.environ["VARIATE_BUILD"]).resolve()


@pytest.fixture(scope="session")
def root() -> Path:
    return Path(__file__).resolve().parents[2]
