"""Where Variate is known to differ. Each key has a row in docs/paddle.md, and its value matches "CASE VARIANT"."""

import re

from .case import Case

FIXED_BATCH, ROUNDED_CONSTANTS = "fixed batches", "float32 constants"

DIFFERENCES = {
    "outside the support": r".*\(outside\)",
    "ends of the support": r".*\(end\)",
    "tails": r".*\(tail\)",
    "large parameters": r".*\(large\)",
    "clipped probabilities": r"Bernoulli\.log_prob \(impossible\)",
    "impossible counts": r"(Binomial|Poisson)\.prob \(impossible\)",
    "Categorical's logits": r"Categorical\.(log_prob|prob|probs) ",
    "shapes": r"Categorical\.kl_divergence |AbsTransform\.inverse_log_det_jacobian ",
    "Geometric's KL": r"Geometric\.kl_divergence ",
    "Uniform's KL": r"Uniform\.kl_divergence ",
    "Gamma's rsample": r"(Gamma|Chi2)\.rsample gradient",
    "LKJCholesky's draws": r"LKJCholesky\.sample ",
    "lost gradients": r"(Bernoulli\.entropy|Geometric\.(variance|stddev)|StudentT\.variance"
    r"|MultivariateNormal\.(rsample .*|(?!mean)\w+ \(precision_matrix\))) gradient",
    "Cauchy's moments": r"Cauchy\.(mean|variance|stddev) ",
    "StudentT": r"StudentT\.log_prob \(as it is\)",
    ROUNDED_CONSTANTS: r"(Cauchy\.cdf|(Gumbel|Laplace)\.(mean|variance|stddev|entropy)"
    r"|(Independent|LKJCholesky|\w*Normal|StudentT|TransformedDistribution)\.(entropy|log_prob|probs?)"
    r"|StickBreakingTransform\.(?!\w+_shape)\w+|(Stack|Tanh)Transform\.\w+_jacobian) .*(float64|dynamic|gradient)$",
}

# The keys are words of the message of `variate import`.
REFUSALS = {"must have a fixed size": r"Beta\.sample dynamic"}


def listed_in(table: dict[str, str], case: Case, variant: str) -> str | None:
    return next((key for key, cases in table.items() if re.match(cases, f"{case.name} {variant}")), None)
