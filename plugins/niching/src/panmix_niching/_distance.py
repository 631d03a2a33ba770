"""What the `distance` of a component means, for each kind of genome."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from panmix import Context, Genome, Population, individuals
from panmix.arrays import Floats, Genes
from panmix.cube import NUMBERS, UnitCube
from panmix.fields import rule
from panmix.protocols import provides
from panmix.traits import Canonical, traits_of
from panmix_niching._points import Combined, Euclidean, Hamming, Measured, Points, Sets, Slots
from panmix_real import Composite, ItemList, Part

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


def locate(population: Population, distance: Distance, ctx: Context[Any]) -> Points:
    """Place individuals so that, but for a user's function, distances run from 0 to 1."""
    genes = population.genes
    if callable(distance):
        return Measured(np.arange(len(genes)), individuals(ctx.genome.decode(genes)), distance)
    if distance == "objectives":
        return _by_scores(population.scores)
    if distance == "genotype" and genes.dtype.kind != "f" and "subset" not in traits_of(ctx.genome):
        return Hamming(canonical(genes, ctx.genome))
    return locate_genes(genes, ctx)


def locate_genes(genes: Genes, ctx: Context[Any]) -> Points:
    """Place individuals by their phenotypes."""
    genome, traits = ctx.genome, set(traits_of(ctx.genome))
    if traits & {"composite", "conditional"} and provides(genome, Composite):
        parts = [
            _part(genes, part, ctx.child(i, part.genome)) for i, part in enumerate(genome.parts)
        ]
        return Combined(np.arange(len(genes)), parts)
    if "list" in traits and provides(genome, ItemList):
        return Combined(np.arange(len(genes)), [_items(genes, genome, ctx)])
    if "subset" in traits:
        return Sets(genes)
    if traits.intersection(NUMBERS):
        return _in_unit_cube(genes, UnitCube.of(ctx, categories=True))
    x = _variables(genes, genome)
    if x.dtype == bool or traits & _LABELS:
        return Hamming(x)
    if "ranges" not in ctx.scratch:
        survey = ctx.genome.sample(_SURVEY, np.random.default_rng(0))
        ctx.scratch["ranges"] = _ranges(_variables(survey, ctx.genome))
    return Euclidean(_relative(x, ctx.scratch["ranges"]))


def canonical(genes: Genes, genome: object) -> Genes:
    """A row for each individual, the same for all its codings."""
    rows = genome.canonical(genes) if provides(genome, Canonical) else genes
    return rows.reshape(len(genes), -1)


def _part(genes: Genes, part: Part, ctx: Context[Any]) -> Slots:
    points = locate_genes(part.take(genes), ctx)
    return Slots(points, part.is_active(genes)[:, None], len(part.columns))


def _items(genes: Genes, genome: ItemList, ctx: Context[Any]) -> Slots:
    """Unused slots are filled with some item, since their padding need not be one."""
    used = np.arange(genes.shape[1]) < genome.lengths(genes)[:, None]
    items = genome.item_genome.sample(1, np.random.default_rng(0)).repeat(used.size, axis=0)
    items[used.ravel()] = genome.packing.unpack(genes[used, 1:])
    return Slots(locate_genes(items, ctx.child("item", genome.item_genome)), used, 1)


def _in_unit_cube(genes: Genes, cube: UnitCube) -> Points:
    """Each option of a category gets an axis, so that any two are a whole range apart."""
    points, unordered = cube.points(genes), cube.box.unordered[cube.axes]
    if unordered.any():
        options = [(c[:, None] == np.unique(c)) / math.sqrt(2) for c in points.T[unordered]]
        points = np.hstack([points[:, ~unordered], *options])
    return Euclidean(points / math.sqrt(cube.size) if cube.size else np.zeros((len(genes), 1)))


def _variables(genes: Genes, genome: Genome) -> Genes:
    """The decoded individuals as a table of numbers, or else their genes."""
    x = _table(genome.decode(genes))
    return x if x.dtype.kind in "bfiu" else canonical(genes, genome)


def _table(batch: Any) -> Genes:
    """A batch as one row for each individual, or as objects if it has no such form."""
    if isinstance(batch, Mapping):
        return np.hstack([_table(column) for column in batch.values()])
    if not isinstance(batch, np.ndarray):
        return np.empty((len(batch), 1), object)
    return batch.reshape(len(batch), -1)


def _ranges(x: Genes) -> Floats:
    return np.array([x.min(axis=0), x.max(axis=0)], float)


def _relative(x: Genes, ranges: Floats) -> Floats:
    """Scaled so that the box of the ranges has a diagonal of 1."""
    low, high = ranges / 2  # Halves have a finite difference.
    shares: Floats = (x / 2 - low) / np.where(high > low, high - low, np.inf)
    return shares / math.sqrt(int((high > low).sum()) or 1)


def _by_scores(scores: Floats) -> Points:
    sound = np.isfinite(scores[:, 0])
    ranges = _ranges(scores[sound] if sound.any() else np.zeros_like(scores))
    return Euclidean(_relative(np.where(sound[:, None], scores, ranges[0]), ranges))
