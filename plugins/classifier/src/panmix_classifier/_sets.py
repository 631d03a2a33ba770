"""Whole rule sets as individuals, after Smith's LS-1, for an ordinary GA."""

from __future__ import annotations

from functools import cached_property
from typing import Any, ClassVar, Protocol

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from panmix import Context, Operator
from panmix.arrays import Genes, Indices
from panmix.draws import below
from panmix.fields import flag, probability, whole
from panmix.traits import Padded
from panmix_classifier._rules import (
    MOST_ACTIONS,
    MOST_BITS,
    Rule,
    as_messages,
    masks,
    matching,
    pack,
)
from panmix_classifier._strings import RuleGenome, RuleMutation, RuleString

_PADDING = -1


class RuleSetGenome(RuleGenome, Padded, Protocol):
    """The trait "rule-set": the genes are a row for each rule, then rows of padding, all -1."""


@frozen(eq=False, repr=False)
class RuleSet:
    """A rule set whose rules vote: what `RuleSets` gives an objective.

    Args:
        genome: The coding of one rule.
        genes: A row for each rule.

    >>> genome = RuleSets(2, most=4)
    >>> [rules] = genome.decode(genome.encode([["1#:1", "00:0"]]))
    >>> len(rules), rules.predict(["10", "00", "01"]).tolist()
    (2, [1, 0, -1])
    """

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

    def predict(self, messages: Any, rng: np.random.Generator | None = None) -> Indices:
        """For each message the action with most votes (of equals, the lowest), or -1 for none.

        Args:
            messages: Rows of bits, or texts such as "0110".
            rng: If given, an action is drawn in proportion to its votes, as in LS-1.
        """
        words = pack(as_messages(messages, self.genome.length))
        ballots = self.genes[:, :1] == np.arange(self.genome.actions)
        votes = matching(*masks(self.genes[:, 1:]), words).T @ ballots.astype(np.float32)
        chosen = votes.argmax(axis=1)
        if rng is not None:
            sums = votes.cumsum(axis=1)
            chosen = (sums <= rng.random((len(votes), 1)) * sums[:, -1:]).sum(axis=1)
        return np.where(votes.any(axis=1), chosen, -1)


class _RuleCoding(Protocol):
    @property
    def alphabets(self) -> Genes: ...
    def sample(self, n: int, rng: np.random.Generator, /) -> Genes: ...
    def encode(self, x: Any, /) -> Genes: ...
    def confine(self, genes: Genes, /) -> Genes: ...


class PaddedSets:
    """What the genomes of rule sets share: a row of genes for each rule, then padding."""

    most: int

    @property
    def _rule(self) -> _RuleCoding:
        raise NotImplementedError

    @property
    def alphabets(self) -> Genes:
        """How many values each gene of a rule has."""
        return self._rule.alphabets

    @property
    def padding(self) -> Genes:
        """The genes of an unused row."""
        return np.full(len(self.alphabets), _PADDING, np.int16)

    def lengths(self, genes: Genes) -> Indices:
        sizes: Indices = (genes[..., 0] >= 0).sum(axis=-1)
        return sizes

    def canonical(self, genes: Genes) -> Genes:
        # An objective may read `rules` as a decision list, so their order counts.
        padded = np.where(genes[..., :1] < 0, self.padding, genes)
        return padded.reshape(len(genes), self.most * len(self.alphabets))

    def sample(self, n: int, rng: np.random.Generator) -> Genes:
        genes = self._rule.sample(n * self.most, rng).reshape(n, self.most, len(self.alphabets))
        genes[np.arange(self.most) > below(rng, self.most, (n, 1))] = _PADDING
        return genes

    def _padded(self, x: list[Any]) -> Genes:
        genes = np.full((len(x), self.most, len(self.alphabets)), _PADDING, np.int16)
        for rows, rules in zip(genes, x, strict=True):
            if not 1 <= len(rules) <= self.most:
                raise ValueError(f"a rule set holds 1 to {self.most} rules, got {len(rules)}")
            rows[: len(rules)] = self._rule.encode(rules)
        return genes

    def confine(self, genes: Genes) -> Genes:
        unused = genes[..., 0] < 0
        if unused.all(axis=1).any():
            raise ValueError("a rule set needs a row whose action is 0 or more")
        self._rule.confine(genes[~unused])
        genes[unused] = _PADDING
        return np.take_along_axis(genes, unused.argsort(axis=1, kind="stable")[..., None], axis=1)

    def operators(self) -> list[Operator]:
        return [AlignedCrossover(), RuleInversion(), RuleMutation()]


