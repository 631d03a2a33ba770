"""Bounds handling: a smooth map of all space onto the unit cube."""

from __future__ import annotations

import numpy as np

from panmix.arrays import Floats

_RIM = 0.05


def fold(points: Floats) -> Floats:
    """Map all of space onto the unit cube, smoothly, so that a bound is like any other optimum.

    Args:
        points: Coordinates, in any shape.

    >>> fold(np.array([-0.05, 0.3, 1.05, 1.8])).round(9).tolist()
    [0.0, 0.3, 1.0, 0.3]
    """
    outwards = np.abs(points - 0.5)
    if outwards.max() <= 0.5 - _RIM:
        return points
    span = 1 + 2 * _RIM
    mirrored = span - np.abs((points + _RIM) % (2 * span) - span) - _RIM
    low, high = np.maximum(_RIM - mirrored, 0), np.maximum(mirrored - (1 - _RIM), 0)
    folded: Floats = mirrored + (low * low - high * high) / (4 * _RIM)
    return folded


def unfold(points: Floats) -> Floats:
    """The inverse of `fold`.

    >>> unfold(np.array([0.0, 0.3, 1.0])).round(9).tolist()
    [-0.05, 0.3, 1.05]
    """
    inside = np.minimum(points, 1 - points).clip(0)
    bent = 2 * np.sqrt(_RIM * inside) - _RIM
    return np.where(inside < _RIM, np.where(points < 0.5, bent, 1 - bent), points)
