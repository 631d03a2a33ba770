"""Mating templates and tags: preferences that are inherited, and so evolve."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Context, Population
from panmix.arrays import Floats, Indices, Mask
from panmix.draws import coins
from panmix.fields import one_of, rule, whole
from panmix_niching._mating import Courtship, Dislike


def _is_bit_string(genome: Any) -> bool:
    traits = set(getattr(genome, "traits", ()))
    return {"string", "bits"} <= traits and hasattr(genome, "length") and "diploid" not in traits


@frozen
class Templated:
    """A bit string that carries a template for its mates (Booker, 1982; Holland, 1985).

    The genes are the template, a `tag` of so many bits, and those of the `genome`, which alone
    are decoded. With no tag, the template is as long as the genome's string and is matched
    against that. Each of its letters is two bits: whether it cares, and for what. 0 is 10, 1 is
    11, and # is 00 or 01. `encode` gives a template that accepts anyone.

    >>> from panmix_binary import Bits
    >>> Templated(Bits(3), tag=1).encode(["101"]).astype(int)
    array([[0, 0, 0, 1, 0, 1]])
    """

    traits: ClassVar = ("string", "bits", "templated")
    letters: ClassVar = 2
    genome: Any = field(validator=rule(_is_bit_string, "a string of bits, such as Bits or Gray"))
    tag: int | None = field(default=None, validator=optional(whole(1, 10_000)))

    @property
    def length(self) -> int:
        """The bits of the whole string."""
        return int(self.genome.length + (3 * self.tag if self.tag else 2 * self.genome.length))

    def sample(self, n: int, rng: np.random.Generator) -> Mask:
        added = coins(rng, n, self.length - self.genome.length)
        return np.hstack([added, self.genome.sample(n, rng)])

    def decode(self, genes: Mask) -> Any:
        return self.genome.decode(np.ascontiguousarray(genes[:, -self.genome.length :]))

    def encode(self, x: Any) -> Mask:
        return np.pad(self.genome.encode(x), [(0, 0), (self.length - self.genome.length, 0)])

    def mismatches(self, choosers: Mask, chosen: Mask) -> Indices:
        """At how many places the templates of some genes reject others. The two broadcast."""
        size = self.tag or self.genome.length
        cares, wanted = choosers[..., 0 : 2 * size : 2], choosers[..., 1 : 2 * size : 2]
        misses: Indices = (cares & (wanted != chosen[..., 2 * size : 3 * size])).sum(axis=-1)
        return misses


@frozen
class TemplateMating(Courtship):
    """Mates those whose `Templated` genes accept each other (Booker, 1982).

    The `match` is "two-way" if each template must fit the other, "one-way" if either may, or
    "partial" for the fewest mismatches. Whoever finds no match in `rounds` meetings takes another
    mate. Whole-string templates rarely match: give long strings a tag.

    >>> from panmix_binary import Bits
    >>> genes = np.array([[1, 1, 0], [1, 1, 0], [1, 0, 1], [1, 0, 1]], bool)  # 1:0 1:0 0:1 0:1
    >>> four, ctx = Population(genes, None, np.zeros(4)), Context(Templated(Bits(1)), seed=1)
    >>> (TemplateMating().pair(np.arange(4), four, 2, ctx) // 2).sum(axis=1)
    array([1, 1])
    """

    needs: ClassVar = "templated"
    match: str = field(default="two-way", validator=one_of("two-way", "one-way", "partial"))

    def check(self, ctx: Context) -> None:
        if not isinstance(ctx.genome, Templated):
            raise ValueError(f"TemplateMating needs Templated(genome), got {ctx.genome!r:.200}")

    def _dislike(self, population: Population, ctx: Context) -> Dislike:
        genome: Any = ctx.genome

        def dislike(heads: Indices, mates: Indices) -> Floats:
            head, others = population.genes[heads, None], population.genes[mates]
            there, back = genome.mismatches(head, others), genome.mismatches(others, head)
            misses: Floats = 1.0 * (
                np.minimum(there, back) if self.match == "one-way" else there + back
            )
            return misses if self.match == "partial" else np.minimum(misses, 1)

        return dislike
