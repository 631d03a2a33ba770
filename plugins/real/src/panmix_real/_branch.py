"""Conditional variables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from attrs import evolve, field, frozen

from panmix import individuals
from panmix.arrays import Floats
from panmix_real._choice import Choice
from panmix_real._joined import Inlined, named_points, side_by_side
from panmix_real._parts import Part, check_member, unwrapped
from panmix_real._scalars import encode_named
from panmix_real._space import Member, Space

_ALONE = "branch"


@frozen(slots=False, init=False)
class Branch(Inlined):
    """Conditional variables: a choice among options, each with variables of its own.

    In a `Space`, its name holds the name of the chosen option, and that option's variables join
    the same dict. Those of the other options are left out. Alone, or in a `Repeated`, the chosen
    name is under "branch". A `Batch` gets a list of dicts.

    Args:
        named: The options as a dict, for names that are not identifiers.
        **options: For each, a `Space` of its variables, or None if it has none. Any other genome
            is one variable, which has the option's name.

    >>> import panmix
    >>> from panmix_real import Float, Int, Space
    >>> model = Branch(svr=Space(C=Float(0.01, 1e3, log=True)), knn=Space(k=Int(1, 20)), mean=None)
    >>> error = lambda p: abs(p["k"] - 7) / 20 if p["model"] == "knn" else 1
    >>> panmix.minimize(error, Space(model=model), target=0, seed=1).x
    {'model': 'knn', 'k': 7}
    """

    options: dict[str, Member | None] = field(hash=False)

    def __init__(
        self, named: Mapping[str, Member | None] | None = None, /, **options: Member | None
    ) -> None:
        if isinstance(named, Mapping):
            options = {**named, **options}
        if not options or not isinstance(named, Mapping | None):
            raise ValueError("Branch needs named options, such as Branch(knn=Space(k=Int(1, 9)))")
        for name, option in options.items():
            if option is not None:
                check_member(option, f"Branch's {name!r}")
        object.__setattr__(self, "options", options)

    @property
    def names(self) -> tuple[str, ...]:
        """Every name that an individual can have."""
        return tuple(self._names_as(_ALONE))

    @cached_property
    def _members(self) -> list[Part]:
        """The gene that chooses, and then a space for each option that has variables."""
        (chooser,) = side_by_side({"": Choice(self.options)})
        spaces = {
            name: option if isinstance(unwrapped(option)[0], Space) else Space({name: option})
            for name, option in self.options.items()
            if option is not None
        }
        numbers = {name: number for number, name in enumerate(self.options)}
        return [evolve(chooser, path=(...,))] + [
            evolve(part, columns=part.columns + 1, conditions=((0, numbers[name]),))
            for name, part in zip(spaces, side_by_side(spaces), strict=True)
        ]

    @cached_property
    def _spaces(self) -> list[tuple[Part, Space]]:
        return [(part, part.genome) for part in self._members if isinstance(part.genome, Space)]

    def decode(self, genes: Floats) -> Sequence[dict[str, Any]] | dict[str, Any]:
        return self._decode_as(_ALONE, genes)

    def encode(self, x: Any) -> Floats:
        return self._encode_as(_ALONE, named_points(x, {_ALONE}, self.names))

    def _names_as(self, name: str) -> list[str]:
        inner = dict.fromkeys(key for _, space in self._spaces for key in space.names)
        if name in inner:
            raise ValueError(f"{name!r} names both a Branch and one of its variables: rename one")
        return [name, *inner]

    def _decode_as(self, name: str, genes: Floats) -> list[dict[str, Any]]:
        options = list(self.options)
        points = [{name: options[chosen]} for chosen in genes[:, 0].astype(int).tolist()]
        for part, space in self._spaces:
            if len(rows := np.flatnonzero(part.is_active(genes))):
                own = individuals(space.decode(part.take(genes[rows])))
                for row, variables in zip(rows.tolist(), own, strict=True):
                    points[row].update(variables)
        return points

    def _encode_as(self, name: str, points: Sequence[Mapping[str, Any]]) -> Floats:
        genes = self.sample(len(points), np.random.default_rng(0))  # For the inactive variables.
        genes[:, :1] = encode_named(name, self._members[0].genome, [p[name] for p in points])
        for part, space in self._spaces:
            if len(rows := np.flatnonzero(part.is_active(genes))):
                chosen = (points[row] for row in rows.tolist())
                own = [{k: point[k] for k in space.names if k in point} for point in chosen]
                genes[np.ix_(rows, part.columns)] = encode_named(part.name, space, own)
        return genes
