"""Decoded batches: an array or a list of individuals, or a dict of columns."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from panmix._genome import Genome
from panmix.arrays import Genes


class Columns(dict[Any, Any]):
    """A batch of named variables: a name gives a column, and any other index gives rows.

    >>> x = Columns({"ribs": np.array([3, 4, 5])})
    >>> x["ribs"].tolist(), x[1], x[[0, 2]]
    ([3, 4, 5], {'ribs': 4}, {'ribs': array([3, 5])})
    """

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice | list | np.ndarray):
            return take(self, key)
        if isinstance(key, int | np.integer) and key not in self:
            return individuals(take(self, [key]))[0]
        return super().__getitem__(key)


def decode(genome: Genome, genes: Genes) -> Any:
    """Decode into memory that the objective may edit without harm."""
    return _apart(genome.decode(genes), genes)


def _apart(x: Any, genes: Genes) -> Any:
    if isinstance(x, np.ndarray):
        shared = x is genes or (x.base is not None and np.may_share_memory(x, genes))
        return x.copy() if shared else x
    if isinstance(x, Mapping):
        batch, fresh = Columns(x), set()  # Thousands of columns are views of a few new arrays.
        for name, column in x.items():
            if id(owner := getattr(column, "base", None)) not in fresh:
                batch[name] = _apart(column, genes)
                if type(owner) is np.ndarray and not np.may_share_memory(owner, genes):
                    fresh.add(id(owner))
        return batch
    return x


def individuals(x: Any) -> Sequence[Any]:
    """The individuals of a decoded batch, one after another.

    Args:
        x: A decoded batch. A dict of columns becomes a dict of plain values for each individual.

    >>> individuals({"ribs": np.array([3, 4])})
    [{'ribs': 3}, {'ribs': 4}]
    """
    if isinstance(x, np.ndarray) or not isinstance(x, Mapping):
        return x  # type: ignore[return-value]
    columns = [
        column.tolist() if isinstance(column, np.ndarray) and column.ndim == 1 else column
        for column in map(individuals, x.values())
    ]
    return [dict(zip(x, row, strict=True)) for row in zip(*columns, strict=True)]


def take(x: Any, rows: Any) -> Any:
    """Some rows of a decoded batch, as a batch."""
    if isinstance(x, np.ndarray):
        return x[rows]
    if isinstance(x, Mapping):
        columns: dict[Hashable, Any] = {name: take(column, rows) for name, column in x.items()}
        return Columns(columns)
    return [x[row] for row in np.arange(len(x))[rows].tolist()]
