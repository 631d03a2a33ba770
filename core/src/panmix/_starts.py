"""Reading a run's starting points, in the forms that users have them."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from panmix._batches import Columns, individuals
from panmix._genome import Genome
from panmix.arrays import Genes
from panmix.protocols import provides
from panmix.traits import HasNames


def encode_starts(start: Any, genome: Genome, example: Any) -> list[Genes]:
    """The genes of one individual or several. `example` is any one individual of the genome."""
    if start is None or (isinstance(start, list) and not start):
        return []
    try:
        return list(genome.encode(as_batch(start, genome, example)))
    except (TypeError, ValueError) as error:
        raise ValueError(f"start does not fit {type(genome).__name__}: {error}") from None


def as_batch(start: Any, genome: Genome, example: Any) -> Any:
    """One individual or several, as a sequence of individuals.

    One example cannot show every shape, so what does not fit as it looks is read the other way.
    """
    if hasattr(start, "to_numpy"):
        start = _from_table(start, genome, example)
    if not _looks_alone(start, example):
        several = individuals(start)
        return [start] if not _fits(several, genome) and _fits([start], genome) else several
    if _holds_several(start) and not _fits([start], genome):
        with suppress(ValueError):  # Columns may differ in length.
            if _fits(several := individuals(start), genome):
                return several
    return [start]


def _fits(batch: Any, genome: Genome) -> bool:
    """Whether the first of these is an individual of the genome."""
    try:
        genes = genome.encode([batch[0]])
        return genes.shape == genome.sample(1, np.random.default_rng(0)).shape
    except Exception:  # The error is raised when the batch is encoded.
        return False


def _looks_alone(start: Any, example: Any) -> bool:
    if isinstance(start, Mapping):
        nested = (_depth(start[k]) > _depth(example[k]) for k in start if k in example)
        columns = all(isinstance(column, np.ndarray) for column in start.values())
        columns = columns and (not isinstance(example, Mapping) or any(nested))
        return not columns and not isinstance(start, Columns)
    alone = _depth(start) == _depth(example) and not _spelt(start, example)
    return isinstance(start, str) or alone


def _holds_several(start: Any) -> bool:
    """Whether it is a sequence, or a dict of columns."""
    if isinstance(start, Mapping):
        return all(map(_holds_several, start.values()))
    return _depth(start) > 0


def _from_table(table: Any, genome: Genome, example: Any) -> Any:
    """A data frame has an individual in each row, and a series is one individual."""
    if not isinstance(example, Mapping):
        return table.to_numpy()
    is_frame = hasattr(table, "columns")
    wanted = dict.fromkeys([*example, *(genome.names if provides(genome, HasNames) else ())])
    names = [name for name in wanted if name in (table.columns if is_frame else table.index)]
    columns = Columns(
        {name: table[name].to_list() if is_frame else [table[name]] for name in names}
    )
    lacking = [name for name in wanted if name not in names]
    if lacking and not _fits(individuals(columns), genome):
        raise ValueError(f"the table lacks {lacking}")
    return columns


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
