"""Runs the same static programs on Paddle and on Variate; docs/paddle.md describes it."""
