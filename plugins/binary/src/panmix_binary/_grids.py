"""Rectangles of letters."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sized
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen

from panmix.arrays import Genes
from panmix.fields import whole
from panmix_binary._strings import Letters


def _checked(alphabet: int | Iterable[Hashable]) -> int | tuple[Hashable, ...]:
    return Letters(1, alphabet).alphabet


@frozen
class LetterGrid:
    """Two-dimensional genome: a symbol in each cell of a grid (Wilson, 1985).

    Choose it for layouts, masks and images. The objective gets an array (rows, columns). The genes
    are the rows end to end, so all that works on `Letters` works here, as does `BlockCrossover`.

    Args:
        rows: The height.
        columns: The width.
        alphabet: The symbols, at most 65,536, or a number k for the integers below it.

    >>> import panmix
    >>> alike = lambda x: (x[1:] == x[:-1]).sum() + (x[:, 1:] == x[:, :-1]).sum() - x[0, 0]
    >>> panmix.minimize(alike, LetterGrid(2, 3), evaluations=200, seed=1).x.tolist()
    [[1, 0, 1], [0, 1, 0]]
    """

    traits: ClassVar = ("string", "letters", "grid")
    rows: int = field(validator=whole())
    columns: int = field(validator=whole())
    alphabet: int | tuple[Hashable, ...] = field(default=2, converter=_checked)

    @cached_property
    def _string(self) -> Letters:
        return Letters(self.rows * self.columns, self.alphabet)

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and the columns."""
        return self.rows, self.columns

    @property
    def letters(self) -> int:
        """The size of the alphabet."""
        return self._string.letters

    def sample(self, n: int, rng: np.random.Generator) -> Genes:
        return self._string.sample(n, rng)

    def decode(self, genes: Genes) -> Genes:
        return self._string.decode(genes).reshape(len(genes), *self.shape)

    def encode(self, x: Any) -> Genes:
        for grid in x:
            rows = grid if isinstance(grid, Iterable) else ()
            if [isinstance(row, Sized) and len(row) for row in rows] != [self.columns] * self.rows:
                raise ValueError(
                    f"each individual needs {self.rows} rows of {self.columns}, got {grid!r:.200}"
                )
        return self._string.encode([[cell for row in grid for cell in row] for grid in x])

    def confine(self, genes: Genes) -> Genes:
        return self._string.confine(genes)
