"""Expected trajectories in an infinite population."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from panmix.arrays import Floats
from panmix_schemata._schema import check_probabilities

_MOST_GENERATIONS = 1_000_000


def _check_generations(generations: int) -> None:
    if not isinstance(generations, int | np.integer) or not 0 <= generations <= _MOST_GENERATIONS:
        raise ValueError(
            f"generations must be a whole number from 0 to {_MOST_GENERATIONS:,}, "
            f"got {generations!r}"
        )


def minimal_deceptive(
    r: float,
    c: float,
    c_prime: float,
    shares: Sequence[float] = (0.25, 0.25, 0.25, 0.25),
    *,
    generations: int = 200,
    crossover: float = 1.0,
) -> Floats:
    """The shares of 00, 01, 10 and 11 in the minimal deceptive problem (Goldberg, 1987).

    The problem deceives where r is the greatest and r < 1 + c - c_prime; it is of type I if c > 1,
    else of type II. There is a row for the start and one for each generation.

    Args:
        r: The fitness of 11, where that of 00 is 1.
        c: The fitness of 01.
        c_prime: The fitness of 10.
        shares: Those of the four at the start.
        generations: How many to work out.
        crossover: The chance of a cut between the two bits.

    >>> minimal_deceptive(1.1, 1.05, 0, generations=500)[-1].round(3).tolist()
    [0.0, 0.0, 0.0, 1.0]
    """
    check_probabilities(crossover=crossover)
    _check_generations(generations)
    fitness, start = np.array([1, c, c_prime, r], float), np.array(shares, float)
    if not ((fitness >= 0) & (fitness < np.inf)).all():
        raise ValueError(f"r, c and c_prime must be finite and 0 or more, got {(r, c, c_prime)}")
    if start.shape != (4,) or not (start.min() >= 0 and math.isclose(start.sum(), 1)):
        raise ValueError(f"shares must be four numbers of 0 or more that add up to 1, got {shares}")
    if not start @ fitness:
        raise ValueError(f"no string with a share has any fitness, got shares={shares}")
    history, flow = np.tile(start, (generations + 1, 1)), crossover * np.array([-1, 1, 1, -1])
    for t in range(generations):
        pool = history[t] * fitness / (history[t] @ fitness)
        # Only complements give anything new: 00 × 11 makes 01 and 10, and the other way round.
        history[t + 1] = pool + flow * (pool[0] * pool[3] - pool[1] * pool[2])
    return history


def recessive_shares(
    share: float, ratio: float, *, diploid: bool, generations: int = 50, survival: float = 1.0
) -> Floats:
    """How a poorer, recessive allele dwindles (Goldberg and Smith, 1987).

    There is a share for the start and one for each generation.

    Args:
        share: That of the recessive allele at the start.
        ratio: How many times as fit the dominant allele is. For diploids it may be infinite.
        diploid: Whether the recessive allele shows only where both copies have it.
        generations: How many to work out.
        survival: The share that crossover and mutation spare.

    >>> recessive_shares(0.5, 2, diploid=False, generations=2).round(3).tolist()
    [0.5, 0.333, 0.2]
    >>> recessive_shares(0.5, 2, diploid=True, generations=2).round(3).tolist()
    [0.5, 0.429, 0.371]
    """
    check_probabilities(share=share, survival=survival)
    _check_generations(generations)
    if not ratio >= 1:
        raise ValueError(f"ratio must be 1 or more, as the recessive is the poorer, got {ratio!r}")
    history, cost = [float(share)], 1 - 1 / ratio
    for _ in range(generations):
        p = history[-1]
        showing = p * p if diploid else p
        mean = 1 - cost * showing
        history.append(survival * ((p - cost * showing) / mean if mean else p))
    return np.array(history)
