"""The fixed-work runs on which throughput is compared. Peers' interpreters import this too."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

_PLACES = np.random.default_rng(7).random(200) + 1j * np.random.default_rng(8).random(200)
_LEGS = abs(_PLACES[:, None] - _PLACES).ravel()


def ones(x):
    return x.sum(axis=1)


def ones_of_one(x):
    return float(np.count_nonzero(x))


def rastrigin(x):
    return (x**2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1)


def round_trip(tours):
    tours = tours.astype(np.intp, copy=False)
    return _LEGS.take(len(_PLACES) * tours + np.roll(tours, 1, axis=1)).sum(axis=1)


def zdt1(x):
    distance = 1 + 9 * x[:, 1:].mean(axis=1)
    return np.stack([x[:, 0], distance - np.sqrt(x[:, 0] * distance)], axis=1)


def dtlz2(x):
    (c0, c1), (s0, s1) = np.cos(x.T[:2] * np.pi / 2), np.sin(x.T[:2] * np.pi / 2)
    return (np.stack([c0 * c1, c0 * s1, s0]) * (1 + ((x[:, 2:] - 0.5) ** 2).sum(axis=1))).T


@dataclass(frozen=True)
class Workload:
    """Binary tournaments, crossover at 0.9 and one mutation for each individual; all minimised."""

    coding: str
    objective: Callable
    genes: int
    size: int
    generations: int
    peers: tuple[str, ...]
    bounds: tuple[float, float] = (0.0, 1.0)
    objectives: int = 1

    def scaled(self, scale):
        return replace(self, size=4 * round(self.size * scale / 4))


WORKLOADS = {
    "onemax-large": Workload("bits", ones, 1000, 1000, 100, ("radiate",)),
    "onemax-small": Workload("bits", ones, 30, 32, 1000, ("radiate", "pymoors")),
    "onemax-scalar": Workload("bits", ones_of_one, 200, 200, 100, ("radiate",)),
    "rastrigin-gray": Workload("gray", rastrigin, 600, 500, 200, ("radiate",), (-5.12, 5.12)),
    "rastrigin-real": Workload("real", rastrigin, 30, 500, 200, ("geatpy",), (-5.12, 5.12)),
    "tsp-ox": Workload("ox", round_trip, 200, 500, 200, ("geatpy",)),
    "tsp-pmx": Workload("pmx", round_trip, 200, 500, 200, ("geatpy",)),
    "zdt1-small": Workload("real", zdt1, 30, 100, 250, ("pymoors",), objectives=2),
    "zdt1-large": Workload("real", zdt1, 30, 1000, 100, ("geatpy",), objectives=2),
    "dtlz2": Workload("real", dtlz2, 12, 1000, 50, ("geatpy",), objectives=3),
}


def median_seconds(run, work):
    """After a short warm-up, the median of seven runs, or of as many as fit in 1.5 s."""
    run(replace(work, generations=3))
    taken = []
    while len(taken) < 7 and sum(taken) < 1.5:
        began = time.perf_counter()
        run(work)
        taken.append(time.perf_counter() - began)
    return statistics.median(taken)
