"""Reading the points whose scores a user already has."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from panmix._batches import decode, individuals
from panmix._composition import walk
from panmix._description import describe
from panmix._genome import Genome
from panmix._layout import Layout
from panmix._population import Population
from panmix._reading import read_scores
from panmix._starts import as_batch
from panmix._trials import Trials
from panmix.protocols import Admitting, Evaluated, provides


def read_known(
    known: Any, genome: Genome, example: Any, layout: Layout
) -> tuple[Population, Layout]:
    """Those that the genome can hold exactly, and the layout of their scores."""
    pair = known.evaluated() if provides(known, Evaluated) else known
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise ValueError(
            "known must be a result, solutions, a store that was read, or a pair (x, scores), "
            f"got {known!r:.200}"
        )
    try:
        x = list(as_batch(pair[0], genome, example))
        answers = read_scores(pair[1], len(x), layout)
    except (TypeError, ValueError) as error:
        raise ValueError(f"known needs individuals with a score for each: {error}") from None
    genes = {}
    for row, individual in enumerate(x):
        with suppress(TypeError, ValueError):
            coded = genome.encode([individual])
            if _is_same(individuals(genome.decode(coded))[0], individual):
                genes[row] = coded[0]
    name = type(genome).__name__
    if x and not genes:
        raise ValueError(f"no known individual is a point of this {name}, such as {x[0]!r:.200}")
    if len(genes) < len(x):
        message = "%d of the %d known individuals are no points of this %s, and are left out"
        logging.getLogger("panmix").warning(message, len(x) - len(genes), len(x), name)
    trials = Trials(np.arange(len(x)), 0, len(layout.signs))
    trials._enter(slice(None), answers)
    scored = trials.population(layout.sign).take(list(genes))
    scored.genes = np.array(list(genes.values()))
    return scored, answers.layout


def admitted(known: Population, genome: Genome, algorithm: object) -> Population:
    """Those that no part of the algorithm rules out."""
    for part in walk(algorithm):
        if len(known) and provides(part, Admitting):
            x = individuals(decode(genome, known.genes))
            known = known.take(np.flatnonzero([part.admits(one) for one in x]))
    return known


def _is_same(a: Any, b: Any) -> bool:
    """Whether coding left an individual as it was, but for the rounding of a logarithm."""
    if isinstance(a, Mapping):
        return all(_is_same(value, b[name]) for name, value in a.items())
    with suppress(TypeError, ValueError):
        if np.asarray(a).dtype.kind in "biuf":
            b = np.array(list(b), float) if isinstance(b, str) else b  # Bits may be spelt out.
            return np.shape(a) == np.shape(b) and np.allclose(a, b, rtol=1e-14, atol=0)
    if isinstance(a, list | tuple | np.ndarray):
        return len(a) == len(b) and all(map(_is_same, a, b))
    if isinstance(b, str) and not isinstance(a, str):  # A store describes options that are objects.
        return describe(a) == b
    return a is b or describe(a) == describe(b)
