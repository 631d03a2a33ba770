"""Telling from a search's latest samples that it is in a smooth bowl, and where the bottom is."""

from __future__ import annotations

import numpy as np

from panmix.arrays import Floats

_MISFIT = 0.02  # The most that a quadratic may leave unexplained, as a share of the deviation.
_REACH = 3.0  # In deviations of the samples. A bottom that is farther away is a guess.
_SAFETY, _MOST_SHRINKING = 3.0, 0.01
_SPARE = 1.5  # Samples for each coefficient.


def bottoms(points: Floats, costs: Floats) -> tuple[Floats, Floats]:
    """Fit a quadratic to each search's samples. Give its least, and a factor for the step size.

    The factor is 1 where the samples show no bowl, and otherwise the smaller the better the fit.

    Args:
        points: (searches, samples, coordinates).
        costs: (searches, samples), all finite.

    >>> points = np.linspace(0, 1, 9).reshape(1, 9, 1)
    >>> [part.round(9).item() for part in bottoms(points, (points[..., 0] - 0.3) ** 2)]
    [0.3, 0.01]
    >>> bottoms(points, np.abs(points[..., 0] - 0.3))[1].item()
    1.0
    """
    searches, samples, n = points.shape
    centres, (i, j) = points.mean(axis=1, keepdims=True), np.triu_indices(n)
    if samples < _SPARE * (1 + n + len(i)):
        return centres[:, 0], np.ones(searches)
    _, spreads, axes = np.linalg.svd(points - centres, full_matrices=False)
    spreads = spreads[:, None] / np.sqrt(samples) + 1e-300
    with np.errstate(all="ignore"):
        z = np.nan_to_num((points - centres) @ axes.swapaxes(1, 2) / spreads).clip(-9, 9)
        y = costs - costs.min(axis=1, keepdims=True)
        y = np.nan_to_num(y / y.std(axis=1, keepdims=True), posinf=0)[..., None]
    terms = np.concatenate([np.ones_like(y), z, z[..., i] * z[..., j]], axis=2)
    gram = terms.swapaxes(1, 2) @ terms + 1e-9 * np.eye(terms.shape[2])
    fitted = np.linalg.solve(gram, terms.swapaxes(1, 2) @ y)
    misfits = (terms @ fitted - y).std(axis=(1, 2))

    hessians = np.zeros((searches, n, n))
    hessians[:, i, j] = fitted[:, 1 + n :, 0]
    curvatures, turns = np.linalg.eigh(hessians + hessians.swapaxes(1, 2))
    curvatures = curvatures.clip(1e-9)
    steps = -turns @ (turns.swapaxes(1, 2) @ fitted[:, 1 : 1 + n] / curvatures[..., None])
    factors = np.maximum(_SAFETY * misfits / curvatures[:, 0], _MOST_SHRINKING)
    near = np.linalg.norm(steps, axis=(1, 2)) < _REACH
    bowls = (misfits < _MISFIT) & (factors < 1) & near & y.any(axis=(1, 2))
    least = centres + (steps.swapaxes(1, 2) * spreads) @ axes
    return least[:, 0], np.where(bowls, factors, 1.0)
