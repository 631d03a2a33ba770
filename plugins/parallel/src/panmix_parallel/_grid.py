"""A population that lives on a grid and mates with its neighbours."""

from __future__ import annotations

import numpy as np
from attrs import field, frozen

from panmix import Chain, Context, Fitness, Operator, Population
from panmix.arrays import Floats, Indices
from panmix.draws import below
from panmix.fields import as_fitnesses, as_operators, component, probability, whole
from panmix_parallel._networks import Network


def neighbours(rows: int, columns: int, radius: int, draws: Indices) -> Indices:
    """For each cell along the last axis, the neighbour that its draw stands for, on a torus.

    Draws count through the square around the cell, row by row, leaving out its centre.

    >>> neighbours(3, 3, 1, np.zeros(9, int))
    array([8, 6, 7, 2, 0, 1, 5, 3, 4])
    """
    side = 2 * radius + 1
    down, across = np.divmod(draws + (draws >= side * side // 2), side)
    row, column = np.divmod(np.arange(rows * columns), columns)
    cells: Indices = (row + down - radius) % rows * columns + (column + across - radius) % columns
    return cells


@frozen(kw_only=True)
class Grid(Network):
    """Cellular GA: each individual has a cell, and mates with its neighbours (Goldberg, 1989).

    An individual mates with the fitter of two neighbours, and its best child takes its place unless
    it is worse. Good genes spread slowly, so choose it for objectives with many peaks. Each cell
    has as many children as a family has members. `Pollination` takes any graph in place of a grid.

    Args:
        rows: Of the grid, whose edges wrap around.
        columns: Of the grid.
        operators: Applied in turn to copies of an individual and its mates.
        fitness: Transforms, as for a `GA`.
        radius: How many cells away, diagonals included, a neighbour may be.
        pollination: The probability of mating with the neighbour, and not with oneself.

    >>> import panmix
    >>> from panmix_binary import BitFlip, Bits
    >>> from panmix_operators import Uniform
    >>> grid = Grid(rows=4, columns=5, operators=[Uniform(), BitFlip()])
    >>> panmix.maximize(sum, Bits(30), grid, generations=80, seed=1).value
    30.0
    """

    rows: int = field(default=10, validator=whole(1, 100_000))
    columns: int = field(default=10, validator=whole(1, 100_000))
    operators: tuple[Operator, ...] = field(
        converter=as_operators, validator=component("arity", "vary")
    )
    fitness: tuple[Fitness, ...] = field(
        default=(), converter=as_fitnesses, validator=component("transform")
    )
    radius: int = field(default=1, validator=whole(1, 100_000))
    pollination: float = field(default=1.0, validator=probability)

    def __attrs_post_init__(self) -> None:
        arity = Chain(self.operators).arity
        cells = _Cells(self.rows, self.columns, self.radius, self.pollination, arity)
        self._compose(self.size, cells)

    @property
    def size(self) -> int:
        """The number of cells."""
        return self.rows * self.columns


@frozen
class _Cells:
    """The selection and the replacement that put a GA on a grid: one family for each cell."""

    rows: int
    columns: int
    radius: int
    pollination: float
    arity: int

    def select(self, fitness: Floats, n: int, ctx: Context) -> Indices:
        cells = np.arange(len(fitness))
        draws = below(ctx.rng, (2 * self.radius + 1) ** 2 - 1, (2, self.arity - 1, len(cells)))
        one, other = neighbours(self.rows, self.columns, self.radius, draws)
        mates = np.where(fitness[other] > fitness[one], other, one)
        if self.pollination < 1:
            mates = np.where(ctx.rng.random(mates.shape) < self.pollination, mates, cells)
        return np.vstack([cells, mates]).T.ravel()

    def offspring(self, size: int) -> int:
        return size * self.arity

    def replace(
        self, population: Population, children: Population, parents: Indices, ctx: Context
    ) -> Indices:
        fitness, size = ctx.fitness(population + children), len(population)
        cells = np.arange(size)
        best = size + cells * self.arity + fitness[size:].reshape(size, -1).argmax(axis=1)
        return np.where(fitness[best] >= fitness[:size], best, cells)