@frozen
class RuleSets(PaddedSets):
    """Pittsburgh-style genome: a whole rule set of varying length (Smith, 1980).

    Choose it where only a whole set can be scored, so that no credit is apportioned. Each
    individual decodes to a `RuleSet`, at many times the cost of a plain string.

    Args:
        length: The number of positions in a condition.
        actions: How many actions there are.
        most: The most rules in a set. The least is 1.
        wildcards: The chance of # at each position of a random rule.

    >>> import panmix
    >>> xor = lambda rules: sum(rules.predict(["00", "01", "10", "11"]) == [0, 1, 1, 0])
    >>> panmix.maximize(xor, RuleSets(2, most=6), evaluations=2000, target=4, seed=1).value
    4.0
    """

    traits: ClassVar = ("rule-set",)
    length: int = field(validator=whole(1, MOST_BITS))
    actions: int = field(default=2, validator=whole(2, MOST_ACTIONS))
    most: int = field(default=20, validator=whole(1, 10_000))
    wildcards: float = field(default=0.5, validator=probability)

    @cached_property
    def _rule(self) -> RuleString:
        return RuleString(self.length, self.actions, self.wildcards)

    def decode(self, genes: Genes) -> list[RuleSet]:
        return [RuleSet(self._rule, rows[rows[:, 0] >= 0]) for rows in genes]

    def encode(self, x: Any) -> Genes:
        return self._padded([given.rules if isinstance(given, RuleSet) else given for given in x])


def cross_aligned(families: Genes, rules: ArrayLike, within: ArrayLike) -> Genes:
    """Aligned crossover at given points: cut two rule sets, and exchange their tails.

    Rules beyond the room of a set are lost.

    Args:
        families: The genes of pairs of rule sets, (pairs, 2, most, genes). They are edited.
        rules: (pairs, 2). The rule of each set in which it is cut.
        within: For each pair, how many genes of that rule come before the cut.

    >>> genome = RuleSets(2, most=3)
    >>> pair = genome.encode([["00:0"], ["11:1", "##:1"]])
    >>> genome.decode(cross_aligned(pair[None], [[0, 0]], [2])[0])
    [<RuleSet 01:0 ##:1>, <RuleSet 10:1>]
    """
    pairs, _, most, width = families.shape
    own, row = np.asarray(rules)[..., None], np.arange(most)
    source = row - own + own[:, ::-1]
    tails = families[np.arange(pairs)[:, None, None], [[1], [0]], source.clip(0, most - 1)]
    tails[source >= most] = _PADDING
    cuts = own * width + np.asarray(within)[:, None, None]
    after = (np.arange(most * width) >= cuts).reshape(families.shape)
    np.copyto(families, tails, where=after)
    return families


@frozen
class AlignedCrossover:
    """Aligned crossover: lines up a rule of each of two sets, and cuts both there (Smith, 1980).

    It is the usual crossover for `RuleSets`. Children differ in length from their parents.

    Args:
        rate: The chance for each mating.
        boundary: The share of cuts that fall between rules and not inside one.
        overlap: Whether the cut falls anywhere that the lined-up sets overlap, as in LS-1, and
            not only in the rules that were lined up.

    >>> import panmix
    >>> ga, pairs = panmix.GA(size=20, operators=AlignedCrossover()), [["00:0", "11:1"]] * 20
    >>> len(panmix.maximize(len, RuleSets(2, most=5), ga, start=pairs, generations=20, seed=1).x)
    5
    """

    arity = 2
    needs: ClassVar = "rule-set"
    rate: float = field(default=0.9, validator=probability)
    boundary: float = field(default=0.5, validator=probability)
    overlap: bool = field(default=False, validator=flag)

    def vary(self, families: Genes, ctx: Context[RuleSetGenome]) -> Genes:
        pairs, _, most, width = families.shape
        lengths = ctx.genome.lengths(families.reshape(-1, most, width)).reshape(pairs, 2)
        crossing, inside = ctx.rng.random((2, pairs)) < [[self.rate], [1 - self.boundary]]
        rules = below(ctx.rng, lengths, (pairs, 2))
        if self.overlap:
            rules -= rules.min(axis=1, keepdims=True)
            rules += below(ctx.rng, (lengths - rules).min(axis=1), pairs)[:, None]
        rules = np.where(crossing[:, None], rules, most)
        return cross_aligned(families, rules, inside * (1 + below(ctx.rng, width - 1, pairs)))


@frozen
class RuleInversion:
    """Inversion: reverses a run of whole rules in a set (Smith, 1980).

    The set votes as before, but other rules now cross over together. Use it with
    `AlignedCrossover`.

    Args:
        rate: The chance for each set.

    >>> import panmix
    >>> ga, sets = panmix.GA(size=20, operators=RuleInversion()), [["0:0", "1:1"]] * 20
    >>> first = lambda rules: rules.rules[0].action
    >>> panmix.maximize(first, RuleSets(1), ga, start=sets, generations=20, seed=1).x
    <RuleSet 1:1 0:0>
    """

    arity = 1
    needs: ClassVar = "rule-set"
    rate: float = field(default=0.2, validator=probability)

    def vary(self, families: Genes, ctx: Context[RuleSetGenome]) -> Genes:
        chosen = np.flatnonzero(ctx.rng.random(len(families)) < self.rate)
        sets, row = families[chosen, 0], np.arange(families.shape[2])
        ends = below(ctx.rng, ctx.genome.lengths(sets), (2, len(sets)))
        first, last = np.sort(ends, axis=0)[..., None]
        source = np.where((first <= row) & (row <= last), first + last - row, row)
        families[chosen, 0] = sets[np.arange(len(sets))[:, None], source]
        return families
