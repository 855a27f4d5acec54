"""examples/policy.py trains and saves a policy, and examples/policy.cpp runs it."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import variate as paddle
from scipy import special, stats

RNG = np.random.default_rng(0)
OBSERVATIONS = RNG.uniform(-1, 1, (2000, 8)).astype("float32")
ALLOWED = (RNG.random((2000, 4)) < 0.5) | (RNG.integers(4, size=(2000, 1)) == np.arange(4))
LINES = [" ".join(map(str, [*x, *mask.astype(int)])) + "\n" for x, mask in zip(OBSERVATIONS, ALLOWED)]
NOTHING_ALLOWED = "0 0 0 0 0 0 0 0 0 0 0 0\n"


@pytest.fixture(scope="module")
def model(root: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    path = tmp_path_factory.mktemp("policy") / "policy.npz"
    subprocess.run([sys.executable, "-B", root / "examples" / "policy.py", path], check=True)
    return path


def act(build: Path, model: Path, lines: list[str], **environment: str) -> subprocess.CompletedProcess[str]:
    command = [build / "examples" / "policy", model]
    return subprocess.run(
        command, input="".join(lines), env=os.environ | environment, text=True, capture_output=True, check=True
    )


@pytest.fixture(scope="module")
def actions(build: Path, model: Path) -> np.ndarray:
    return np.loadtxt(act(build, model, LINES).stdout.splitlines())


def test_it_comes_near_the_best_policy(actions: np.ndarray) -> None:
    rows, gears = np.arange(len(actions)), actions[:, 0].astype(int)
    assert ALLOWED[rows, gears].all()
    # Choosing at random would lose 0.34 and 1.33.
    best = np.where(ALLOWED, OBSERVATIONS[:, :4], -np.inf).max(1)
    assert (best - OBSERVATIONS[rows, gears]).mean() < 0.02
    assert np.square(actions[:, 1:3] - OBSERVATIONS[:, 4:6]).sum(1).mean() < 0.02


def test_draws_and_scores_follow_the_saved_weights(model: Path, actions: np.ndarray) -> None:
    saved = paddle.static.load_program(model)
    paddle.static.Executor().run(saved.startup())
    w1, b1, w2, b2, w3, b3 = (each.numpy().astype(float) for each in saved.all_parameters())
    logits, loc, spread = np.split(np.tanh(np.tanh(OBSERVATIONS @ w1 + b1) @ w2 + b2) @ w3 + b3, [4, 6], 1)
    log_chances = special.log_softmax(np.where(ALLOWED, logits, -np.inf), 1)
    controls, law = actions[:, 1:3], stats.norm(loc, np.logaddexp(0, spread))

    density = law.logpdf(np.arctanh(controls)) - np.log1p(-np.square(controls))
    expected = log_chances[np.arange(len(actions)), actions[:, 0].astype(int)] + density.sum(1)
    np.testing.assert_allclose(actions[:, 3], expected, atol=1e-3)
    assert stats.kstest(law.cdf(np.arctanh(controls)).ravel(), "uniform").pvalue > 1e-6


def test_a_bad_reading_does_not_end_the_loop(build: Path, model: Path) -> None:
    printed = act(build, model, [NOTHING_ALLOWED, "nan 0 0 0 0 0 0 0 1 1 1 1\n", LINES[0]]).stdout.splitlines()
    assert printed[:2] == ["hold", "hold"]
    assert len(printed[2].split()) == 4


def test_a_call_allocates_nothing(build: Path, model: Path) -> None:
    counter = build / "tests" / "python" / "libcount_allocations.so"
    counts = np.loadtxt(act(build, model, [*LINES, NOTHING_ALLOWED], LD_PRELOAD=str(counter)).stderr.splitlines())
    assert len(counts) > len(LINES)
    assert counts[0].min() > 0  # loading uses malloc, new and tbbmalloc, so all three are seen
    # The two are the buffers of the standard input and output.
    assert list(counts[-1] - counts[0]) == [2, 0, 0]
