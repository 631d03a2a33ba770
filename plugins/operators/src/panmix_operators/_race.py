"""Choosing among finalists by repeated evaluation, and estimating the winner's mean score."""

from __future__ import annotations

import math

import numpy as np

from panmix import Asking, Population
from panmix.arrays import Floats, Genes, Indices

_CLEAR = 1.5  # Standard errors by which a constraint must hold, or a rival beat the favourite.


class Samples:
    """The scores that some individuals have had in repeated evaluations. Failures are left out."""

    def __init__(self, genes: Genes) -> None:
        self.genes = genes
        self._owners: list[Indices] = []
        self._batches: list[Population] = []

    def draw(self, rows: Indices, evaluations: int) -> Asking[None]:
        """Share some evaluations evenly among these rows, in one batch."""
        if evaluations > 0:
            self._owners.append(owners := np.resize(rows, evaluations))
            self._batches.append((yield self.genes[owners]))

    def means(self, margin: float = 0.0) -> tuple[Population, Floats]:
        """Everyone with their mean scores, and the standard errors of those.

        The constraints are raised by `margin` standard errors. One who has no score has failed.
        """
        draws, owners = Population.join(*self._batches), np.concatenate(self._owners)
        sound = np.flatnonzero(draws.violation < np.inf)
        draws, owners, n = draws.take(sound), owners[sound], len(self.genes)
        counts = np.bincount(owners, minlength=n)
        scores, errors = _mean_and_error(draws.scores, owners, counts)
        means = Population(self.genes, scores, np.zeros(n))
        if draws.constraints is not None:
            limits, doubts = _mean_and_error(draws.constraints, owners, counts)
            means.constraints = limits + margin * np.nan_to_num(doubts)
            means.constraints[counts == 0] = np.inf
            means.violation = np.maximum(means.constraints, 0).sum(axis=1)
        if draws.extras is not None:  # Those of the latest evaluation.
            means.extras = np.full(n, None)
            means.extras[owners] = draws.extras
        means.scores[counts == 0], means.violation[counts == 0] = -np.inf, np.inf
        return means, errors

    def estimates(self) -> tuple[Population, Floats]:
        """The means, with errors that allow for being themselves estimated from few scores."""
        means, errors = self.means()
        sound = Population.join(*self._batches).violation < np.inf
        counts = np.bincount(np.concatenate(self._owners)[sound], minlength=len(means))
        return means, errors * _student_factor(counts)[:, None]


def _student_factor(counts: Indices) -> Floats:
    """Student's t over the normal quantile, at 2, by Fisher's expansion (1925).

    Two standard errors cover the truth in 95% of large samples, but in only 82% of samples of 3.

    >>> _student_factor(np.array([3, 12, 100])).round(2).tolist()
    [2.24, 1.13, 1.01]
    """
    inverse = 1 / np.maximum(counts - 1, 1)
    return np.asarray(np.polyval([0.92, 1.43, 1.53, 1.25, 1], inverse), float)


def _mean_and_error(values: Floats, owners: Indices, counts: Indices) -> tuple[Floats, Floats]:
    """The error is NaN for fewer than two values."""
    means, squares = np.zeros((2, len(counts), values.shape[1]))
    with np.errstate(all="ignore"):
        np.add.at(means, owners, values / counts[owners, None])
        np.add.at(squares, owners, (values - means[owners]) ** 2)
        return means, np.sqrt(squares / (counts * (counts - 1))[:, None])


def race(finalists: Genes, evaluations: int) -> Asking[Genes]:
    """Successive halving, for one objective (Karnin, Koren and Somekh, 2013). Give the winner.

    The first is the favourite. Differences that are lost in the noise must not displace it, so it
    stays to the end and loses only to a clear lead.
    """
    samples, rows = Samples(finalists), np.arange(len(finalists))
    if len(rows) == 1 or evaluations < len(rows):
        return finalists[:1]
    for rounds_left in range(math.ceil(math.log2(len(rows))), 0, -1):
        share = min(max(evaluations // rounds_left, len(rows)), evaluations)
        yield from samples.draw(rows, share)
        evaluations -= share
        means, errors = samples.means(_CLEAR)
        rivals = rows[1:][means.take(rows[1:]).order()]
        rows = np.r_[0, rivals[: max((len(rows) - 1) // 2, 1)]]
    doubt = np.nan_to_num(np.hypot(*errors[rows[:2], 0]))
    means.scores[0] += _CLEAR * doubt
    return finalists[[rows[1] if means.take(rows[1:2]).beats(means.take([0]))[0] else 0]]


def screen(finalists: Genes, evaluations: int) -> Asking[Genes]:
    """For several objectives: give those whose mean scores are not dominated."""
    if evaluations < len(finalists):
        return finalists
    samples = Samples(finalists)
    yield from samples.draw(np.arange(len(finalists)), evaluations)
    return samples.means(_CLEAR)[0].front().genes
