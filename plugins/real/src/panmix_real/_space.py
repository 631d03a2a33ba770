"""Named variables and parts of any kinds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from attrs import field, frozen

from panmix import Genome, individuals
from panmix.arrays import Floats
from panmix_real._joined import Inlined, Joined, named_points, side_by_side
from panmix_real._packing import Packing
from panmix_real._parts import Composite, Part, WithOperators, check_member
from panmix_real._scalars import Scalars, encode_named
from panmix_real._variables import Variable

Member = Genome[Any] | WithOperators


@frozen(slots=False, init=False)
class Space(Joined):
    """Search space of named parts: `Float`, `Int`, `Choice` or any other genome, nested at will.

    The objective gets a dict. A `Batch` gets a dict of columns, or a list of dicts if a part is a
    `Branch`. While all parts are numbers within bounds, the space is searched as one vector.
    Otherwise each part is varied by its own operators, which `WithOperators` can set.

    Args:
        named: The parts as a dict, for names that are not identifiers.
        **variables: The parts as keywords.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_real import Choice, Int
    >>> space = Space(ribs=Int(1, 12), alloy=Choice(["steel", "tin"]), holes=Bits(2))
    >>> mass = lambda p: abs(p["ribs"] - 4) + len(p["alloy"]) - p["holes"].sum()
    >>> panmix.minimize(mass, space, target=1, seed=1).x
    {'ribs': 4, 'alloy': 'tin', 'holes': array([ True,  True])}
    """

    variables: dict[str, Member] = field(hash=False)

    def __init__(self, named: Mapping[str, Member] | None = None, /, **variables: Member) -> None:
        if isinstance(named, Mapping):
            variables = {**named, **variables}
        if not variables or not isinstance(named, Mapping | None):
            raise ValueError(
                "Space needs named variables, such as Space(width=Float(0, 1)). "
                "For an option of a Branch that has none, write None"
            )
        for name, variable in variables.items():
            check_member(variable, f"Space's {name!r}")
        object.__setattr__(self, "variables", variables)
        if twice := [name for name, count in Counter(self.names).items() if count > 1]:
            raise ValueError(
                f"the variables of a Branch join those of its Space, which would then have "
                f"{twice[0]!r} twice: rename one, or put the Branch in a Space of its own"
            )

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Every name that an individual can have, those inside a `Branch` included."""
        names: list[str] = []
        for name, member in zip(self.variables, self._members, strict=True):
            genome = member.genome
            names += genome._names_as(name) if isinstance(genome, Inlined) else [name]
        return tuple(names)

    @cached_property
    def _members(self) -> list[Part]:
        return side_by_side(self.variables)

    @cached_property
    def _others(self) -> dict[str, Part]:
        """The members that are not handled together as scalars."""
        members = zip(self.variables, self._members, strict=True)
        return {
            k: m for k, m in members if m.given is not None or not isinstance(m.genome, Variable)
        }

    @cached_property
    def _scalars(self) -> Part | None:
        variables, columns = {}, []
        for name, member in zip(self.variables, self._members, strict=True):
            if name not in self._others and isinstance(member.genome, Variable):
                variables[name] = member.genome
                columns.append(member.columns[0])
        packing = Packing((len(columns),), np.dtype(float))
        return Part((...,), Scalars(variables), np.array(columns), packing) if columns else None

    @cached_property
    def _blocks(self) -> list[Part]:
        return [*([self._scalars] if self._scalars else []), *self._others.values()]

    def decode(self, genes: Floats) -> dict[str, Any] | list[dict[str, Any]]:
        columns: dict[str, Any] = self.variables.copy()
        if self._scalars and isinstance(scalars := self._scalars.genome, Scalars):
            scalars.decode_into(columns, genes[:, self._scalars._at])
        inlined = set()
        for name, part in self._others.items():
            if isinstance(part.genome, Inlined):
                columns[name] = part.genome._decode_as(name, part.take(genes))
                inlined.add(name)
            else:
                columns[name] = part.genome.decode(part.take(genes))
        return [_flat(point, inlined) for point in individuals(columns)] if inlined else columns

    def encode(self, x: Any) -> Floats:
        points = named_points(x, self.variables.keys(), self.names)
        genes = np.empty((len(points), self._width))
        if self._scalars:
            self._scalars.put(genes, self._scalars.genome.encode(points))
        for name, part in self._others.items() if points else ():
            if isinstance(part.genome, Inlined):
                part.put(genes, part.genome._encode_as(name, points))
            else:
                part.put(genes, encode_named(name, part.genome, [point[name] for point in points]))
        return genes


def _flat(point: dict[str, Any], inlined: set[str]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in point.items():
        flat.update(value if name in inlined else {name: value})
    return flat


def numeric_part(genome: Composite) -> Part | None:
    """All the numbers within bounds of a composite genome, as one "mixed" part, if it has any.

    A local optimiser can climb them together while the other parts stay as they are. It holds
    inactive numbers too, and the options of each `Branch`.

    Args:
        genome: A `Space`, a `Branch` or another composite genome.

    >>> from panmix_binary import Bits
    >>> from panmix_real import Int, Real
    >>> space = Space(ribs=Int(1, 9), holes=Bits(8), size=Real([(0, 2)]))
    >>> numeric_part(space).genome.bounds
    ((1.0, 9.0), (0.0, 2.0))
    """
    if not (parts := [part for part in genome.parts if part.numeric]):
        return None
    numbers = Space({str(i): part.genome for i, part in enumerate(parts)})
    return Part((), numbers, np.concatenate([part.columns for part in parts]), Packing.of(numbers))
