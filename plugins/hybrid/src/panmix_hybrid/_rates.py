"""Operator rates that the run finds for itself."""

from __future__ import annotations

from typing import Any, ClassVar

import attrs
import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Context, Genome, Operator, check_fit, vary
from panmix.arrays import Floats, Genes, Indices
from panmix.fields import as_tuple, component, number, probability, whole

_BITS = 4
_LEVELS = 1 << _BITS


@frozen
class Rated:
    """Lets each individual of a `genome` carry `count` operator rates (Bagley, 1967).

    A rate takes four more genes, which spell one of 16 levels from `least` to 1. Selection favours
    low rates, so `least` matters: it is 1 / (2 × length) by default. The objective does not see
    the rates. Vary it with `SelfAdaptive`.

    >>> from panmix_binary import Bits
    >>> Rated(Bits(2)).rates(np.array([[0, 0, 1, 1, 1, 1], [0, 0, 0, 0, 0, 0]], bool)).tolist()
    [[1.0], [0.25]]
    """

    traits: ClassVar = ("rated",)
    genome: Genome = field(validator=component("sample", "decode", "encode"))
    count: int = field(default=1, validator=whole(1, 100))
    least: float | None = field(default=None, validator=optional(number(1e-12, 1)))

    def __attrs_post_init__(self) -> None:
        if (genes := self.genome.sample(1, np.random.default_rng(0))).ndim != 2:
            raise ValueError(f"Rated needs a genome whose genes are one row, got {self.genome}")
        object.__setattr__(self, "least", self.least or 0.5 / genes.size)

    def split(self, genes: Genes) -> tuple[Genes, Indices]:
        """A copy of the genome's own genes, and the level of each rate."""
        bits = genes[:, -_BITS * self.count :].reshape(len(genes), self.count, _BITS) > 0.5
        return genes[:, : -_BITS * self.count].copy(), bits @ (1 << np.arange(_BITS))

    def join(self, own: Genes, levels: Indices) -> Genes:
        """The inverse of `split`."""
        bits = (levels[..., None] >> np.arange(_BITS)) & 1
        return np.hstack([own, bits.reshape(len(own), _BITS * self.count).astype(own.dtype)])

    def rate(self, level: Any) -> Any:
        """The rate that a level stands for."""
        return self.least ** (1 - level / (_LEVELS - 1))

    def rates(self, genes: Genes) -> Floats:
        """The rates (individuals, count) that these genes carry."""
        return np.asarray(self.rate(self.split(genes)[1]))

    def sample(self, n: int, rng: np.random.Generator) -> Genes:
        return self.join(self.genome.sample(n, rng), rng.integers(_LEVELS, size=(n, self.count)))

    def decode(self, genes: Genes) -> Any:
        return self.genome.decode(self.split(genes)[0])

    def encode(self, x: Any) -> Genes:
        own = self.genome.encode(x)
        return self.join(own, np.full((len(own), self.count), _LEVELS // 2))

    def confine(self, genes: Genes) -> Genes:
        """The nearest genes of the space."""
        own, levels = self.split(genes)
        return self.join(getattr(self.genome, "confine", np.asarray)(own), levels)


@frozen
class SelfAdaptive:
    """Applies each operator at the rate that a `Rated` individual carries (Bäck, 1992).

    The genome's `count` rates go to the last operators, and any before them keep their own. A child
    inherits its parent's rates, each of which first moves a level up or down with the probability
    `drift`, so that rates that make good children spread. A family uses its first member's.
    An operator is called once for each level in use, so it costs up to 16 times as much.

    >>> from panmix_binary import BitFlip, Bits
    >>> genes = np.array([[[0, 0, 1, 1, 1, 1]]], bool)
    >>> SelfAdaptive(BitFlip(), drift=0).vary(genes, Context(Rated(Bits(2))))[0, 0, :2]
    array([ True,  True])
    """

    needs: ClassVar = "rated"
    operators: tuple[Operator, ...] = field(
        converter=as_tuple, validator=component("arity", "vary")
    )
    drift: float = field(default=0.4, validator=probability)

    @property
    def arity(self) -> int:
        return int(np.lcm.reduce([1, *(part.arity for part in self.operators)]))

    def check(self, ctx: Context) -> None:
        genome: Any = ctx.genome
        if not isinstance(genome, Rated):
            raise ValueError(f"SelfAdaptive needs a Rated genome, got {type(genome).__name__}")
        for part in self.operators:
            check_fit(part, ctx.child("operators", genome.genome))
        for part in self.operators[-genome.count :]:
            if not (attrs.has(type(part)) and hasattr(part, "rate")) or hasattr(part, "learn"):
                raise ValueError(
                    f"SelfAdaptive cannot set the rate of {type(part).__name__}: it takes "
                    "attrs classes that have a `rate` and do not adapt by themselves"
                )

    def vary(self, families: Genes, ctx: Context) -> Genes:
        genome: Any = ctx.genome
        own, levels = genome.split(families.reshape(-1, families.shape[2]))
        u = ctx.rng.random(levels.shape)
        levels = (levels + (u < self.drift / 2) - (u > 1 - self.drift / 2)).clip(0, _LEVELS - 1)
        for slot, part in enumerate(self.operators):
            inner, groups = (
                ctx.child(slot, genome.genome),
                own.reshape(-1, part.arity, own.shape[1]),
            )
            if hasattr(ctx, "population"):
                inner.population = attrs.evolve(
                    ctx.population, genes=ctx.population.genes[:, : own.shape[1]]
                )
            if (column := genome.count + slot - len(self.operators)) < 0:
                groups[...] = vary(part, groups, inner)
                continue
            used = levels[:: part.arity, column]
            for level in np.unique(used).tolist():
                rated = attrs.evolve(part, rate=genome.rate(level))  # type: ignore[misc]
                groups[used == level] = vary(rated, groups[used == level], inner)
        children: Genes = genome.join(own, levels)
        return children.reshape(families.shape)
