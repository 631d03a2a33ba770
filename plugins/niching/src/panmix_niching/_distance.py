"""What the `distance` of a component means, for each kind of genome."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from panmix import Context, Genome, Population, individuals
from panmix.arrays import Floats, Genes
from panmix.fields import rule
from panmix_niching._points import Euclidean, Hamming, Measured, Points

Distance: TypeAlias = str | Callable[[Any, Any], float]

_KINDS = ("phenotype", "genotype", "objectives")
_LABELS = {"letters", "ordering", "ordinal", "adjacency"}  # Their integers have no size.
_SURVEY = 2000


def _takes_two(function: Any) -> bool:
    try:
        inspect.signature(function).bind("a", "b")
    except TypeError:
        return False
    except ValueError:  # Some built-in functions do not tell.
        return True
    return True


is_distance = rule(
    lambda value: _takes_two(value) or (isinstance(value, str) and value in _KINDS),
    f"one of {', '.join(map(repr, _KINDS))}, or a function of two individuals",
)


def locate(population: Population, distance: Distance, ctx: Context) -> Points:
    """Place individuals so that, but for a user's function, distances run from 0 to 1."""
    genes = population.genes
    if callable(distance):
        return Measured(np.arange(len(genes)), individuals(ctx.genome.decode(genes)), distance)
    if distance == "objectives":
        return _by_scores(population.scores)
    if distance == "genotype" and genes.dtype.kind != "f":
        return Hamming(_table(genes))
    traits = set(getattr(ctx.genome, "traits", ()))
    if "mixed" in traits:
        return _mixed(genes, ctx.genome)
    x = _table(ctx.genome.decode(genes))
    if x.dtype.kind not in "bfiu":
        return Hamming(_table(genes))
    if x.dtype == bool or traits & _LABELS:
        return Hamming(x)
    if "ends" not in ctx.scratch:
        ctx.scratch["ends"] = _range(ctx.genome, x.shape[1])
    return Euclidean(_relative(x, ctx.scratch["ends"]))


def _table(batch: Any) -> Genes:
    """A batch as one row for each individual, or as objects if it has no such form."""
    if isinstance(batch, Mapping):
        return np.hstack([_table(column) for column in batch.values()])
    if not isinstance(batch, np.ndarray):
        return np.empty((len(batch), 1), object)
    return batch.reshape(len(batch), -1)


def _range(genome: Genome, width: int) -> Floats:
    """The ends of each decoded variable: the genome's bounds, or those of a fixed sample."""
    bounds = np.array(getattr(genome, "bounds", ()), float).T
    if bounds.shape == (2, width):
        return bounds
    return _ends(_table(genome.decode(genome.sample(_SURVEY, np.random.default_rng(0)))))


def _ends(x: Genes) -> Floats:
    return np.array([x.min(axis=0), x.max(axis=0)], float)


def _relative(x: Genes, ends: Floats) -> Floats:
    """Scaled so that the box between the ends has a diagonal of 1."""
    low, high = ends / 2  # Halves have a finite difference.
    relative: Floats = (x / 2 - low) / np.where(high > low, high - low, np.inf) * _side(ends)
    return relative


def _side(ends: Floats) -> float:
    """That of a cube with a diagonal of 1, and an axis for each variable that varies."""
    return 1 / math.sqrt(int((ends[1] > ends[0]).sum()) or 1)


def _by_scores(scores: Floats) -> Points:
    sound = np.isfinite(scores[:, 0])
    ends = _ends(scores[sound] if sound.any() else np.zeros_like(scores))
    return Euclidean(_relative(np.where(sound[:, None], scores, ends[0]), ends))


def _mixed(genes: Genes, genome: Any) -> Points:
    """Each option of a category gets an axis, so that any two are a whole range apart."""
    ends, categories = np.array(genome.bounds).T, list(genome.categories)
    numbers = np.delete(_relative(genes, ends), categories, axis=1)
    options = [genes[:, [k]] == np.unique(genes[:, k]) for k in categories]
    return Euclidean(np.hstack([numbers, *(_side(ends) / 2**0.5 * axes for axes in options)]))
