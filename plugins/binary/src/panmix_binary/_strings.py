"""Strings of bits, and of letters from a larger alphabet."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen

from panmix.arrays import Genes, Mask
from panmix.draws import coins
from panmix.fields import rule, whole
from panmix_binary._items import as_hashable, item_array

_MOST_LETTERS = 1 << 16


def table(x: Any, columns: int, dtype: type | None = None) -> Genes:
    """Individuals as rows, where text stands for its characters."""
    rows = np.array([list(row) if isinstance(row, str) else row for row in x], dtype)
    if rows.ndim != 2 or rows.shape[1] != columns:
        raise ValueError(f"each individual needs {columns} values, got the shape {rows.shape[1:]}")
    return rows


@frozen
class Bits:
    """Bit string: yes or no in each place. The objective gets an array of bool (Holland, 1975).

    Args:
        length: The number of bits.

    >>> import panmix
    >>> panmix.maximize(lambda x: x @ [3, -1, 2, -5], Bits(4), evaluations=100, seed=1).x
    array([ True, False,  True, False])
    """

    traits: ClassVar = ("string", "bits")
    letters: ClassVar = 2
    length: int = field(validator=whole())

    def sample(self, n: int, rng: np.random.Generator) -> Mask:
        return coins(rng, n, self.length)

    def decode(self, genes: Mask) -> Mask:
        return genes

    def encode(self, x: Any) -> Mask:
        values = table(x, self.length, float)
        if len(odd := values[(values != 0) & (values != 1)]):
            raise ValueError(f"a bit is 0 or 1, got {odd[0]:g}")
        return values.astype(bool)


def _alphabet(alphabet: int | Iterable[Hashable]) -> int | tuple[Hashable, ...]:
    if isinstance(alphabet, set | frozenset):
        raise ValueError("an alphabet needs an order for runs to repeat: sort the set")
    return tuple(alphabet) if isinstance(alphabet, Iterable) else alphabet


def _is_alphabet(alphabet: Any) -> bool:
    if isinstance(alphabet, tuple):
        return 2 <= len(set(alphabet)) == len(alphabet) <= _MOST_LETTERS
    return isinstance(alphabet, int | np.integer) and 2 <= int(alphabet) <= _MOST_LETTERS


@frozen
class Letters:
    """String over an alphabet, for choices that have no order (Holland, 1975).

    Args:
        length: The number of places.
        alphabet: The symbols, at most 65,536, or a number k for the integers below it.

    >>> import panmix
    >>> dna = Letters(3, "ACGT")
    >>> "".join(panmix.maximize(lambda x: sum(x == list("CAT")), dna, evaluations=200, seed=1).x)
    'CAT'
    """

    traits: ClassVar = ("string", "letters")
    length: int = field(validator=whole())
    alphabet: int | tuple[Hashable, ...] = field(
        converter=_alphabet,
        validator=rule(_is_alphabet, f"2 to {_MOST_LETTERS:,} distinct symbols, or their number"),
    )

    @cached_property
    def _symbols(self) -> Genes:
        return item_array(self.alphabet)

    @property
    def letters(self) -> int:
        """The size of the alphabet."""
        return len(self._symbols)

    def sample(self, n: int, rng: np.random.Generator) -> Genes:
        dtype = np.min_scalar_type(self.letters - 1)
        genes: Genes = rng.integers(self.letters, size=(n, self.length), dtype=dtype)
        return genes

    def decode(self, genes: Genes) -> Genes:
        return self._symbols.take(genes)

    def encode(self, x: Any) -> Genes:
        code = {symbol: index for index, symbol in enumerate(self._symbols.tolist())}
        try:
            genes = table([[code[as_hashable(symbol)] for symbol in row] for row in x], self.length)
        except KeyError as error:
            raise ValueError(f"{error} is not in the alphabet") from None
        return genes.astype(np.min_scalar_type(self.letters - 1))

    def confine(self, genes: Genes) -> Genes:
        if genes.max() >= self.letters:
            raise ValueError(f"letters are coded below {self.letters}, got {genes.max()}")
        return genes
