"""What `Space` and `Branch` share: the genes of their parts lie side by side in a row."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cached_property
from typing import Any

import numpy as np

from panmix import Genome, individuals
from panmix.arrays import Floats, Mask
from panmix.cube import Box
from panmix.fields import Bounds
from panmix.protocols import provides
from panmix.traits import Bounded, Confining, Mixed, traits_of
from panmix_real._packing import Packing, canonical_rows
from panmix_real._parts import Conditional, Part, Path, WithOperators, nested, unwrapped
from panmix_real._variables import Variable

_ONE_FLOAT = Packing((1,), np.dtype(float))


def side_by_side(members: Mapping[str, Genome | WithOperators]) -> list[Part]:
    """A part for each member, with its genes after those of the one before."""
    parts, start = [], 0
    for name, member in members.items():
        genome, given = unwrapped(member)
        packing = _ONE_FLOAT if isinstance(genome, Variable) else Packing.of(genome)
        columns = np.arange(start, start := start + packing.width)
        parts.append(Part((name,), genome, columns, packing, given=given))
    return parts


class Joined:
    """A genome made of named parts."""

    @cached_property
    def _members(self) -> list[Part]:
        """The parts as the user named them."""
        raise NotImplementedError

    @cached_property
    def _blocks(self) -> list[Part]:
        """The same genes, in the parts that are handled with one call each."""
        return self._members

    @cached_property
    def _width(self) -> int:
        return sum(len(block.columns) for block in self._blocks)

    @cached_property
    def traits(self) -> tuple[str, ...]:
        """It is "mixed" if all parts are numbers within bounds, and else "composite"."""
        blocks = self._blocks
        kind = ("string", "mixed") if all(block.numeric for block in blocks) else ("composite",)
        conditional = any(b.conditions or "conditional" in traits_of(b.genome) for b in blocks)
        return kind + ("conditional",) * conditional

    @cached_property
    def bounds(self) -> Bounds:
        """Those of the genes, if it is "mixed": logarithms, counts of steps or indices for some."""
        bounds = np.empty((self._width, 2))
        for block in self._numbers():
            if provides(block.genome, Bounded):
                bounds[block.columns] = block.genome.bounds
        return tuple((low, high) for low, high in bounds.tolist())

    @cached_property
    def integers(self) -> tuple[int, ...]:
        """The positions of the whole numbers that have an order, if it is "mixed"."""
        mixed = ((b, b.genome.integers) for b in self._numbers() if provides(b.genome, Mixed))
        return _in_the_whole(mixed)

    @cached_property
    def categories(self) -> tuple[int, ...]:
        """The positions of the whole numbers that label an option, if it is "mixed"."""
        mixed = ((b, b.genome.categories) for b in self._numbers() if provides(b.genome, Mixed))
        return _in_the_whole(mixed)

    def _numbers(self) -> list[Part]:
        if "mixed" not in self.traits:
            raise AttributeError(f"this {type(self).__name__} is not all numbers within bounds")
        return self._blocks

    @property
    def parts(self) -> tuple[Part, ...]:
        """The innermost parts. The `Float`, `Int` and `Choice` variables of a space make one."""
        return self._leaves

    @cached_property
    def _leaves(self) -> tuple[Part, ...]:
        parts: list[Part] = []
        for block in self._blocks:
            if isinstance(block.genome, Joined) and block.given is None:
                parts += (nested(block, inner) for inner in block.genome.parts)
            else:
                parts.append(block)
        return tuple(parts)

    def part(self, name: str | Path) -> Part:
        """Any part, inner or outer.

        Args:
            name: Its name, with dots between the levels as in "model.svr.C", or its path.
        """
        if name not in self._by_name:
            names = [key for key in self._by_name if isinstance(key, str)]
            raise ValueError(f"{type(self).__name__} has no part {name!r}, only {names!r:.300}")
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str | Path, Part]:
        parts = [*self._blocks, *self._members]
        for block in self._blocks:
            if isinstance(block.genome, Joined):
                inner = dict.fromkeys(block.genome._by_name.values())
                parts += (nested(block, part) for part in inner)
        return {key: part for part in parts for key in (part.name, part.path)}

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        genes = np.empty((n, self._width))
        for block in self._blocks:
            block.put(genes, block.genome.sample(n, rng))
        return genes

    def confine(self, genes: Floats) -> Floats:
        genes = np.array(genes, float)
        for block in self._blocks:
            block.put(genes, confined(block.genome, block.packing, genes[:, block.columns]))
        return genes

    def canonical(self, genes: Floats) -> Floats:
        rows = [canonical_rows(block.genome, block.take(genes)) for block in self._blocks]
        for block, own in zip(self._blocks, rows, strict=True):
            if block.conditions:
                own[~block.is_active(genes)] = 0
        return np.hstack(rows)

    def active(self, genes: Floats) -> Mask:
        """For each gene of each individual, whether it reaches the objective.

        Args:
            genes: One individual in each row.
        """
        active = np.empty(genes.shape, bool)
        for block in self._blocks:
            own = block.is_active(genes)[:, None]
            if "conditional" in traits_of(block.genome) and provides(block.genome, Conditional):
                own = own & block.genome.active(block.take(genes))
            active[:, block.columns] = own
        return active


class Inlined(Joined):
    """A genome whose variables join those of the space around it."""

    def _names_as(self, name: str) -> list[str]:
        """Every name that it can add, if it is itself called `name`."""
        raise NotImplementedError

    def _decode_as(self, name: str, genes: Floats) -> list[dict[str, Any]]:
        raise NotImplementedError

    def _encode_as(self, name: str, points: Sequence[Mapping[str, Any]]) -> Floats:
        raise NotImplementedError


def confined(genome: Genome, packing: Packing, rows: Floats) -> Any:
    """The nearest genes of a genome to some packed rows, or ValueError."""
    with np.errstate(invalid="ignore"):
        genes = packing.unpack(rows)
    if packing.dtype.kind != "f" and (packing.pack(genes) != rows).any():
        name = type(genome).__name__
        raise ValueError(f"the genes of {name} are {packing.dtype}: vary that part with OnPart")
    if provides(genome, Confining):
        return genome.confine(genes)
    numbers = {"reals", "mixed"} & set(traits_of(genome))
    return Box(genome).fit(genes) if numbers and provides(genome, Bounded) else genes


def named_points(x: Any, needed: Set[str], names: Sequence[str]) -> list[Mapping[str, Any]]:
    """The individuals, if each is a dict with the needed names and none but `names`."""
    points, allowed = list(individuals(x)), set(names)
    for point in points:
        if not (isinstance(point, Mapping) and needed <= set(point) <= allowed):
            raise ValueError(f"each individual must be a dict of {list(names)}, got {point!r:.200}")
    return points


def _in_the_whole(positions: Iterator[tuple[Part, Sequence[int]]]) -> tuple[int, ...]:
    return tuple(sorted(int(block.columns[i]) for block, own in positions for i in own))
