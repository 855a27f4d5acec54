"""Families of distributions, transforms, and the KL divergences between families."""

from variate.distribution._families import *
from variate.distribution.distribution import Distribution as Distribution
from variate.distribution.exponential_family import (
    ExponentialFamily as ExponentialFamily,
)
from variate.distribution.kl import kl_divergence as kl_divergence
from variate.distribution.kl import register_kl as register_kl
from variate.distribution.transform import *
