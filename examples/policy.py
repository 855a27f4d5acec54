"""Trains a policy with a masked choice and a bounded action, and saves it for policy.cpp: policy.py MODEL

An observation holds the payoffs of four gears, then the throttle and the steering that are wanted, then two numbers
that mean nothing. The reward is the chosen gear's payoff, less the squared error of the two controls.
"""

import math
import sys

import variate as paddle
from variate import nn, static
from variate.distribution import (
    Categorical,
    Independent,
    Normal,
    TanhTransform,
    TransformedDistribution,
)

SENSORS, GEARS, CONTROLS, WIDTH = 8, 4, 2, 64
STEPS, BATCH = 1500, 256


class Policy(nn.Layer):
    def __init__(self) -> None:
        self.trunk = nn.Sequential(nn.Linear(SENSORS, WIDTH), nn.Tanh(), nn.Linear(WIDTH, WIDTH), nn.Tanh())
        self.head = nn.Linear(WIDTH, GEARS + 2 * CONTROLS)

    def forward(self, observation: paddle.Tensor, allowed: paddle.Tensor) -> tuple[Categorical, Independent]:
        logits, loc, spread = self.head(self.trunk(observation)).split([GEARS, CONTROLS, CONTROLS], -1)
        squashed = TransformedDistribution(Normal(loc, paddle.softplus(spread)), [TanhTransform()])
        return Categorical(paddle.where(allowed, logits, -math.inf)), Independent(squashed, 1)


def loss_of(policy: Policy) -> paddle.Tensor:
    """On situations that each run draws afresh. One gear is always allowed, and each other half the time."""
    observation = paddle.uniform([BATCH, SENSORS])
    allowed = (paddle.rand([BATCH, GEARS]) < 0.5) | (paddle.randint(GEARS, shape=[BATCH, 1]) == paddle.arange(GEARS))
    payoffs, wanted = observation[:, :GEARS], observation[:, GEARS : GEARS + CONTROLS]
    gears, controls = policy(observation, allowed)

    # The gear learns from its score, against a second draw; the controls learn through their draw.
    gear, other = gears.sample(), gears.sample()
    gain = payoffs.take_along_axis(gear[:, None], 1) - payoffs.take_along_axis(other[:, None], 1)
    control = controls.rsample()
    error = (control - wanted).square().sum(-1)
    # A bonus for spread keeps it exploring.
    entropy = gears.entropy() - controls.log_prob(control)
    return (error - gain[:, 0] * gears.log_prob(gear) - 0.005 * entropy).mean()


def train_and_save(path: str) -> None:
    paddle.enable_static()
    paddle.seed(1)
    policy = Policy()
    paddle.optimizer.Adam(0.003).minimize(loss_of(policy))
    executor = static.Executor()
    executor.run(static.default_startup_program())
    for _ in range(STEPS):
        executor.run()

    observation, allowed = static.data("observation", [None, SENSORS]), static.data("allowed", [None, GEARS], "bool")
    gears, controls = policy(observation, allowed)
    gear, control = gears.sample(), controls.sample()
    log_prob = gears.log_prob(gear) + controls.log_prob(control)
    gear.name, control.name, log_prob.name = "gear", "control", "log_prob"
    static.save_inference_model(path, [observation, allowed], [gear, control, log_prob], executor)


if __name__ == "__main__":
    train_and_save(sys.argv[1])
