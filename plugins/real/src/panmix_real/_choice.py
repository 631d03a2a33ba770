"""A variable that takes one of several options."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix.arrays import Floats, Genes
from panmix.fields import Bounds, flag
from panmix_real._options import Options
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

    One evaluation cannot alter an option for the next. Each gets its own copy of a list, a dict,
    a set, an array or a dataclass; an array over 64 KiB is read-only instead. Functions, classes,
    enums, estimators and other objects that are compared by identity arrive as themselves,
    and a change to such an object stops the run with an error.

    Args:
        options: A list of any objects.
        ordered: Whether neighbours in the list are alike, as sizes in a catalogue are.
        copy: True also copies objects that are compared by identity, as an objective that fits an
            estimator needs. False hands out every option itself, unchecked.

    >>> import panmix
    >>> panmix.maximize(len, Choice(["tin", "titanium", "steel"]), evaluations=30, seed=1).x
    'titanium'
    """

    options: tuple[Any, ...] = field(converter=_as_options)
    ordered: bool = field(default=False, validator=flag)
    copy: bool | None = field(default=None, validator=optional(flag))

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
        return self.copy, *map(id, self.options)

    @cached_property
    def _options(self) -> Options:
        return Options(self.options, self.copy)

    def _values(self, genes: Floats) -> Genes:
        return self._options.take(genes.astype(np.intp))

    def _gene(self, value: Any) -> float:
        return self._options.index(value)
