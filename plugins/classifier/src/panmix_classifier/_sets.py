"""Whole rule sets as individuals, after Smith's LS-1, for an ordinary GA."""

from __future__ import annotations

from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from panmix import Context, Operator
from panmix.arrays import Genes, Indices
from panmix.draws import below
from panmix.fields import probability, whole
from panmix_classifier._rules import (
    MOST_ACTIONS,
    MOST_BITS,
    Rule,
    as_messages,
    masks,
    matching,
    pack,
)
from panmix_classifier._strings import RuleMutation, RuleString

_SPARE = -1


@frozen(eq=False, repr=False)
class RuleSet:
    """Rules that stand or fall together: what `RuleSets` gives an objective."""

    genome: RuleString
    genes: Genes

    def __len__(self) -> int:
        return len(self.genes)

    def __repr__(self) -> str:
        return f"<RuleSet {' '.join(map(str, self.rules))}>"

    @property
    def rules(self) -> list[Rule]:
        """In the order of the genes."""
        return self.genome.decode(self.genes)

    def predict(self, messages: Any) -> Indices:
        """For each message the action with most votes (of equals, the lowest), or -1 for none."""
        words = pack(as_messages(messages, self.genome.length))
        ballots = self.genes[:, :1] == np.arange(self.genome.actions)
        votes = matching(*masks(self.genes[:, 1:]), words).T @ ballots.astype(np.float32)
        return np.where(votes.any(axis=1), votes.argmax(axis=1), -1)


@frozen
class RuleSets:
    """A set of 1 to `most` rules, which the objective gets as a `RuleSet` (Smith, 1980).

    The whole set has one score, so no credit is apportioned. The rest is as for `RuleString`.
    Each individual decodes to an object of its own, at many times the cost of a plain string.

    >>> genome = RuleSets(2, most=4)
    >>> genome.decode(genome.encode([["1#:1", "00:0"]]))[0].predict(["10", "00", "01"]).tolist()
    [1, 0, -1]
    """

    traits: ClassVar = ("rule-set",)
    length: int = field(validator=whole(1, MOST_BITS))
    actions: int = field(default=2, validator=whole(2, MOST_ACTIONS))
    most: int = field(default=20, validator=whole(1, 10_000))
    wildcards: float = field(default=0.5, validator=probability)

    @cached_property
    def _rule(self) -> RuleString:
        return RuleString(self.length, self.actions, self.wildcards)

    @property
    def alphabets(self) -> Genes:
        """How many values each gene of a rule has."""
        return self._rule.alphabets

    def sample(self, n: int, rng: np.random.Generator) -> Genes:
        genes = self._rule.sample(n * self.most, rng).reshape(n, self.most, self.length + 1)
        genes[np.arange(self.most) > below(rng, self.most, (n, 1))] = _SPARE
        return genes

    def decode(self, genes: Genes) -> list[RuleSet]:
        return [RuleSet(self._rule, rows[rows[:, 0] >= 0]) for rows in genes]

    def encode(self, x: Any) -> Genes:
        genes = np.full((len(x), self.most, self.length + 1), _SPARE, np.int16)
        for rows, given in zip(genes, x, strict=True):
            rules = given.rules if isinstance(given, RuleSet) else given
            if not 1 <= len(rules) <= self.most:
                raise ValueError(f"a rule set holds 1 to {self.most} rules, got {len(rules)}")
            rows[: len(rules)] = self._rule.encode(rules)
        return genes

    def confine(self, genes: Genes) -> Genes:
        spare = genes[..., 0] < 0
        if spare.all(axis=1).any():
            raise ValueError("a rule set needs a row whose action is 0 or more")
        self._rule.confine(genes[~spare])
        genes[spare] = _SPARE
        return np.take_along_axis(genes, spare.argsort(axis=1, kind="stable")[..., None], axis=1)

    def operators(self) -> list[Operator]:
        return [AlignedCrossover(), RuleInversion(), RuleMutation()]


def _sizes(sets: Genes) -> Indices:
    sizes: Indices = (sets[..., 0] >= 0).sum(axis=-1)
    return sizes


def cross_aligned(families: Genes, rules: ArrayLike, within: ArrayLike) -> Genes:
    """Cut each set of a pair `within` genes into one of its `rules`, and exchange the tails.

    Rules beyond the room of a set are lost.

    >>> genome = RuleSets(2, most=3)
    >>> pair = genome.encode([["00:0"], ["11:1", "##:1"]])
    >>> genome.decode(cross_aligned(pair[None], [[0, 0]], [2])[0])
    [<RuleSet 01:0 ##:1>, <RuleSet 10:1>]
    """
    pairs, _, most, width = families.shape
    own, row = np.asarray(rules)[..., None], np.arange(most)
    source = row - own + own[:, ::-1]
    tails = families[np.arange(pairs)[:, None, None], [[1], [0]], source.clip(0, most - 1)]
    tails[source >= most] = _SPARE
    cuts = own * width + np.asarray(within)[:, None, None]
    after = (np.arange(most * width) >= cuts).reshape(families.shape)
    np.copyto(families, tails, where=after)
    return families


@frozen
class AlignedCrossover:
    """Slides two rule sets until a rule of each lines up, and cuts both there (Smith, 1980).

    Children differ in length from their parents. `rate` is for each mating, and `boundary` is
    the share of cuts that fall between rules and not inside one.

    >>> genome = RuleSets(2, most=2)
    >>> pair = genome.encode([["00:0"], ["11:1"]])
    >>> genome.decode(AlignedCrossover(1, boundary=1).vary(pair[None], Context(genome))[0])
    [<RuleSet 11:1>, <RuleSet 00:0>]
    """

    arity: ClassVar = 2
    needs: ClassVar = "rule-set"
    rate: float = field(default=0.9, validator=probability)
    boundary: float = field(default=0.5, validator=probability)

    def vary(self, families: Genes, ctx: Context) -> Genes:
        pairs, _, most, width = families.shape
        crossing, inside = ctx.rng.random((2, pairs)) < [[self.rate], [1 - self.boundary]]
        rules = np.where(crossing[:, None], below(ctx.rng, _sizes(families), (pairs, 2)), most)
        return cross_aligned(families, rules, inside * (1 + below(ctx.rng, width - 1, pairs)))


@frozen
class RuleInversion:
    """Reverses a run of whole rules in a set (Smith, 1980).

    The set acts as before, but other rules now cross over together. `rate` is for each set.

    >>> genome = RuleSets(1, most=3)
    >>> one = genome.encode([["0:0", "1:1", "#:1"]])
    >>> len(genome.decode(RuleInversion(1).vary(one[None], Context(genome))[0])[0])
    3
    """

    arity: ClassVar = 1
    needs: ClassVar = "rule-set"
    rate: float = field(default=0.2, validator=probability)

    def vary(self, families: Genes, ctx: Context) -> Genes:
        chosen = np.flatnonzero(ctx.rng.random(len(families)) < self.rate)
        sets, row = families[chosen, 0], np.arange(families.shape[2])
        first, last = np.sort(below(ctx.rng, _sizes(sets), (2, len(sets))), axis=0)[..., None]
        source = np.where((first <= row) & (row <= last), first + last - row, row)
        families[chosen, 0] = sets[np.arange(len(sets))[:, None], source]
        return families
