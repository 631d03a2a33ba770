"""Partition coefficients: the Walsh transform of a function of bits."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from panmix import Context, Evaluator, Genome, as_evaluator
from panmix.arrays import Floats, Genes
from panmix.draws import blocks
from panmix.traits import traits_of
from panmix_schemata._schema import Schema, as_schema

MOST_BITS = 26
_BITS_AT_ONCE = 4


def _check_length(length: int, most: int) -> None:
    if length > most:
        raise ValueError(
            f"this works through every string, so it takes at most {most} bits, got {length}: "
            "study a shorter string, or fix some of its bits"
        )


def read_table(values: ArrayLike, most: int = MOST_BITS) -> tuple[Floats, int]:
    """One finite number for each string of bits, and the strings' length."""
    given = values if isinstance(values, range) else np.asarray(values)
    size = len(given) if isinstance(given, range) or given.ndim == 1 else 0
    if size < 2 or size & (size - 1):
        raise ValueError(
            f"expected a row of 2**length numbers, as from `tabulate`, got {values!r:.200}"
        )
    _check_length(length := size.bit_length() - 1, most)
    table = np.asarray(given, float)
    if len(odd := np.flatnonzero(~np.isfinite(table))):
        raise ValueError(f"every value must be finite, got {table[odd[0]]} for {odd[0]:0{length}b}")
    return table, length


def tabulate(objective: Callable[[Any], Any] | Evaluator, genome: Genome) -> Floats:
    """An objective's value for every string of a genome, from 0…0 to 1…1.

    Args:
        objective: A function of one individual, a `Batch` or another evaluator, which gives one
            number for each.
        genome: A string of at most 26 bits.

    >>> from panmix_binary import Unsigned
    >>> tabulate(lambda x: x[0] ** 2, Unsigned(2))
    array([0., 1., 4., 9.])
    """
    if "bits" not in traits_of(genome):
        raise ValueError(f"the genome must be a string of bits, got {type(genome).__name__}")
    ctx = Context(genome, seed=0)
    _check_length(length := genome.sample(1, ctx.rng).shape[1], MOST_BITS)
    evaluator = as_evaluator(objective)
    values = np.empty(1 << length)
    for block in blocks(len(values), length, 1 << 20):
        numbers = np.arange(*block.indices(len(values)), dtype=np.uint32) << (32 - length)
        octets = numbers.astype(">u4").view(np.uint8).reshape(-1, 4)
        strings = np.unpackbits(octets, axis=1, count=length).view(bool)
        for rows, scores in evaluator.evaluate(genome.decode(strings), ctx):
            part = values[block]
            try:
                part[rows] = np.asarray(scores, float).reshape(len(part[rows]))
            except (TypeError, ValueError):
                raise ValueError(
                    f"the objective must give one number for each string, got {scores!r:.200}"
                ) from None
    return values


def _transform(table: Floats, length: int, kernel: Floats) -> Floats:
    """Apply a 2 × 2 kernel along every bit: a product takes the last few and puts them first."""
    for done in range(0, length, _BITS_AT_ONCE):
        matrix: Genes = kernel
        for _ in range(1, min(_BITS_AT_ONCE, length - done)):
            matrix = np.kron(matrix, kernel)
        table = (matrix @ table.reshape(-1, len(matrix)).T).ravel()
    return table


def partition_coefficients(values: ArrayLike) -> Floats:
    """Holland's partition coefficients, by the fast Walsh transform (Bethke, 1981).

    Coefficient j is what the bits that are set in j add together, where an even number of them are
    zeros. The last bit of a string is the lowest. Walsh's own signs differ for an odd number of
    bits. There are at most 26 bits.

    Args:
        values: One for each string, from 0…0 to 1…1, as `tabulate` gives them.

    >>> partition_coefficients(np.arange(8) ** 2).tolist()
    [17.5, 3.5, 7.0, 1.0, 14.0, 2.0, 4.0, 0.0]
    """
    return _transform(*read_table(values), np.array([[0.5, 0.5], [-0.5, 0.5]]))


def from_coefficients(coefficients: ArrayLike) -> Floats:
    """The value of every string: the inverse of `partition_coefficients`, for designing problems.

    Args:
        coefficients: One for each of the 2**length partitions.

    >>> from_coefficients([2, 0, 0, 1]).tolist()
    [3.0, 1.0, 1.0, 3.0]
    """
    return _transform(*read_table(coefficients), np.array([[1.0, -1.0], [1.0, 1.0]]))


def schema_average(coefficients: ArrayLike, schema: Schema | str) -> float:
    """The mean value of a schema's strings, from the 2**order coefficients that bear on it.

    Args:
        coefficients: As `partition_coefficients` gives them.
        schema: Of 0, 1 and `*`.

    >>> schema_average(partition_coefficients(np.arange(8) ** 2), "**0")
    14.0
    """
    schema, table = as_schema(schema), np.asarray(coefficients)
    if table.shape != (2 ** len(schema),) or (schema.values > 1).any():
        raise ValueError(
            f"the schema must be of 0, 1 and *, with 2**length coefficients, got {schema!r:.200} "
            f"and the shape {table.shape}"
        )
    for bit in schema.pattern:
        without, within = table.reshape(2, -1)
        table = without if bit is None else without + (2.0 * bit - 1) * within
    return float(table[0])
