"""A variable that takes one of several options."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from attrs import field, frozen

from panmix.arrays import Floats, Genes
from panmix.fields import Bounds, flag
from panmix_real._variables import Variable


def _as_options(options: Iterable[Any]) -> tuple[Any, ...]:
    # A set's order, and so a seed's result, would differ from one process to the next.
    ordered = isinstance(options, Iterable) and not isinstance(options, str | set | frozenset)
    if ordered and (kept := tuple(options.tolist() if hasattr(options, "tolist") else options)):
        return kept
    raise ValueError(f"Choice's options must be a list of one or more, got {options!r:.200}")


@frozen(slots=False)
class Choice(Variable):
    """Categorical or ordinal variable, for a `Space` or alone: one of several options.

    Args:
        options: A list of any objects.
        ordered: Whether neighbours in the list are alike, as sizes in a catalogue are.

    >>> import panmix
    >>> panmix.maximize(len, Choice(["tin", "titanium", "steel"]), evaluations=30, seed=1).x
    'titanium'
    """

    options: tuple[Any, ...] = field(converter=_as_options)
    ordered: bool = field(default=False, validator=flag)

    @property
    def bounds(self) -> Bounds:  # type: ignore[override]
        """Those of its gene, the option's index."""
        return ((0.0, len(self.options) - 1.0),)

    @property
    def integers(self) -> tuple[int, ...]:
        """(0,) if the options have an order."""
        return (0,) if self.ordered else ()

    @property
    def categories(self) -> tuple[int, ...]:
        """(0,) if they have none."""
        return () if self.ordered else (0,)

    @property
    def _coding(self) -> Hashable:
        return tuple(map(id, self.options))

    @cached_property
    def _column(self) -> Genes:
        plain = set(map(type, self.options)) in ({bool}, {int}, {float})
        if plain and (column := np.array(self.options)).dtype == type(self.options[0]):
            return column
        return np.fromiter(self.options, object)

    def _values(self, genes: Floats) -> Genes:
        return self._column[genes.astype(np.intp)]

    def _gene(self, value: Any) -> float:
        equal = [i for i, option in enumerate(self.options) if _equal(option, value)]
        if not equal:
            raise ValueError(f"{value!r:.100} is not one of {self.options!r:.200}")
        return min(equal, key=lambda i: type(self.options[i]) is not type(value))  # True == 1


def _equal(a: Any, b: Any) -> bool:
    arrays = isinstance(a, np.ndarray) or isinstance(b, np.ndarray)
    return a is b or bool(np.array_equal(a, b) if arrays else a == b)
