"""What other packages can learn of a genome that is made of parts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from types import EllipsisType
from typing import Any, Protocol, TypeAlias

import numpy as np
from attrs import evolve, field, frozen

from panmix import Genome, Operator
from panmix.arrays import Floats, Genes, Indices, Mask
from panmix.defaults import operators_for
from panmix.fields import as_operators, component
from panmix.protocols import SuggestingOperators, provides
from panmix.traits import STANDARD, traits_of
from panmix_real._packing import Packing

Path: TypeAlias = tuple[str | EllipsisType, ...]


@frozen(slots=False, eq=False)
class Part:
    """A part of a composite genome: its own genome, and where its genes lie in the whole.

    Get one from `parts` or `part` of a `Space` or a `Branch`.

    Args:
        path: The names that lead to it. A last `...` stands for all the `Float`, `Int` and
            `Choice` variables of one space, which make one part.
        genome: Its genome.
        columns: The positions of its genes in the whole.
        packing: The shape and dtype of its genes.
        conditions: Pairs of a position in the whole and the value that must be there for this
            part to be active.
        given: The operators that the user set for it, if any.

    >>> from panmix_binary import Bits
    >>> from panmix_real import Float, Space
    >>> space = Space(width=Float(0, 9), holes=Bits(2))
    >>> genes, holes = space.encode([{"width": 4, "holes": [1, 0]}]), space.part("holes")
    >>> holes.put(genes, ~holes.take(genes))
    >>> space.decode(genes)
    {'width': array([4.]), 'holes': array([[False,  True]])}
    """

    path: Path
    genome: Genome
    columns: Indices = field(repr=False)
    packing: Packing = field(repr=False)
    conditions: tuple[tuple[int, int], ...] = ()
    given: tuple[Operator, ...] | None = None

    @property
    def name(self) -> str:
        """The path as text, such as "model.svr.C", with "*" for `...`."""
        return ".".join("*" if step is ... else str(step) for step in self.path)

    @property
    def numeric(self) -> bool:
        """Whether it is numbers within bounds, which any search for such numbers may vary."""
        traits = set(traits_of(self.genome))
        plain = self.given is None and not provides(self.genome, SuggestingOperators)
        return plain and bool(traits & {"reals", "mixed"}) and traits <= {*STANDARD, "conditional"}

    def operators(self) -> list[Operator]:
        """The operators for its genes: those that the user set, or the usual ones."""
        return operators_for(self.genome) if self.given is None else list(self.given)

    def take(self, genes: Floats) -> Genes:
        """A copy of this part's genes, in the shape and dtype of its own genome.

        Args:
            genes: Individuals of the whole.
        """
        return self.packing.unpack(genes[:, self._at])

    def put(self, genes: Floats, own: Genes) -> None:
        """Write this part's genes into the whole, in place.

        Args:
            genes: Individuals of the whole.
            own: This part's new genes, for each of them or one for all.
        """
        genes[:, self._at] = self.packing.pack(own)

    def is_active(self, genes: Floats) -> Mask:
        """For each individual, whether this part reaches the objective.

        Args:
            genes: Individuals of the whole.
        """
        active = np.ones(len(genes), bool)
        for column, value in self.conditions:
            active &= genes[:, column] == value
        return active

    @cached_property
    def _at(self) -> slice | Indices:
        adjacent = len(self.columns) and (np.diff(self.columns) == 1).all()
        return slice(self.columns[0], self.columns[-1] + 1) if adjacent else self.columns


def nested(outer: Part, inner: Part) -> Part:
    """A part of a part, as a part of the whole."""
    moved = tuple((int(outer.columns[column]), value) for column, value in inner.conditions)
    path, columns = outer.path + inner.path, outer.columns[inner.columns]
    return evolve(inner, path=path, columns=columns, conditions=outer.conditions + moved)


class Composite(Genome[Any], Protocol):
    """The trait "composite": a row of floats that holds the genes of several other genomes.

    Only a part's own operators may change its genes. A `Space` or a `Branch` that is "mixed"
    has these members too.
    """

    @property
    def parts(self) -> Sequence[Part]:
        """The innermost parts. Each gene belongs to exactly one."""

    def part(self, name: str | Path, /) -> Part:
        """Give any part, inner or outer, or raise ValueError.

        Args:
            name: Its `name` or its `path`.
        """


class Conditional(Genome[Any], Protocol):
    """The trait "conditional": some genes count only while others have certain values."""

    def active(self, genes: Floats, /) -> Mask:
        """Say for each gene of each individual whether it counts.

        Args:
            genes: One individual in each row.
        """


@frozen
class WithOperators:
    """Sets the operators for one part of a `Space`, a `Branch` or a `Repeated`.

    Every algorithm that takes its operators from the genome then uses them on that part.

    Args:
        genome: The part.
        operators: Applied to its genes in turn, in place of the usual ones.

    >>> import panmix
    >>> from panmix_real import Int, Space
    >>> double = panmix.Mutation(lambda x, rng: 2 * x)
    >>> space = Space(n=WithOperators(Int(1, 99), double))
    >>> ga = panmix.GA(size=1)
    >>> panmix.maximize(lambda p: p["n"], space, ga, start={"n": 3}, generations=4).x
    {'n': 48}
    """

    genome: Genome = field(validator=component("sample", "decode", "encode"))
    operators: tuple[Operator, ...] = field(
        converter=as_operators, validator=component("arity", "vary")
    )


def unwrapped(member: Genome | WithOperators) -> tuple[Genome, tuple[Operator, ...] | None]:
    """A part's genome, and the operators that the user set for it."""
    if isinstance(member, WithOperators):
        return member.genome, member.operators
    return member, None


def check_member(member: object, subject: str) -> None:
    """Refuse what cannot be a part."""
    if not isinstance(member, WithOperators) and (
        isinstance(member, type) or not provides(member, Genome)
    ):
        raise ValueError(
            f"{subject} must be a Float, an Int, a Choice or another genome, got {member!r:.200}"
        )
