"""One rule as an individual, and the operators that know the ternary alphabet."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional
from numpy.typing import ArrayLike

from panmix import Context, Operator
from panmix.arrays import Genes
from panmix.draws import below, sites
from panmix.fields import flag, probability, whole
from panmix_classifier._rules import MOST_ACTIONS, MOST_BITS, WILD, Rule, to_texts, to_trits
from panmix_operators import OnePoint


@frozen
class RuleString:
    """One rule, as classifier systems breed it: its consequent, then its condition (Holland, 1976).

    With the consequent first, a cut crossover leaves each child its own parent's action.
    Each individual decodes to a `Rule` object, at several times the cost of a plain string.

    Attributes:
        length: Of the condition.
        actions: How many there are.
        wildcards: The chance of # at each position of a random rule.
        posts: The consequent is a message of `length` bits, and not an action.

    >>> RuleString(4).encode(["01##:1"]).tolist()
    [[1, 0, 1, 2, 2]]
    """

    traits: ClassVar = ("string", "rule")
    length: int = field(validator=whole(1, MOST_BITS))
    actions: int = field(default=2, validator=whole(2, MOST_ACTIONS))
    wildcards: float = field(default=0.5, validator=probability)
    posts: bool = field(default=False, validator=flag)

    @property
    def alphabets(self) -> Genes:
        """How many values each gene has."""
        consequent = np.full(self.length, 2) if self.posts else [self.actions]
        return np.concatenate([consequent, np.full(self.length, 3)])

    def sample(self, n: int, rng: np.random.Generator) -> Genes:
        alphabets = self.alphabets
        alphabets[-self.length :] = 2
        genes = below(rng, alphabets, (n, len(alphabets))).astype(np.int16)
        conditions, wild = genes[:, -self.length :], rng.random((n, self.length)) < self.wildcards
        np.maximum(conditions, wild * np.int16(WILD), out=conditions)
        return genes

    def decode(self, genes: Genes) -> list[Rule]:
        consequents = to_texts(genes[:, : self.length]) if self.posts else genes[:, 0].tolist()
        return list(map(Rule, to_texts(genes[:, -self.length :]), consequents))

    def encode(self, x: Any) -> Genes:
        rows = [self._genes(Rule.parse(rule)) for rule in x]
        return np.array(rows, np.int16).reshape(-1, len(self.alphabets))

    def _genes(self, rule: Rule) -> Genes:
        if len(rule.condition) != self.length:
            raise ValueError(f"each condition needs {self.length} positions, got {rule!s:.200}")
        if self.posts and (len(rule.consequent) != self.length or rule.consequent.strip("01")):
            raise ValueError(f"each rule must post {self.length} bits, got {rule!s:.200}")
        if not self.posts and (len(rule.consequent) > 9 or rule.action >= self.actions):
            raise ValueError(f"an action is from 0 to {self.actions - 1}, got {rule!s:.200}")
        consequent = to_trits(rule.consequent) if self.posts else [rule.action]
        return np.concatenate([consequent, to_trits(rule.condition)])

    def confine(self, genes: Genes) -> Genes:
        if not ((genes >= 0) & (genes < self.alphabets)).all():
            raise ValueError(
                f"a rule's genes are an action below {self.actions} or bits to post, "
                "then 0, 1 or 2 (the wildcard) for each position"
            )
        return genes

    def operators(self) -> list[Operator]:
        return [OnePoint(), RuleMutation()]


@frozen
class RuleMutation:
    """Changes each symbol of a rule, with the probability `rate`, to another (Goldberg, 1989).

    Actions change too. The default is one change in each rule, or in each rule set.

    >>> ctx = Context(RuleString(1, posts=True))
    >>> int(RuleMutation(rate=1).vary(np.array([[[0, 2]]]), ctx)[0, 0, 0])
    1
    """

    arity: ClassVar = 1
    needs: ClassVar = ("rule", "rule-set")
    rate: float | None = field(default=None, validator=optional(probability))

    def vary(self, families: Genes, ctx: Context) -> Genes:
        alphabets: Genes = ctx.genome.alphabets  # type: ignore[attr-defined]
        rules = families.reshape(-1, len(alphabets))
        used = np.flatnonzero(rules[:, 0] >= 0)  # A rule set has spare rows.
        symbols = len(used) * len(alphabets)
        rate = len(families) / max(symbols, 1) if self.rate is None else self.rate
        row, place = np.divmod(sites(ctx.rng, symbols, rate), len(alphabets))
        at, letters = (used[row], place), alphabets[place]
        rules[at] = (rules[at] + 1 + below(ctx.rng, letters - 1, len(row))) % letters
        return families


def intersect(families: Genes, starts: ArrayLike, ends: ArrayLike) -> Genes:
    """In place, put # where a pair's genes differ, from its start to before its end.

    >>> rules = RuleString(8, actions=8)
    >>> pair = rules.encode(["100##001:6", "01#1101#:6"])
    >>> str(rules.decode(intersect(pair[None], [2], [6])[0])[0])
    '1####001:6'
    """
    place = np.arange(families.shape[2])
    zone = (np.asarray(starts)[:, None] <= place) & (place < np.asarray(ends)[:, None])
    np.copyto(families, WILD, where=(zone & (families[:, 0] != families[:, 1]))[:, None])
    return families


@frozen
class PartialIntersection:
    """Puts # where two rules of one action differ, between two random points (Wilson, 1985).

    It generalises more gently than a full intersection. `rate` is for each mating, and rules
    with different consequents are left alone.

    >>> pair = np.array([[[1, 0], [1, 1]]])
    >>> PartialIntersection(rate=1).vary(pair, Context(RuleString(1))).tolist()
    [[[1, 2], [1, 2]]]
    """

    arity: ClassVar = 2
    needs: ClassVar = "rule"
    rate: float = field(default=0.5, validator=probability)

    def vary(self, families: Genes, ctx: Context) -> Genes:
        length: int = ctx.genome.length  # type: ignore[attr-defined]
        first, pairs = families.shape[2] - length, len(families)
        agree = (families[:, 0, :first] == families[:, 1, :first]).all(axis=1)
        starts, lasts = first + np.sort(below(ctx.rng, length, (2, pairs)), axis=0)
        chosen = agree & (ctx.rng.random(pairs) < self.rate)
        return intersect(families, starts, np.where(chosen, lasts + 1, starts))
