"""The posterior of the eight schools' coaching effects, by mici's NUTS and by variational inference."""

import mici
import numpy as np
import variate as vr
from variate.distribution import HalfCauchy, LogNormal, Normal

EFFECTS = np.array([28.0, 8, -3, 7, -1, 1, 18, 12])
ERRORS = np.array([15.0, 10, 16, 11, 9, 11, 10, 18])


def log_joint(mu: vr.Tensor, tau: vr.Tensor, eta: vr.Tensor) -> vr.Tensor:
    """A school's effect is mu + tau * eta."""
    prior = Normal(0, 5).log_prob(mu).sum() + HalfCauchy(5).log_prob(tau).sum() + Normal(0, 1).log_prob(eta).sum()
    return prior + Normal(mu + tau * eta, ERRORS).log_prob(EFFECTS).sum()


def parameter(name: str, shape: list[int], constraint: str = "real") -> vr.Tensor:
    return vr.create_parameter(shape, "float64", name, constraint=constraint)


def nuts(draws: int = 2000) -> dict[str, np.ndarray]:
    program = vr.static.Program()
    with vr.static.program_guard(program, vr.static.Program()):
        total = log_joint(parameter("mu", []), parameter("tau", [], "positive"), parameter("eta", [8]))
    density = vr.LogDensity(program, total)

    def force_and_energy(point: np.ndarray) -> tuple[np.ndarray, float]:
        value, gradient = density.value_and_gradient(point)
        return -gradient, -value

    system = mici.systems.EuclideanMetricSystem(lambda x: force_and_energy(x)[1], grad_neg_log_dens=force_and_energy)
    sampler = mici.samplers.DynamicMultinomialHMC(
        system, mici.integrators.LeapfrogIntegrator(system), np.random.default_rng(1)
    )
    adapters = [mici.adapters.DualAveragingStepSizeAdapter(0.9), mici.adapters.OnlineVarianceMetricAdapter()]
    chains = sampler.sample_chains(300, draws, [np.zeros(density.dim)], adapters=adapters, display_progress=False)
    return density.constrain(chains.traces["pos"][0])


def variational(steps: int = 3000, batch: int = 256) -> dict[str, np.ndarray]:
    """The loc and scale of independent Normals for mu, log(tau) and eta."""
    program, startup = vr.static.Program(), vr.static.Program()
    with vr.static.program_guard(program, startup):
        guide = [
            family(parameter(f"{name}.loc", [size]), parameter(f"{name}.scale", [size], "positive"))
            for name, family, size in (("mu", Normal, 1), ("tau", LogNormal, 1), ("eta", Normal, 8))
        ]
        bound = log_joint(*(q.rsample([batch]) for q in guide)) / batch + sum(q.entropy().sum() for q in guide)
        vr.optimizer.Adam(vr.static.data("rate", [], "float64")).minimize(-bound)

    executor = vr.static.Executor(seed=1)
    executor.run(startup)
    for rate in np.geomspace(0.1, 0.001, steps):
        executor.run(program, {"rate": rate})
    return {each.name: each.numpy() for each in program.all_parameters()}


if __name__ == "__main__":
    posterior, fitted = nuts(), variational()
    print(f"NUTS:        mu {posterior['mu'].mean():.1f}, tau {posterior['tau'].mean():.1f}")
    tau = LogNormal(fitted["tau.loc"], fitted["tau.scale"])
    print(f"variational: mu {fitted['mu.loc'].item():.1f}, tau {tau.mean.item():.1f}")
