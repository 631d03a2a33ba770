"""The plot of a tour on its cities."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from panmix import Result
from panmix_report._axes import axes, literal
from panmix_report._names import objective_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_tour(tour: Result | ArrayLike, coordinates: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Plot a closed tour.

    Args:
        tour: A result, or the order of the cities, counted from 0.
        coordinates: A row (x, y) for each city. A third column is left out.
        ax: Where to draw. By default, in a new figure.

    >>> plot_tour([2, 0, 1], [(0, 0), (4, 0), (0, 3)]).lines[0].get_xydata().tolist()
    [[0.0, 3.0], [0.0, 0.0], [4.0, 0.0], [0.0, 3.0]]
    """
    order = np.asarray(tour.x if isinstance(tour, Result) else tour)
    cities = np.asarray(coordinates, float)
    if cities.shape[1:] not in ((2,), (3,)) or not len(cities):
        raise ValueError(f"coordinates must be a row (x, y) for each city, got {cities.shape}")
    if order.dtype.kind not in "iu" or sorted(order.tolist()) != list(range(len(cities))):
        raise ValueError(
            f"the tour must hold each of 0 to {len(cities) - 1} once, got {order.tolist()!r:.200}"
        )
    ax = axes(ax)
    size = float(np.clip(50 / np.sqrt(len(cities)), 0.5, 5))
    x, y = cities[np.r_[order, order[0]], :2].T
    ax.plot(x, y, "o-", linewidth=0.3 + size / 4, markersize=size, mfc="0.15", markeredgewidth=0)
    ax.set_aspect("equal")
    if isinstance(tour, Result) and np.size(tour.value) == 1:
        (name,) = objective_names(tour.layout) or ["length"]
        ax.set_title(f"{len(cities):,} cities, {literal(name)} {tour.value:,.8g}")
    return ax
