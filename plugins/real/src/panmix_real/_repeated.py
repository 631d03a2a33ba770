"""Lists of varying length."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Genome, Operator, individuals
from panmix.arrays import Floats, Indices
from panmix.defaults import operators_for
from panmix.fields import rule
from panmix_real._joined import confined
from panmix_real._list_operators import ListCrossover, ListMutation, OnItems
from panmix_real._packing import Packing, canonical_rows
from panmix_real._parts import WithOperators, check_member, unwrapped

_LONGEST = 1_000_000


def _as_range(length: int | Sequence[int]) -> tuple[int, ...]:
    return tuple(length) if isinstance(length, Sequence) else (length, length)


def _is_range(length: tuple[Any, ...]) -> bool:
    whole = len(length) == 2 and all(isinstance(end, Integral) for end in length)
    return whole and 0 <= length[0] <= length[1] and 1 <= length[1] <= _LONGEST


@frozen(slots=False)
class Repeated:
    """Variable-length list: items of one genome, such as the layers of a network.

    The objective gets a list, and a `Batch` gets a list of lists. The genes have a slot for each
    possible item: a 1 and then the item's genes, or all zeros after the end of the list.

    Args:
        item: The genome of each item, such as an `Int` or a `Space`.
        length: The (least, most) number of items, or one number for both.

    >>> import panmix
    >>> from panmix_real import Int
    >>> coins = Repeated(Int(1, 5), length=(1, 4))
    >>> fewest = lambda x: 9 * abs(sum(x) - 15) + len(x)
    >>> panmix.minimize(fewest, coins, evaluations=3000, target=3, seed=1).x
    [5, 5, 5]
    """

    traits: ClassVar = ("list",)
    item: Genome[Any] | WithOperators = field()
    length: tuple[int, ...] = field(
        converter=_as_range,
        validator=rule(_is_range, f"a whole number or a (least, most) pair, up to {_LONGEST:,}"),
    )

    def __attrs_post_init__(self) -> None:
        check_member(self.item, "Repeated's item")

    @property
    def item_genome(self) -> Genome:
        """The genome of each item."""
        return unwrapped(self.item)[0]

    @cached_property
    def packing(self) -> Packing:
        """The shape and dtype of an item's own genes."""
        return Packing.of(self.item_genome)

    @property
    def padding(self) -> Floats:
        """The genes of an unused slot."""
        return np.zeros(1 + self.packing.width)

    def lengths(self, genes: Floats) -> Indices:
        lengths: Indices = (genes[..., 0] != 0).sum(axis=-1)
        return lengths

    def operators(self) -> list[Operator]:
        genome, given = unwrapped(self.item)
        own = operators_for(genome) if given is None else given
        return [ListCrossover(rate=0.3), *map(OnItems, own), ListMutation()]

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        lengths = rng.integers(self.length[0], self.length[1] + 1, n)
        count = int(lengths.sum())
        return self._filled(lengths, self.item_genome.sample(count, rng) if count else None)

    def decode(self, genes: Floats) -> Sequence[list[Any]] | list[Any]:
        items: Sequence[Any] = []
        if len(rows := genes[genes[..., 0] != 0, 1:]):
            items = individuals(self.item_genome.decode(self.packing.unpack(rows)))
        listed = items.tolist() if isinstance(items, np.ndarray) and items.ndim == 1 else [*items]
        ends = self.lengths(genes).cumsum().tolist()
        return [listed[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    def encode(self, x: Any) -> Floats:
        lists = [list(items) for items in x]
        lengths = self._checked(np.array([len(items) for items in lists], np.intp))
        flat = [item for items in lists for item in items]
        return self._filled(lengths, self.item_genome.encode(flat) if flat else None)

    def confine(self, genes: Floats) -> Floats:
        lengths, rows = self._checked(self.lengths(genes)), genes[genes[..., 0] != 0, 1:]
        items = confined(self.item_genome, self.packing, rows) if len(rows) else None
        return self._filled(lengths, items)

    def canonical(self, genes: Floats) -> Floats:
        used = genes[..., 0] != 0
        # The spare item tells the width of a row when all the lists are empty.
        rows = np.vstack([self._spare, genes[used, 1:]])
        items = canonical_rows(self.item_genome, self.packing.unpack(rows))[1:]
        table = np.zeros((*used.shape, 1 + items.shape[1]))
        table[used, 0], table[used, 1:] = 1, items
        return table.reshape(len(genes), table.shape[1] * table.shape[2])

    @cached_property
    def _spare(self) -> Floats:
        return self.packing.pack(self.item_genome.sample(1, np.random.default_rng(0)))

    def _checked(self, lengths: Indices) -> Indices:
        least, most = self.length
        if len(wrong := lengths[(lengths < least) | (lengths > most)]):
            raise ValueError(f"a list needs from {least} to {most} items, got {wrong[0]}")
        return lengths

    def _filled(self, lengths: Indices, items: Any) -> Floats:
        """The genes of lists of these lengths, given the genes of all their items or None."""
        used = np.arange(self.length[1]) < lengths[:, None]
        genes = np.zeros((*used.shape, 1 + self.packing.width))
        if items is not None:
            genes[used, 0], genes[used, 1:] = 1, self.packing.pack(items)
        return genes
