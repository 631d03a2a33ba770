"""Finding schemata in unlabelled bit strings, by partial matching (Booker, 1982)."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from panmix import Context
from panmix.arrays import Floats, Indices, Mask
from panmix_classifier import RuleMutation, RuleString, match_scores
from panmix_operators import OnePoint, probabilities

_ACTIVE = 5


def instance(schema: str, rng: np.random.Generator) -> Mask:
    """A random string of bits that a schema matches.

    Args:
        schema: Text of 0, 1 and #.
        rng: The source of randomness.
    """
    symbols = np.array(list(schema))
    return np.where(symbols == "#", rng.random(len(schema)) < 0.5, symbols == "1")


class Taxa:
    """A population of ternary conditions, which a GA fits to the strings that it is shown.

    Args:
        length: The bits of a string.
        size: How many conditions there are.
        niches: With True, Booker's plan G2: the fifth that match a string best share its payoff,
            and mates are drawn among them. With False, G0: each earns its own score.
        fading: The weight of each new payoff in a fitness.
        seed: Makes it repeatable.

    Attributes:
        conditions: A row for each, of 0, 1 and 2 for #.
        fitness: The recent mean of each one's payoff.

    >>> rng, taxa = np.random.default_rng(1), Taxa(6, seed=1)
    >>> for _ in range(500):
    ...     _ = taxa.show(instance("110###", rng)), taxa.breed()
    >>> taxa.ranked()[0][:3]
    '110'
    """

    def __init__(
        self,
        length: int,
        size: int = 60,
        niches: bool = True,
        fading: float = 0.02,
        seed: int | None = None,
    ) -> None:
        self._fading = fading
        self._ctx, self._niches = Context(RuleString(length, wildcards=1 / 3), seed), niches
        self._genes = self._ctx.genome.sample(size, self._ctx.rng)
        self.conditions, self.fitness = self._genes[:, 1:], np.zeros(size)
        self._payoffs: Floats = np.ones(size)

    def show(self, string: Mask) -> Floats:
        """Pay the conditions for a string, and give their match scores.

        Args:
            string: Bits.
        """
        scores: Floats = match_scores(self.conditions, string[None])[0]
        self._payoffs = scores
        if self._niches:
            order = np.lexsort((self._ctx.rng.random(len(scores)), -scores))
            self._payoffs = scores.copy()
            self._payoffs[order[len(order) // _ACTIVE + 1 :]] = 0
            self._payoffs = probabilities(self._payoffs)
        self.fitness += self._fading * (self._payoffs - self.fitness)
        return scores

    def breed(self) -> tuple[int, Indices]:
        """Replace the least fit by a child, and give its place and those of its parents."""
        ctx, weights = self._ctx, self._payoffs if self._niches else self.fitness
        parents = ctx.rng.choice(len(weights), 2, p=probabilities(weights))
        pair = OnePoint(rate=1).vary(self._genes[parents][None], ctx.child("crossover"))
        dead = int(self.fitness.argmin())
        self._genes[dead] = RuleMutation(0.02).vary(pair[:, :1].copy(), ctx)[0, 0]
        self.fitness[dead] = self.fitness[parents].mean()
        return dead, parents

    def consensus(self) -> Mask:
        """Where over three quarters of the conditions paid for the latest string have a 1."""
        agreed: Mask = (self.conditions[self._payoffs > 0] == 1).mean(axis=0) > 0.75
        return agreed

    def imprint(self, string: Mask) -> int:
        """Replace the least fit by a condition without wildcards, and give its place.

        Args:
            string: The bits that it is to match.
        """
        dead = int(self.fitness.argmin())
        self.conditions[dead], self.fitness[dead] = string, self.fitness.mean()
        return dead

    def ranked(self) -> list[str]:
        """The distinct conditions, by their total fitness."""
        texts = [rule.condition for rule in self._ctx.genome.decode(self._genes)]
        distinct, kinds = np.unique(texts, return_inverse=True)
        order = np.argsort(-np.bincount(kinds, self.fitness), kind="stable")
        return [str(distinct[at]) for at in order]


def search_patterns(
    schemata: Sequence[str], trials: int = 3000, niches: bool = True, seed: int | None = None
) -> tuple[Taxa, float]:
    """Booker's pattern search: show strings of hidden schemata, and breed after every second.

    It gives the `Taxa`, and their on-line performance: the mean of the best match scores.

    Args:
        schemata: Texts of 0, 1 and #, all of one length.
        trials: How many strings to show.
        niches: As for `Taxa`.
        seed: Makes it repeatable.
    """
    rng, total = np.random.default_rng(seed), 0.0
    taxa = Taxa(len(schemata[0]), niches=niches, seed=int(rng.integers(2**32)))
    for trial in range(trials):
        total += taxa.show(instance(schemata[int(rng.integers(len(schemata)))], rng)).max()
        if trial % 2:
            taxa.breed()
    return taxa, total / trials
