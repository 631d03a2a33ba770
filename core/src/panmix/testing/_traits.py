"""Whether a genome's genes are what its standard traits promise."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from panmix.arrays import Genes
from panmix.cube import Box
from panmix.protocols import provides
from panmix.traits import Canonical, Padded, traits_of


def _in_box(genome: Any, x: Any) -> bool:
    table = isinstance(x, np.ndarray) and x.dtype == float and x.shape[1:] == (len(genome.bounds),)
    return table and np.array_equal(Box(genome).fit(x.copy()), x)


def _are_letters(genome: Any, genes: Genes) -> bool:
    whole = genes.ndim == 2 and genes.dtype.kind in "iu"
    return whole and bool(0 <= genes.min() <= genes.max() < genome.letters)


def _are_orderings(genome: Any, genes: Genes) -> bool:
    whole = genes.shape[1:] == (genome.length,) and genes.dtype.kind in "iu"
    return whole and bool((np.sort(genes) == np.arange(genome.length)).all())


def _spell_numbers(genome: Any, genes: Genes) -> bool:
    widths = np.asarray(genome.widths)
    divided = widths.shape == (len(genome.bounds),) and genes.shape[1:] == (widths.sum(),)
    return divided and _in_box(genome, genome.decode(genes))


_PROMISES: dict[str, tuple[Callable[[Any, Genes], bool], str]] = {
    "string": (lambda _, genes: genes.ndim >= 2, "a row"),
    "bits": (lambda _, genes: genes.ndim == 2 and genes.dtype == bool, "a row of bool"),
    "letters": (_are_letters, "a row of integers from 0 to `letters` - 1"),
    "ordering": (_are_orderings, "a permutation of the integers below `length`"),
    "reals": (_in_box, "a row of float64 within `bounds`"),
    "mixed": (_in_box, "a row of float64 within `bounds`, whole at `integers` and `categories`"),
    "fixed-point": (_spell_numbers, "fields of `widths` that decode to floats within `bounds`"),
}


def trait_faults(genome: Any, genes: Genes) -> Iterator[str]:
    """A line for each promise that these genes break."""
    name = type(genome).__name__
    if provides(genome, Padded):
        unused = np.arange(genes.shape[1]) >= genome.lengths(genes)[:, None]
        if not (genes[unused] == genome.padding).all():
            yield f"{name} must fill each slot after an individual's `lengths` with its `padding`"
    if provides(genome, Canonical) and len(genome.canonical(genes)) != len(genes):
        yield f"{name}.canonical must give a row for each individual"
    for trait in traits_of(genome):
        if trait in _PROMISES and not _PROMISES[trait][0](genome, genes):
            yield (
                f"{name} has the trait {trait!r}, so each individual's genes "
                f"must be {_PROMISES[trait][1]}"
            )
