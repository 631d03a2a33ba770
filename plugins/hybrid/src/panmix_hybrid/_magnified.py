"""Searching by orders of magnitude, where bounds are far wider than the answer."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Algorithm, Context, Nested, Population, Steps, check_fit, intercept
from panmix.arrays import Floats, Mask
from panmix.cube import Box
from panmix.fields import component
from panmix.protocols import provides
from panmix.traits import STANDARD, Bounded, Confining, traits_of

_WIDE = 10_000


class _AsinhGenome:
    """A genome with each wide variable x replaced by asinh(x)."""

    def __init__(self, genome: Bounded) -> None:
        box = Box(genome)
        self._genome, self._wide, self._limits = genome, Magnified.wide(genome), (box.low, box.high)
        self.traits = tuple(trait for trait in traits_of(genome) if trait in STANDARD)
        self.integers = np.flatnonzero(box.whole & ~box.unordered).tolist()
        self.categories = np.flatnonzero(box.unordered).tolist()
        self._low, self._high = self.inwards(np.array(self._limits))
        self.bounds = tuple(zip(self._low.tolist(), self._high.tolist(), strict=True))

    def inwards(self, genes: Floats) -> Floats:
        return np.where(self._wide, np.arcsinh(genes), genes)

    def outwards(self, genes: Floats) -> Floats:
        outer: Floats = np.sinh(genes, out=genes.copy(), where=self._wide).clip(*self._limits)
        return outer

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        usual, centre = self.inwards(self._genome.sample(n, rng)), np.clip(0, self._low, self._high)
        even = rng.uniform(self._low, self._high, usual.shape)
        # One factor shrinks all of an individual's variables, or hardly any would be small in all.
        small = centre + (even - centre) * rng.random((n, 1)) ** 3
        return np.where(self._wide & (rng.random((n, 1)) < 0.5), small, usual)

    def decode(self, genes: Floats) -> Any:
        return self._genome.decode(self.outwards(genes))

    def encode(self, x: Any) -> Floats:
        return self.inwards(self._genome.encode(x))

    def confine(self, genes: Floats) -> Floats:
        inside = np.clip(genes, self._low, self._high)
        if not provides(self._genome, Confining):
            return Box(self).fit(inside)
        return np.where(self._wide, inside, self._genome.confine(self.outwards(inside)))


@frozen
class Magnified:
    """An asinh transform: runs an algorithm on the magnitudes of wide variables (Johnson, 1949).

    Choose it where bounds such as ±1e9 mean "any", so that the answer is lost in a speck of the
    box. The algorithm sees asinh(x), which is x up to about 1 and its logarithm beyond, for each
    float whose width is over 10,000 times both 1 and its least magnitude. Half of the samples are
    drawn as usual, and half at all scales down to 1.

    Args:
        algorithm: The search that works on the transformed variables.

    >>> from panmix import minimize
    >>> from panmix_hybrid import CMA
    >>> from panmix_real import Real
    >>> box, f = Real([(-1e30, 1e30)] * 2), lambda x: abs(x - 3).sum()
    >>> minimize(f, box, Magnified(CMA()), evaluations=999, seed=1).x.round(4)
    array([3., 3.])
    """

    needs: ClassVar = ("reals", "mixed")
    multiobjective: ClassVar = False
    revision: ClassVar = 1
    algorithm: Algorithm = field(validator=component("start", "step"))

    @staticmethod
    def wide(genome: Bounded) -> Mask:
        """Which of a genome's variables would be magnified.

        Args:
            genome: One with the trait "reals" or "mixed".
        """
        box = Box(genome)
        least = np.maximum(np.maximum(box.low, -box.high), 1)
        wide: Mask = (box.width / _WIDE > least) & ~box.whole
        return wide

    def check(self, ctx: Context[Bounded]) -> None:
        check_fit(self.algorithm, _slot(ctx))

    def start(self, ctx: Context[Bounded]) -> Steps:
        slot, ctx.state["starts"] = _slot(ctx), ctx.starts.copy()
        ctx.starts[:] = map(ctx.scratch["scaled"].inwards, ctx.starts)
        return _translated(Nested(self.algorithm, slot).start(), ctx)

    def step(self, population: Population, ctx: Context[Bounded]) -> Steps:
        slot, scaled, own = _slot(ctx), ctx.scratch["scaled"], ctx.state["population"]
        # The way in and out rounds, so only a population that another has changed takes it.
        if not np.array_equal(population.genes, _outwards(own.genes, ctx)):
            own = population.with_genes(scaled.inwards(population.genes))
        return _translated(Nested(self.algorithm, slot).step(own), ctx)


def _slot(ctx: Context[Bounded]) -> Context:
    if "scaled" not in ctx.scratch:
        ctx.scratch["scaled"] = _AsinhGenome(ctx.genome)
    return ctx.child("algorithm", ctx.scratch["scaled"])


def _outwards(genes: Floats, ctx: Context[Bounded]) -> Floats:
    """The genome's own genes, with the starting points exactly as they were given."""
    scaled, scratch = ctx.scratch["scaled"], ctx.scratch
    if "starts" not in scratch:
        scratch["starts"] = {
            scaled.inwards(start).tobytes(): start for start in ctx.state["starts"]
        }
    outer: Floats = scaled.outwards(genes)
    for row in range(len(genes) if scratch["starts"] else 0):
        outer[row] = scratch["starts"].get(genes[row].tobytes(), outer[row])
    return outer


def _translated(steps: Steps, ctx: Context[Bounded]) -> Steps:
    def ask(genes: Floats) -> Steps:
        return (yield _outwards(genes, ctx)).with_genes(genes)

    own = ctx.state["population"] = yield from intercept(steps, ask)
    return own.with_genes(_outwards(own.genes, ctx))
