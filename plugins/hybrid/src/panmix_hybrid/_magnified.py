"""Searching by orders of magnitude, where bounds are far wider than the answer."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from attrs import evolve, field, frozen

from panmix import Algorithm, Context, Nested, Population, Steps, check_fit, intercept
from panmix.arrays import Floats, Mask
from panmix.fields import component

_WIDE = 10_000


class _Lens:
    """A genome with each wide variable x replaced by asinh(x)."""

    def __init__(self, genome: Any) -> None:
        self._genome, self.traits = genome, genome.traits
        self.integers = getattr(genome, "integers", ())
        self.categories = getattr(genome, "categories", ())
        self._wide = Magnified.wide(genome)
        self._limits = np.array(genome.bounds, float).T
        self._low, self._high = self.inwards(self._limits)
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
        return np.where(self._wide, inside, self._genome.confine(genes))


@frozen
class Magnified:
    """Runs an `algorithm` on the orders of magnitude of wide variables (Johnson, 1949).

    Bounds such as ±1e9 often mean "any", and the answer is then lost in a speck of the box. The
    algorithm sees asinh(x), which is x up to about 1 and its logarithm beyond, for each float whose
    width is over 10,000 times both 1 and its least magnitude. Half of the samples are drawn as
    usual, and half at all scales down to 1.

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
    def wide(genome: Any) -> Mask:
        """Which of a genome's variables would be magnified."""
        low, high = np.array(genome.bounds, float).T
        wide: Mask = high - low > _WIDE * np.maximum(np.maximum(low, -high), 1)
        wide[[*getattr(genome, "integers", ()), *getattr(genome, "categories", ())]] = False
        return wide

    def check(self, ctx: Context) -> None:
        check_fit(self.algorithm, _slot(ctx))

    def start(self, ctx: Context) -> Steps:
        slot, ctx.state["starts"] = _slot(ctx), ctx.starts.copy()
        ctx.starts[:] = map(ctx.scratch["lens"].inwards, ctx.starts)
        return _translated(Nested(self.algorithm, slot).start(), ctx)

    def step(self, population: Population, ctx: Context) -> Steps:
        slot, lens, own = _slot(ctx), ctx.scratch["lens"], ctx.state["population"]
        # The way in and out rounds, so only a population that another has changed takes it.
        if not np.array_equal(population.genes, _outwards(own.genes, ctx)):
            own = evolve(population, genes=lens.inwards(population.genes))
        return _translated(Nested(self.algorithm, slot).step(own), ctx)


def _slot(ctx: Context) -> Context:
    if "lens" not in ctx.scratch:
        ctx.scratch["lens"] = _Lens(ctx.genome)
    return ctx.child("algorithm", ctx.scratch["lens"])


def _outwards(genes: Floats, ctx: Context) -> Floats:
    """The genome's own genes, with the starting points exactly as they were given."""
    lens, scratch = ctx.scratch["lens"], ctx.scratch
    if "starts" not in scratch:
        scratch["starts"] = {lens.inwards(start).tobytes(): start for start in ctx.state["starts"]}
    outer: Floats = lens.outwards(genes)
    for row in range(len(genes) if scratch["starts"] else 0):
        outer[row] = scratch["starts"].get(genes[row].tobytes(), outer[row])
    return outer


def _translated(steps: Steps, ctx: Context) -> Steps:
    def ask(genes: Floats) -> Steps:
        return evolve((yield _outwards(genes, ctx)), genes=genes)

    own = ctx.state["population"] = yield from intercept(steps, ask)
    return evolve(own, genes=_outwards(own.genes, ctx))
