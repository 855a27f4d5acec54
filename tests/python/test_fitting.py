import multiprocessing
import pickle
import runpy
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import variate as vr
from scipy import optimize, stats

# posteriordb's reference posterior for eight schools: the means of theta[1..8], mu and tau and of their squares,
# each followed by its Monte Carlo error.
MEANS = np.array([
    [6.15050, 4.93958, 3.90591, 4.79602, 3.61444, 4.05115, 6.31717, 4.88400, 4.41052, 3.60206],
    [0.05574, 0.04623, 0.05423, 0.04749, 0.04615, 0.04852, 0.04988, 0.05425, 0.03304, 0.03186],
])  # fmt: skip
MEAN_SQUARES = np.array([
    [69.3635, 45.9787, 43.1392, 45.7614, 34.3577, 39.4135, 64.9327, 52.1285, 30.4030, 23.2041],
    [1.16921, 0.63465, 0.65394, 0.61937, 0.45505, 0.53902, 0.92161, 0.90247, 0.33514, 0.48489],
])  # fmt: skip


@pytest.fixture(scope="module")
def schools(root: Path) -> dict[str, Any]:
    return runpy.run_path(str(root / "examples/eight_schools.py"))


def test_nuts_recovers_the_reference_posterior(schools: dict[str, Any]) -> None:
    posterior = schools["nuts"]()
    mu, tau = posterior["mu"][:, None], posterior["tau"][:, None]
    draws = np.hstack([mu + tau * posterior["eta"], mu, tau])
    for values, (reference, reference_error) in ((draws, MEANS), (draws**2, MEAN_SQUARES)):
        batches = values.reshape(40, -1, 10).mean(axis=1)
        error = np.hypot(stats.sem(batches), reference_error)
        assert (np.abs(values.mean(axis=0) - reference) < 3.5 * error).all()
        assert (error < 0.1 * reference).all()


def test_variational_inference_finds_the_optimum_of_the_exact_bound(schools: dict[str, Any]) -> None:
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)

    def minus_bound(free: np.ndarray) -> float:
        """Each expectation is in closed form, but for that of tau's prior."""
        loc, variance = free[:10], np.exp(2 * free[10:])
        squares = loc**2 + variance
        tau, tau_square = np.exp(loc[1] + variance[1] / 2), np.exp(2 * loc[1] + 2 * variance[1])
        gap = schools["EFFECTS"] - loc[0]
        misfit = gap**2 + variance[0] - 2 * gap * tau * loc[2:] + tau_square * squares[2:]
        tau_prior = stats.halfcauchy.logpdf(np.exp(loc[1] + np.sqrt(variance[1]) * nodes), scale=5)
        energy = (misfit / schools["ERRORS"] ** 2).sum() / 2 + squares[0] / 50 + squares[2:].sum() / 2
        return energy - np.average(tau_prior, weights=weights) - free[10:].sum() - loc[1]

    best = optimize.minimize(minus_bound, np.zeros(20)).x
    fitted = schools["variational"]()
    loc, scale = (np.hstack([fitted[f"{name}.{part}"] for name in ("mu", "tau", "eta")]) for part in ("loc", "scale"))
    np.testing.assert_allclose((loc - best[:10]) / scale, 0, atol=0.02)
    np.testing.assert_allclose(scale, np.exp(best[10:]), rtol=0.02)


def test_fit_equals_scipys_on_censored_data(program: vr.static.Program) -> None:
    hours = stats.gamma.rvs(2.5, scale=300, size=500, random_state=1)
    low, high = np.minimum(hours // 100 * 100, 1000), np.where(hours < 1000, hours // 100 * 100 + 100, np.inf)
    shape, rate = (vr.create_parameter([], "float64", name, constraint="positive") for name in ("shape", "rate"))
    found = vr.fit(program, vr.distribution.Gamma(shape, rate).log_prob_between(low, high), {"rate": 0.01})
    expected_shape, _, expected_scale = stats.gamma.fit(stats.CensoredData.interval_censored(low, high), floc=0)
    assert found.converged
    np.testing.assert_allclose(list(found.estimates.values()), [expected_shape, 1 / expected_scale], rtol=1e-5)
    assert pickle.loads(pickle.dumps(found)).table == str(found)


def test_fit_reads_a_file_and_reports_a_failure(root: Path) -> None:
    program = vr.static.load_program(root / "examples/cracks.json")
    found = vr.fit(program, "total", root / "examples/cracks.csv")
    assert round(float(found.standard_errors["scale"] / found.estimates["scale"]), 4) == 0.0744
    none_cracked = vr.fit(program, "total", {"after": [100.0], "by": [np.inf], "parts": np.array([5])})
    assert not none_cracked.converged
    assert "singular" in none_cracked.message


def test_log_density_keeps_its_data_and_survives_a_bad_point(program: vr.static.Program) -> None:
    scale = vr.create_parameter([], "float64", "scale", constraint="positive")
    x = np.array([1.0, 2.0])
    each = vr.distribution.Normal(0, scale).log_prob(vr.static.data("x", [-1], "float64"))
    density = vr.LogDensity(program, each, {"x": x})
    x[:] = 0
    assert (density.dim, density.names) == (1, ["scale"])
    assert density.value_and_gradient([1000])[0] == -np.inf
    assert "scale is inf" in density.error
    value, gradient = density.value_and_gradient(density.unconstrain({"scale": 2}))
    assert value == pytest.approx(stats.norm.logpdf([1, 2], 0, 2).sum() + np.log(2))
    assert gradient == pytest.approx([5 / 4 - 1])
    assert density.constrain(np.zeros((3, 2, 1)))["scale"].shape == (3, 2)
    assert density.constrain(np.zeros((0, 1)))["scale"].shape == (0,)
    with pytest.raises(vr.Error, match=r"the point has shape \[1, 1\], expected \[1\]"):
        density.value_and_gradient(np.zeros((1, 1)))
    with pytest.raises(vr.Error, match="the point has 2 numbers, expected 1"):
        density.value_and_gradient([0, 0])


def test_log_density_goes_to_other_processes_as_it_was_made(program: vr.static.Program) -> None:
    loc, scale = vr.create_parameter([], "float64", "loc"), vr.create_parameter([], "float64", "scale")
    scale.trainable = False
    scale.set_value(2.0)
    noisy = vr.static.data("x", [-1], "float64") + vr.randn([2], "float64")
    density = vr.LogDensity(program, vr.distribution.Normal(loc, scale).log_prob(noisy), {"x": [1, 2]})
    scale.set_value(9.0)
    expected = [density.value_and_gradient([at]) for at in (0.0, 4.0)]
    assert expected[0][1] - expected[1][1] == pytest.approx(2 * 4 / 2**2)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map_async(density.value_and_gradient, [[0.0], [4.0]]).get(timeout=120) == expected
    assert pickle.loads(pickle.dumps(density)).unconstrain() == density.unconstrain()


def test_jacobian_and_hessian_in_dynamic_mode() -> None:
    x = vr.to_tensor([1.0, 2.0], stop_gradient=False)
    np.testing.assert_allclose(vr.jacobian(x * x.sum(), x).numpy(), [[4, 1], [2, 5]])
    np.testing.assert_allclose(vr.hessian(x**3, x).numpy(), [[6, 0], [0, 12]])
