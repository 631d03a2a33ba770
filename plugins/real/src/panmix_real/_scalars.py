"""The single variables of a space, handled together so that thousands cost little."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Genome, individuals
from panmix.arrays import Floats, Genes, Indices
from panmix.fields import Bounds
from panmix_real._bounded import Boxed
from panmix_real._variables import Variable


def encode_named(name: object, genome: Genome, values: list[Any]) -> Genes:
    """Encode the values of one part, and name it in any error."""
    try:
        return genome.encode(values)
    except (TypeError, ValueError) as error:
        raise ValueError(f"for {name!r}, {error}") from None


@frozen(slots=False)
class Scalars(Boxed):
    """Named variables of one gene each."""

    traits: ClassVar = ("string", "mixed")
    variables: dict[str, Variable] = field(hash=False)

    @cached_property
    def bounds(self) -> Bounds:  # type: ignore[override]
        return tuple(variable.bounds[0] for variable in self.variables.values())

    @cached_property
    def integers(self) -> tuple[int, ...]:
        return tuple(i for i, v in enumerate(self.variables.values()) if v.integers)

    @cached_property
    def categories(self) -> tuple[int, ...]:
        return tuple(i for i, v in enumerate(self.variables.values()) if v.categories)

    @cached_property
    def _groups(self) -> list[tuple[Variable, Indices, list[str]]]:
        """The variables that decode alike: one of them, and the positions and names of all."""
        groups: dict[Hashable, tuple[Variable, list[int], list[str]]] = {}
        for position, (name, variable) in enumerate(self.variables.items()):
            _, positions, names = groups.setdefault(variable._coding, (variable, [], []))
            positions.append(position)
            names.append(name)
        return [(one, np.array(positions), names) for one, positions, names in groups.values()]

    def decode(self, genes: Floats) -> dict[str, Any]:
        return self.decode_into(self.variables.copy(), genes)

    def decode_into(self, columns: dict[str, Any], genes: Floats) -> dict[str, Any]:
        """Put each variable's values in a dict that has the names, and so keeps their order."""
        for variable, positions, names in self._groups:
            table = variable.decode(genes.T[positions]).reshape(len(names), len(genes))
            columns.update(zip(names, table, strict=True))
        return columns

    def encode(self, x: Any) -> Floats:
        points = individuals(x)
        return np.hstack([
            encode_named(name, variable, [point[name] for point in points])
            for name, variable in self.variables.items()
        ])  # fmt: skip

    def canonical(self, genes: Floats) -> Floats:
        rounding = [(v, positions) for v, positions, _ in self._groups if v._rounds]
        rows = genes.copy() if rounding else genes
        for variable, positions in rounding:
            rows[:, positions] = variable.canonical(genes[:, positions])
        return rows
