"""Operator rates that the run finds for itself."""

from __future__ import annotations

from typing import Any, ClassVar, Generic, Protocol, TypeVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Context, Genome, Operator, altered, arguments, check_fit, vary
from panmix.arrays import Floats, Genes, Indices
from panmix.fields import as_operators, component, number, probability, whole
from panmix.protocols import Learning, provides
from panmix.traits import Confining

X = TypeVar("X")

_BITS = 4
_LEVELS = 1 << _BITS


class CarriesRates(Genome[Any], Protocol):
    """The trait "rated": the genes are those of another genome, and then operator rates."""

    @property
    def genome(self) -> Genome:
        """The inner genome."""

    @property
    def count(self) -> int:
        """How many rates an individual carries."""

    def split(self, genes: Genes, /) -> tuple[Genes, Indices]:
        """A copy of the inner genome's genes, and the level of each rate, from 0 to 15.

        Args:
            genes: One individual along axis 0.
        """

    def join(self, own: Genes, levels: Indices, /) -> Genes:
        """The inverse of `split`.

        Args:
            own: The inner genome's genes.
            levels: (individuals, count).
        """

    def rate(self, level: int, /) -> float:
        """The rate that a level stands for.

        Args:
            level: From 0 to 15.
        """


@frozen
class Rated(Generic[X]):
    """Self-adaptive coding: each individual also carries operator rates (Bagley, 1967).

    Choose it when you do not know what rates suit, and vary it with `SelfAdaptive`. A rate takes
    four more genes, which spell one of 16 levels. The objective does not see them.

    Args:
        genome: The search space. Its genes must be one row.
        count: How many rates an individual carries.
        least: The lowest level, by default 1 / (2 × length); the highest is 1. It matters, for
            selection favours low rates.

    >>> from panmix import maximize
    >>> from panmix_binary import Bits
    >>> genome = Rated(Bits(100))
    >>> last = maximize(sum, genome, generations=60, seed=1).population
    >>> bool(np.median(genome.rates(last.genes)) < 0.03)  # It began at 0.07.
    True
    """

    traits: ClassVar = ("rated",)
    genome: Genome[X] = field(validator=component("sample", "decode", "encode"))
    count: int = field(default=1, validator=whole(1, 100))
    least: float | None = field(default=None, validator=optional(number(1e-12, 1)))

    def __attrs_post_init__(self) -> None:
        if (genes := self.genome.sample(1, np.random.default_rng(0))).ndim != 2:
            raise ValueError(f"Rated needs a genome whose genes are one row, got {self.genome}")
        object.__setattr__(self, "least", self.least or 0.5 / genes.size)

    def split(self, genes: Genes) -> tuple[Genes, Indices]:
        """A copy of the inner genome's genes, and the level of each rate.

        Args:
            genes: One individual along axis 0.
        """
        bits = genes[:, -_BITS * self.count :].reshape(len(genes), self.count, _BITS) > 0.5
        return genes[:, : -_BITS * self.count].copy(), bits @ (1 << np.arange(_BITS))

    def join(self, own: Genes, levels: Indices) -> Genes:
        """The inverse of `split`.

        Args:
            own: The inner genome's genes.
            levels: (individuals, count), each from 0 to 15.
        """
        bits = (levels[..., None] >> np.arange(_BITS)) & 1
        return np.hstack([own, bits.reshape(len(own), _BITS * self.count).astype(own.dtype)])

    def rate(self, level: Any) -> Any:
        """The rate that a level stands for.

        Args:
            level: From 0 to 15, or an array of such.
        """
        return self.least ** (1 - level / (_LEVELS - 1))

    def rates(self, genes: Genes) -> Floats:
        """The rates (individuals, count) that some individuals carry.

        Args:
            genes: One individual along axis 0.
        """
        return np.asarray(self.rate(self.split(genes)[1]))

    def sample(self, n: int, rng: np.random.Generator) -> Genes:
        return self.join(self.genome.sample(n, rng), rng.integers(_LEVELS, size=(n, self.count)))

    def decode(self, genes: Genes) -> Any:
        return self.genome.decode(self.split(genes)[0])

    def encode(self, x: Any) -> Genes:
        own = self.genome.encode(x)
        return self.join(own, np.full((len(own), self.count), _LEVELS // 2))

    def confine(self, genes: Genes) -> Genes:
        own, levels = self.split(genes)
        if provides(self.genome, Confining):
            own = self.genome.confine(own)
        return self.join(own, levels)


@frozen
class SelfAdaptive:
    """Self-adaptation: applies operators at the rates that `Rated` individuals carry (Bäck, 1992).

    A child inherits its parent's rates, slightly changed, so that rates that make good children
    spread. A crossover uses its first parent's. An operator is called once for each level in use,
    so it costs up to 16 times as much.

    Args:
        operators: Applied in turn. The genome's `count` rates go to the last of them, which need
            an argument `rate`. Any before them keep their own.
        drift: The probability that a rate moves a level up or down before it is used.

    >>> from panmix import GA, maximize
    >>> from panmix_binary import BitFlip, Bits
    >>> ga = GA(size=30, operators=SelfAdaptive(BitFlip(rate=0.5)))  # That rate is never used.
    >>> maximize(sum, Rated(Bits(100)), ga, generations=100, seed=1).value > 85
    True
    """

    needs: ClassVar = "rated"
    revision: ClassVar = 1
    operators: tuple[Operator, ...] = field(
        converter=as_operators, validator=component("arity", "vary")
    )
    drift: float = field(default=0.4, validator=probability)

    @property
    def arity(self) -> int:
        return int(np.lcm.reduce([1, *(part.arity for part in self.operators)]))

    def check(self, ctx: Context[CarriesRates]) -> None:
        if not provides(genome := ctx.genome, CarriesRates):
            raise ValueError(f"SelfAdaptive needs a Rated genome, got {type(genome).__name__}")
        for part in self.operators:
            check_fit(part, ctx.child("operators", genome.genome))
        for part in self.operators[-genome.count :]:
            if "rate" not in arguments(part) or provides(part, Learning):
                raise ValueError(
                    f"SelfAdaptive cannot set the rate of {type(part).__name__}: it takes "
                    "operators that have an argument `rate` and do not adapt by themselves"
                )

    def vary(self, families: Genes, ctx: Context[CarriesRates]) -> Genes:
        genome = ctx.genome
        own, levels = genome.split(families.reshape(-1, families.shape[2]))
        u = ctx.rng.random(levels.shape)
        levels = (levels + (u < self.drift / 2) - (u > 1 - self.drift / 2)).clip(0, _LEVELS - 1)
        for slot, part in enumerate(self.operators):
            inner = ctx.child(slot, genome.genome, lambda genes: genome.split(genes)[0])
            groups = own.reshape(-1, part.arity, own.shape[1])
            if (column := genome.count + slot - len(self.operators)) < 0:
                groups[...] = vary(part, groups, inner)
                continue
            # Each level has its own slot, for an operator may keep what it drew at its rate.
            used = levels[:: part.arity, column]
            for level in np.unique(used).tolist():
                rated = altered(part, rate=genome.rate(level))
                groups[used == level] = vary(rated, groups[used == level], inner.child(level))
        children: Genes = genome.join(own, levels)
        return children.reshape(families.shape)
