"""One rule as an individual, and the operators that know the ternary alphabet."""

from __future__ import annotations

from typing import Any, ClassVar, Protocol

import numpy as np
from attrs import field, frozen
from attrs.validators import optional
from numpy.typing import ArrayLike

from panmix import Context, Genome, Operator
from panmix.arrays import Genes
from panmix.draws import below, sites
from panmix.fields import flag, probability, whole
from panmix_classifier._rules import MOST_ACTIONS, MOST_BITS, WILD, Rule, to_texts, to_trits
from panmix_operators import OnePoint


class RuleGenome(Genome[Any], Protocol):
    """The trait "rule": the genes are a consequent, then a condition of 0, 1 and 2 for #."""

    @property
    def length(self) -> int:
        """The number of positions in a condition."""

    @property
    def alphabets(self) -> Genes:
        """How many values each gene of a rule has."""


@frozen
class RuleString:
    """Ternary rule genome: one rule, as its consequent and then its condition (Holland, 1976).

    With the consequent first, a cut crossover leaves each child its own parent's action.
    Each individual decodes to a `Rule` object, at several times the cost of a plain string.

    Args:
        length: The number of positions in a condition.
        actions: How many actions there are.
        wildcards: The chance of # at each position of a random rule.
        posts: Whether the consequent is a message of `length` bits, and not an action.

    >>> import panmix
    >>> merit = lambda rule: 9 * rule.matches("011") + rule.specificity + rule.action
    >>> str(panmix.maximize(merit, RuleString(3), evaluations=500, seed=1).x)
    '011:1'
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
    """Ternary mutation: changes symbols of a rule at random (Goldberg, 1989).

    It is the usual mutation for the genomes of rules and of rule sets.

    Args:
        rate: The chance that each symbol, the action too, changes to another. The default gives one
            change in each rule, or in each rule set.

    >>> import panmix
    >>> ga = panmix.GA(size=20, operators=RuleMutation())
    >>> wild = lambda rule: rule.specificity
    >>> panmix.minimize(wild, RuleString(6, wildcards=0), ga, generations=50, seed=1).x.condition
    '######'
    """

    arity = 1
    needs: ClassVar = ("rule", "rule-set", "production")
    rate: float | None = field(default=None, validator=optional(probability))

    def vary(self, families: Genes, ctx: Context[RuleGenome]) -> Genes:
        alphabets = ctx.genome.alphabets
        rules = families.reshape(-1, len(alphabets))
        used = np.flatnonzero(rules[:, 0] >= 0)  # A rule set has rows of padding.
        symbols = len(used) * len(alphabets)
        rate = len(families) / max(symbols, 1) if self.rate is None else self.rate
        row, place = np.divmod(sites(ctx.rng, symbols, rate), len(alphabets))
        at, letters = (used[row], place), alphabets[place]
        rules[at] = (rules[at] + 1 + below(ctx.rng, letters - 1, len(row))) % letters
        return families


def intersect(families: Genes, starts: ArrayLike, ends: ArrayLike) -> Genes:
    """Partial intersection at given points: put # where a pair's genes differ, within a zone.

    Args:
        families: The genes of pairs of rules, (pairs, 2, genes). They are edited.
        starts: For each pair, the first gene of the zone.
        ends: For each pair, the gene after the last of the zone.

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
    """Partial intersection: puts # where two rules differ, between two points (Wilson, 1985).

    Choose it to generalise, more gently than by a full intersection. Rules with different
    consequents are left alone.

    Args:
        rate: The chance for each mating.

    >>> import panmix
    >>> ga, genome = panmix.GA(operators=PartialIntersection()), RuleString(4, wildcards=0)
    >>> panmix.minimize(lambda r: r.specificity, genome, ga, generations=30, seed=1).x.condition
    '####'
    """

    arity = 2
    needs: ClassVar = "rule"
    rate: float = field(default=0.5, validator=probability)

    def vary(self, families: Genes, ctx: Context[RuleGenome]) -> Genes:
        length = ctx.genome.length
        first, pairs = families.shape[2] - length, len(families)
        agree = (families[:, 0, :first] == families[:, 1, :first]).all(axis=1)
        starts, lasts = first + np.sort(below(ctx.rng, length, (2, pairs)), axis=0)
        chosen = agree & (ctx.rng.random(pairs) < self.rate)
        return intersect(families, starts, np.where(chosen, lasts + 1, starts))
