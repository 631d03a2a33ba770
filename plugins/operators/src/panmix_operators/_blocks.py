"""Crossover in two dimensions."""

from __future__ import annotations

from typing import Any, Protocol

import numpy as np
from attrs import field, frozen
from attrs.converters import optional as or_none
from attrs.validators import optional
from numpy.typing import ArrayLike

from panmix import Context, Genome
from panmix.arrays import Genes
from panmix.draws import below
from panmix.fields import as_ints, probability, rule
from panmix_operators._cuts import swap


class GridGenome(Genome[Any], Protocol):
    """The trait "grid": the genes are the rows of a rectangle, end to end."""

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and the columns."""


def cross_blocks(families: Genes, shape: tuple[int, ...], cuts: ArrayLike) -> Genes:
    """Block crossover at given places: exchange the upper right and lower left blocks, in place.

    Args:
        families: The pairs' genes (pairs, 2, length). Any before the grid's are left alone.
        shape: The rows and columns of the grid.
        cuts: (pairs, 2). For each pair, the first row and column of the lower right block.

    >>> pair = np.array([[[0] * 6, [1] * 6]])
    >>> cross_blocks(pair, (2, 3), [[1, 1]])[0, 0].reshape(2, 3).tolist()
    [[0, 1, 1], [1, 0, 0]]
    """
    row, column = np.indices(shape).reshape(2, -1)
    if len(row) > families.shape[2]:
        raise ValueError(f"the shape {shape} needs {len(row)} genes, got {families.shape[2]}")
    at, mask = np.asarray(cuts), np.zeros((len(families), families.shape[2]), bool)
    mask[:, -len(row) :] = (row >= at[:, :1]) ^ (column >= at[:, 1:])
    return swap(families, mask)


def _is_shape(shape: tuple[int, ...]) -> bool:
    return len(shape) == 2 and all(isinstance(n, int | np.integer) and n > 0 for n in shape)


@frozen
class BlockCrossover:
    """Block crossover: cuts a grid once each way, and swaps two opposite blocks.

    It keeps neighbouring cells together, above and below as well as side by side. It is one reading
    of the checkerboard crossover of Wilson (1985), which Goldberg (1989) names but does not define.

    Args:
        rate: The probability that a pair is crossed.
        shape: Rows and columns, to read the last genes of any string as a grid. With None the
            genome must be a grid, such as `LetterGrid`.

    >>> import panmix
    >>> from panmix_binary import LetterGrid
    >>> from panmix_operators import Everyone, Generational
    >>> parts = {"selection": Everyone(), "replacement": Generational(elites=0)}
    >>> ga = panmix.GA(size=2, operators=BlockCrossover(rate=1), **parts)
    >>> boards = [[[1, 0], [0, 1]], [[0, 1], [1, 0]]]
    >>> panmix.maximize(np.sum, LetterGrid(2, 2), ga, start=boards, generations=1).value
    4.0
    """

    arity = 2
    rate: float = field(default=0.9, validator=probability)
    shape: tuple[int, ...] | None = field(
        default=None,
        converter=or_none(as_ints),
        validator=optional(rule(_is_shape, "(rows, columns), each 1 or more")),
    )

    @property
    def needs(self) -> str:
        """The trait that the genome must have."""
        return "string" if self.shape else "grid"

    def vary(self, families: Genes, ctx: Context[GridGenome]) -> Genes:
        shape, pairs = self.shape or ctx.genome.shape, len(families)
        cuts = 1 + below(ctx.rng, np.subtract(shape, 1), (pairs, 2))
        crossing = ctx.rng.random((pairs, 1)) < self.rate
        return cross_blocks(families, shape, np.where(crossing, cuts, shape))
