"""Whole jobs, from start to finish. Each module of this package has a function `jobs`, which lists its cells."""

import importlib
import pkgutil
from collections.abc import Iterator

from timing import Bench, Job


def jobs(bench: Bench) -> Iterator[Job]:
    for module in pkgutil.iter_modules(__path__):
        yield from importlib.import_module(f"{__name__}.{module.name}").jobs(bench)
