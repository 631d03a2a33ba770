"""Plots of where solutions lie: a population on its landscape, and a tour on its cities."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

from panmix import Context, Population, Result, Solutions, Steps, minimize
from panmix.arrays import Floats
from panmix.fields import as_bounds
from panmix_report._axes import axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@frozen(eq=False)
class _Survey:
    """A genome and an algorithm in one, so that a run scores given points, by any objective."""

    points: Floats

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        return self.points[:n]

    def decode(self, genes: Floats) -> Floats:
        return genes

    def encode(self, x: Any) -> Floats:
        return np.asarray(x, float)

    def start(self, ctx: Context) -> Steps:
        return (yield self.points)

    def step(self, population: Population, ctx: Context) -> Steps:
        return self.start(ctx)

    def of(self, objective: Any) -> Solutions:
        return minimize(objective, self, self, generations=0, seed=0).population


def plot_landscape(
    objective: Any,
    bounds: ArrayLike,
    population: Result | Solutions | ArrayLike | None = None,
    *,
    samples: int = 10_000,
    ax: Axes | None = None,
) -> Axes:
    """Plot a function of one or two variables, with a population on it. Infeasible parts are pale.

    Args:
        objective: As for `panmix.minimize`. It is called at every sample, so it should be cheap.
        bounds: A (low, high) pair for each variable.
        population: A result (for its last population), or points as rows.
        samples: About how many points of the landscape are evaluated, from 4 to a million.
        ax: Where to draw. By default, in a new figure.
    """
    box = as_bounds(bounds)
    if len(box) > 2 or any(low == high for low, high in box):
        raise ValueError(f"a landscape needs bounds of one or two free variables, got {box!r:.200}")
    if not 4 <= samples <= 1_000_000:
        raise ValueError(f"samples must be from 4 to 1,000,000, got {samples!r}")
    points = _points(population, len(box))
    ax = axes(ax)
    ticks = [np.linspace(low, high, round(samples ** (1 / len(box)))) for low, high in box]
    grid = np.stack(np.meshgrid(*ticks), axis=-1)
    ground = _Survey(grid.reshape(-1, len(box))).of(objective)
    heights, barred = (a.reshape(grid.shape[:-1]) for a in (ground.values, ~ground.feasible))
    if len(box) == 1:
        ax.plot(ticks[0], heights, color="0.8")
        ax.plot(ticks[0], np.where(barred, np.nan, heights), color="C0")
        ax.set(xlabel="x", ylabel="value")
        if len(points):
            points = np.column_stack([points, _Survey(points).of(objective).values])
    else:
        ax.figure.colorbar(ax.contourf(*ticks, heights, levels=24), ax=ax, label="value")
        if barred.any():
            ax.contourf(*ticks, barred, levels=[0.5, 1.5], colors="white", alpha=0.65)
        ax.set(xlabel="x[0]", ylabel="x[1]")
    if len(points):
        ax.plot(*points.T, "o", color="C1", markeredgecolor="white", markeredgewidth=0.6)
    return ax


def _points(population: Result | Solutions | ArrayLike | None, variables: int) -> Floats:
    if population is None:
        return np.empty((0, variables))
    given = population.population if isinstance(population, Result) else population
    points = np.asarray(given.x if isinstance(given, Solutions) else given)
    points = points[:, None] if points.ndim == variables == 1 else points
    if points.shape[1:] != (variables,) or points.dtype.kind not in "fiu":
        raise ValueError(
            f"the population must be rows of {variables} numbers, one for each of the bounds, "
            f"got the shape {points.shape} of {points.dtype}"
        )
    return points


def plot_tour(tour: Result | ArrayLike, coordinates: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Plot a closed tour.

    Args:
        tour: A result, or the order of the cities, counted from 0.
        coordinates: A row (x, y) for each city. A third column is left out.
        ax: Where to draw. By default, in a new figure.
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
        ax.set_title(f"{len(cities):,} cities, length {tour.value:,.8g}")
    return ax
