"""The plot of a population on its fitness landscape."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

from panmix import Context, Population, Result, Solutions, Steps, individuals, minimize
from panmix.arrays import Floats, Genes
from panmix.cube import UnitCube
from panmix.fields import as_bounds
from panmix.protocols import provides
from panmix.traits import Bounded
from panmix_report._axes import axes, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@frozen(eq=False)
class _Box:
    """The genome that plain bounds stand for."""

    bounds: tuple[tuple[float, float], ...]

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        low, high = np.transpose(self.bounds)
        return rng.uniform(low, high, (n, len(low)))

    def decode(self, genes: Floats) -> Floats:
        return genes

    def encode(self, x: Any) -> Floats:
        points, count = np.asarray(x), len(self.bounds)
        points = points[:, None] if points.ndim == count == 1 else points
        if points.shape[1:] != (count,) or points.dtype.kind not in "fiu":
            raise ValueError(
                f"the population must be rows of {count} numbers, one for each of the bounds, got "
                f"the shape {points.shape} of {points.dtype}. For other individuals, give their "
                "genome in place of the bounds"
            )
        return points.astype(float)


@frozen(eq=False)
class _Given:
    """An algorithm that proposes given individuals, so that a run scores them by any objective."""

    genes: Genes

    def start(self, ctx: Context) -> Steps:
        return (yield self.genes)

    def step(self, population: Population, ctx: Context) -> Steps:
        return self.start(ctx)


def plot_landscape(
    objective: Any,
    bounds: ArrayLike | Bounded,
    population: Result | Solutions | ArrayLike | None = None,
    *,
    samples: int = 10_000,
    ax: Axes | None = None,
) -> Axes:
    """Fitness landscape: a function of one or two variables, with a population on it.

    Infeasible parts are pale.

    Args:
        objective: As for `panmix.minimize`. It is called at every sample, so it should be cheap.
        bounds: A (low, high) pair for each variable, or a genome with bounds, such as a `Space`.
            The objective then gets that genome's individuals, and the axes have their names.
        population: A result (for its last population), or individuals.
        samples: About how many points of the landscape are evaluated, from 4 to a million.
        ax: Where to draw. By default, in a new figure.

    >>> from panmix_real import Float, Space
    >>> ax = plot_landscape(lambda p: {"area": p["side"] ** 2}, Space(side=Float(0, 3)), samples=4)
    >>> ax.get_xlabel(), ax.get_ylabel(), ax.lines[0].get_ydata().round(9).tolist()
    ('side', 'area', [0.0, 1.0, 4.0, 9.0])
    """
    genome = _genome_for(bounds, population)
    if (count := len(genome.bounds)) > 2 or any(low == high for low, high in genome.bounds):
        raise ValueError(
            f"a landscape needs bounds of one or two free variables, got {genome.bounds!r:.200}"
        )
    if not 4 <= samples <= 1_000_000:
        raise ValueError(f"samples must be from 4 to 1,000,000, got {samples!r}")
    members = _genes_of(population, genome)
    ticks = np.linspace(0, 1, round(samples ** (1 / count)))
    grid = np.stack(np.meshgrid(*[ticks] * count), axis=-1)
    genes = UnitCube(genome, categories=True).genes(grid.reshape(-1, count))
    ground, shape = _scored(objective, genome, genes), grid.shape[:-1]
    labels, coordinates = _coordinates(genome, genes)
    across = [column.reshape(shape) for column in coordinates]
    heights, infeasible = ground.values.reshape(shape), ~ground.feasible.reshape(shape)
    ax, name = axes(ax), literal(ground.layout.objective_names[0])
    if count == 1:
        ax.plot(*across, heights, color="0.8")
        ax.plot(*across, np.where(infeasible, np.nan, heights), color="C0")
        ax.set(xlabel=labels[0], ylabel=name)
    else:
        ax.figure.colorbar(ax.contourf(*across, heights, levels=24), ax=ax, label=name)
        if infeasible.any():
            ax.contourf(*across, infeasible, levels=[0.5, 1.5], colors="white", alpha=0.65)
        ax.set(xlabel=labels[0], ylabel=labels[1])
    if members is not None and len(members):
        points = list(_coordinates(genome, members)[1])
        points += [_scored(objective, genome, members).values] if count == 1 else []
        ax.plot(*points, "o", color="C1", markeredgecolor="white", markeredgewidth=0.6)
    return ax


def _genome_for(bounds: Any, population: object) -> Bounded:
    """The bounds of a result's own genome stand for it, unless it gives rows of numbers anyway."""
    if provides(bounds, Bounded):
        return bounds
    box = _Box(as_bounds(bounds))
    if isinstance(population, Result) and provides(population.genome, Bounded):
        own = as_bounds(population.genome.bounds) == box.bounds
        if own and not isinstance(population.x, np.ndarray):
            return population.genome
    return box


def _genes_of(population: Any, genome: Bounded) -> Genes | None:
    if isinstance(population, Result):
        if population.genome is genome:
            return population.population.genes
        population = population.population
    if population is None:
        return None
    return genome.encode(
        individuals(population.x) if isinstance(population, Solutions) else population
    )


def _scored(objective: Any, genome: Bounded, genes: Genes) -> Solutions:
    return minimize(objective, genome, _Given(genes), generations=0, seed=0).population


def _coordinates(genome: Bounded, genes: Genes) -> tuple[list[str], Floats]:
    """A label and a column for each axis: the decoded variables if numbers, or else the genes."""
    x, count = genome.decode(genes), len(genome.bounds)
    with suppress(TypeError, ValueError):
        named = x if isinstance(x, Mapping) else {}
        columns = np.array(list(named.values()), float) if named else np.array(x, float).T
        if (columns := np.atleast_2d(columns)).shape == (count, len(genes)):
            unnamed = ["x"] if count == 1 else ["x[0]", "x[1]"]
            return list(map(literal, named or unnamed)), columns
    return [f"gene {place}" for place in range(count)], genes.T
