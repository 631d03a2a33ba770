"""The roulette wheel: from fitness to shares, and two ways to spin."""

from __future__ import annotations

import numpy as np

from panmix.arrays import Floats, Indices


def rescaled(fitness: Floats) -> Floats:
    """Fitness in the same proportions, of a size whose sums and squares stay finite."""
    size = float(np.abs(fitness).max())
    return fitness / size if size > 1e150 or 0 < size < 1e-150 else fitness


def nonnegative(fitness: Floats) -> Floats:
    """Fitness as it is, or measured from the lowest if any is negative, as when minimising.

    Args:
        fitness: Finite, and higher is better.

    >>> nonnegative(np.array([-5.0, -2.0, 1.0]))
    array([0., 3., 6.])
    """
    fitness = rescaled(fitness)
    lowest = float(fitness.min())
    return fitness - lowest if lowest < 0 else fitness


def probabilities(fitness: Floats) -> Floats:
    """Selection probabilities in proportion to fitness. If all are 0, all get the same.

    Args:
        fitness: Finite, and higher is better. If any is negative, it is measured from the lowest.

    >>> probabilities(np.array([169.0, 576, 64, 361])).round(2)
    array([0.14, 0.49, 0.05, 0.31])
    """
    weights = nonnegative(fitness)
    total = float(weights.sum())
    return weights / total if total else np.full(len(weights), 1 / len(weights))


def point(weights: Floats, pointers: Floats) -> Indices:
    """The slots at which pointers from 0 to 1 stand."""
    edges = weights.cumsum()
    slots: Indices = edges.searchsorted(np.minimum(pointers, 1 - 1e-15) * edges[-1], side="right")
    return slots


def spin(weights: Floats, n: int, rng: np.random.Generator) -> Indices:
    """`n` independent spins. Searching in sorted order and shuffling is the faster way."""
    chosen = point(weights, np.sort(rng.random(n)))
    rng.shuffle(chosen)
    return chosen


def spin_once(weights: Floats, n: int, rng: np.random.Generator) -> Indices:
    """One spin under `n` evenly spaced pointers, in the wheel's order."""
    return point(weights, (np.arange(n) + rng.random()) / max(n, 1))
