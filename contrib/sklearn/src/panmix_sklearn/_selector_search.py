"""The search behind FeatureSelector: a GA on subsets that never proposes one twice."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import combinations
from typing import Any, ClassVar

import numpy as np
from attrs import frozen

from panmix import GA, Context, Evaluator, Population, Result, maximize
from panmix.arrays import Floats, Indices, Mask
from panmix_operators import Tournament, Truncation, Uniform


def search(score: Evaluator, relevance: Floats, most: int, evaluations: int, seed: int) -> Result:
    """Maximise a score of masks over subsets of 1 to `most` features, trying all if they are few.

    Features of higher `relevance` are tried oftener, and those that lack any are still tried.
    """
    rank = np.searchsorted(np.sort(-relevance), -relevance)
    favoured = 1 / (rank + 3)
    genome = Subsets(favoured / favoured.mean() + 0.5, most)
    size = min(max(evaluations // 25, 6), 60)
    if genome.count(up_to=evaluations + 1) <= evaluations:
        start = list(genome.everything())
        evaluations = len(start)
    else:
        start = genome.first(min(2 * size, evaluations), np.random.default_rng(seed))
    ga = GA(
        size=size,
        fitness=FewerFirst(),
        selection=Tournament(size=2),
        operators=[Uniform(rate=0.5), Untried(np.array(start))],
        replacement=Truncation(children=2 * (size // 3)),
    )
    return maximize(score, genome, ga, evaluations=evaluations, start=start, seed=seed)


def _draw(weights: Floats, among: Mask, count: int, rng: np.random.Generator) -> Indices:
    """A weighted sample without replacement: the first to arrive in a race of exponentials."""
    places = np.flatnonzero(among)
    arrivals = rng.standard_exponential(len(places)) / weights[places]
    return places[np.argsort(arrivals, kind="stable")[:count]]


def _key(mask: Mask) -> str:
    return np.packbits(mask).tobytes().hex()


@frozen(eq=False)
class Subsets:
    """Masks that hold 1 to `most` features, which are drawn in proportion to `weights`."""

    traits: ClassVar = ("string",)
    weights: Floats
    most: int

    def sample(self, n: int, rng: np.random.Generator) -> Mask:
        masks = np.zeros((n, len(self.weights)), bool)
        for mask in masks:
            mask[_draw(self.weights, ~mask, int((self.most + 1) ** rng.random() ** 0.5), rng)] = 1
        return masks

    def decode(self, genes: Mask) -> Mask:
        return genes

    def encode(self, x: Any) -> Mask:
        return np.array(x, bool)

    def count(self, up_to: int) -> int:
        """How many subsets there are, or `up_to` if that is fewer."""
        total = 0
        for size in range(1, self.most + 1):
            if (total := total + math.comb(len(self.weights), size)) >= up_to:
                return up_to
        return total

    def everything(self) -> Iterator[Mask]:
        features = np.arange(len(self.weights))
        for size in range(1, self.most + 1):
            yield from (np.isin(features, chosen) for chosen in combinations(features, size))

    def first(self, n: int, rng: np.random.Generator) -> list[Mask]:
        """`n` distinct subsets: the most relevant features in several numbers, then samples."""
        rank = np.argsort(np.argsort(-self.weights, kind="stable"))
        sizes = np.geomspace(self.most, 1, max(n // 3, 1)).round()
        masks = {_key(mask): mask for mask in rank < sizes[:, None]}
        while len(masks) < n:
            mask = self.sample(1, rng)[0]
            masks[_key(mask)] = mask
        return list(masks.values())

    def edit(self, mask: Mask, rng: np.random.Generator) -> None:
        """Add, drop or swap features: mostly one, and up to a fifth of a large subset."""
        size = int(mask.sum())
        step = int((size / 5 + 1) ** rng.random())
        drop, add = ((step, 0), (0, step), (step, step))[rng.integers(3)]
        after = min(max(size - drop + add, 1), self.most)
        add = min(max(add, after - size), len(mask) - size)
        added = _draw(self.weights, ~mask, add, rng)
        mask[_draw(1 / self.weights, mask, size + add - after, rng)] = False
        mask[added] = True


@frozen(eq=False)
class Untried:
    """Edits each child until it is within the cap, not in `first`, and never proposed before."""

    arity = 1
    first: Mask

    def vary(self, families: Mask, ctx: Context[Subsets]) -> Mask:
        genome = ctx.genome
        if "tried" not in ctx.state:
            ctx.state["tried"] = dict.fromkeys(map(_key, self.first))
        tried = ctx.state["tried"]
        # There may be more children than untried subsets. The budget ends before the rest.
        left = genome.count(up_to=len(tried) + len(families)) - len(tried)
        for mask in families[:left, 0]:
            while not 1 <= mask.sum() <= genome.most or _key(mask) in tried:
                genome.edit(mask, ctx.rng)
            tried[_key(mask)] = None
        return families


class FewerFirst:
    """Ranks by score and, where scores are equal, prefers the smaller subset."""

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        return np.argsort(np.lexsort((-population.genes.sum(axis=1), fitness))).astype(float)
