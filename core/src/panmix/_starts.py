"""Reading a run's starting points, in the forms that users have them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from panmix._batches import Columns, individuals
from panmix._genome import Genome
from panmix.arrays import Genes


def encode_starts(start: Any, genome: Genome, example: Any) -> list[Genes]:
    """The genes of one individual or several. `example` is any one individual of the genome."""
    if start is None or (isinstance(start, list) and not start):
        return []
    try:
        return list(genome.encode(as_batch(start, example)))
    except (TypeError, ValueError) as error:
        raise ValueError(f"start does not fit {type(genome).__name__}: {error}") from None


def as_batch(start: Any, example: Any) -> Any:
    """One individual or several, as a sequence of individuals."""
    if hasattr(start, "to_numpy"):
        start = _from_table(start, example)
    if isinstance(start, Mapping):
        nested = (_depth(start[k]) > _depth(example[k]) for k in start if k in example)
        columns = all(isinstance(column, np.ndarray) for column in start.values())
        columns = columns and (not isinstance(example, Mapping) or any(nested))
        return individuals(start) if columns or isinstance(start, Columns) else [start]
    alone = _depth(start) == _depth(example) and not _spelt(start, example)
    return [start] if isinstance(start, str) or alone else start


def _from_table(table: Any, example: Any) -> Any:
    """A data frame has an individual in each row, and a series is one individual."""
    if not isinstance(example, Mapping):
        return table.to_numpy()
    names = table.columns if hasattr(table, "columns") else table.index
    if missing := [name for name in example if name not in names]:
        raise ValueError(f"the table lacks {missing}")
    if not hasattr(table, "columns"):
        return {name: table[name] for name in example}
    return Columns({name: table[name].to_list() for name in example})


def _spelt(start: Any, example: Any) -> bool:
    """Whether these are several individuals written as text, such as ["0110", "1000"]."""
    if _depth(example) != 1 or not all(isinstance(item, str) for item in start):
        return False
    return (
        {len(item) for item in start} == {len(example)}
        and all(not isinstance(item, str) or len(item) == 1 for item in example)
        and len(example) > 1
    )


def _depth(value: Any) -> int:
    """How deeply sequences are nested, going by the first item of each."""
    if not isinstance(value, list | tuple | range) and not getattr(value, "ndim", 0):
        return 0
    return 1 + _depth(next(iter(value), None))
