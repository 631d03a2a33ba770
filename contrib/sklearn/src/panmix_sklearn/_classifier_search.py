"""Learning a decision list: a GA finds one rule at a time, and the list is then pruned.

This is iterative rule learning (Venturini, 1993). A rule is a row of indices into a table of
conditions, whose row 0 always holds and so stands for an empty place.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product
from typing import ClassVar, TypeAlias

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from panmix import GA, Context, Population
from panmix.arrays import Floats, Indices, Mask
from panmix.draws import sites
from panmix_kernel import kernel
from panmix_operators import Roulette, Tournament, Truncation, Uniform

Words: TypeAlias = NDArray[np.uint64]

_SIZE = 100
_BREADTHS = (0.01, 0.05, 0.25)
"""Each gets its lists: the share of the open rows at which a pure rule has half marks."""


@kernel
def _tally(
    table: Words, classes: Indices, rules: Indices, rows: Words, ordered: bool, counts: Floats
) -> None:
    met = rows.copy()
    for rule in range(len(rules)):
        for word in range(len(rows)):
            met[word] = rows[word]
        for condition in rules[rule]:
            for word in range(len(rows) if condition else 0):
                met[word] &= table[condition, word]
        for label in range(len(classes) - 1):
            count = 0
            for bits in met[classes[label] : classes[label + 1]]:
                while bits:
                    bits &= bits - np.uint64(1)
                    count += 1
            counts[rule, label] = count
        for word in range(len(rows) if ordered else 0):
            rows[word] ^= met[word]


class Coverage:
    """The rows that meet each condition, as bits. Each class has a weight and a run of words."""

    def __init__(self, masks: Iterable[Mask], labels: Indices, weights: Floats) -> None:
        self.weights = weights
        sizes, order = np.bincount(labels), np.argsort(labels, kind="stable")
        self.classes = np.append(0, (-(-sizes // 64)).cumsum())
        places = np.empty(len(labels), np.intp)
        places[order] = np.arange(len(labels)) + (
            64 * self.classes[:-1] - sizes.cumsum() + sizes
        ).repeat(sizes)
        bits = np.zeros(64 * self.classes[-1], bool)

        def pack(mask: Mask | bool) -> Words:
            bits[places] = mask
            return np.packbits(bits).view(np.uint64)

        self.table = np.array([pack(True), *map(pack, masks)])

    def rows(self, rule: Indices) -> Words:
        """Those that meet all these conditions."""
        met: Words = np.bitwise_and.reduce(self.table[np.append(rule, 0)])
        return met

    def count(self, rules: Indices, rows: Words) -> Floats:
        """How many of the rows, in each class and times its weight, each rule covers."""
        counts = np.empty((len(rules), len(self.classes) - 1))
        _tally(self.table, self.classes, np.ascontiguousarray(rules), rows, False, counts)
        return counts * self.weights

    def decide(self, rules: Indices) -> Floats:
        """The same for a list, where a row goes to the first rule, or else to a last default."""
        closed = np.vstack([rules, np.zeros(rules.shape[1], np.intp)])
        counts = np.empty((len(closed), len(self.classes) - 1))
        _tally(self.table, self.classes, closed, self.table[0].copy(), True, counts)
        return counts * self.weights


@frozen(eq=False)
class _Redraw:
    """Empties a place in a rule, or puts there a condition drawn by its weights."""

    arity: ClassVar = 1
    weights: Floats

    def draw(self, n: int, ctx: Context) -> Indices:
        return Roulette().select(self.weights, n, ctx) * (ctx.rng.random(n) < 0.5)

    def vary(self, families: Indices, ctx: Context) -> Indices:
        places = sites(ctx.rng, families.size, 1 / families.shape[2])
        families.reshape(-1)[places] = self.draw(len(places), ctx)
        return families


@frozen(eq=False)
class _RuleSearch:
    """The search for the next rule on the `rows` that are still open, for no `default` class."""

    coverage: Coverage
    rows: Words
    totals: Floats
    breadth: float
    default: list[int]
    price: float

    def merit(self, counts: Floats, lengths: Indices | int) -> Floats:
        """An m-estimate of precision (Cestnik, 1990), from 0 at a class's prior to 1."""
        covered, prior = counts.sum(axis=1), self.totals / self.totals.sum()
        surplus = counts - covered[:, None] * prior - self.price * np.reshape(lengths, (-1, 1))
        surplus[:, self.default] = -self.totals.sum()
        best = (surplus / (1 - prior)).max(axis=1)
        merit: Floats = best / (covered + 1 + self.breadth * self.totals.sum())
        return merit

    def scored(self, rules: Indices) -> Population:
        merit = self.merit(self.coverage.count(rules, self.rows), np.count_nonzero(rules, axis=1))
        return Population(rules, merit[:, None], np.zeros(len(rules)))

    def additions(self, rule: Indices) -> Floats:
        """The merit of a rule with each condition in turn added to it."""
        every = np.arange(len(self.coverage.table))
        counts = self.coverage.count(every[:, None], self.rows & self.coverage.rows(rule))
        return self.merit(counts, np.count_nonzero(rule) + (every > 0))

    def evolve(self, places: int, generations: int, ctx: Context) -> tuple[Indices, float]:
        alone = self.additions(np.zeros(0, np.intp))
        # Every condition keeps a chance: some tell nothing until they are combined.
        weights = alone.clip(0) ** 2
        redraw = _Redraw(weights + weights.mean() / 2)
        ga = GA(
            size=_SIZE,
            selection=Tournament(),
            operators=[Uniform(), redraw],
            replacement=Truncation(),
        )
        rules = redraw.draw(_SIZE * places, ctx).reshape(_SIZE, places)
        rules[: _SIZE // 2, 2:] = 0  # Short rules are likelier to cover something.
        rules[0], rules[0, 0] = 0, alone.argmax()
        population = self.scored(rules)
        for _ in range(generations):
            genes, parents = ga.breed(population, _SIZE, ctx)
            children = self.scored(genes)
            population = (population + children).take(ga.choose(population, children, parents, ctx))
        best = population.best()
        return self.climb(best.genes[0], float(best.scores[0, 0]))

    def climb(self, rule: Indices, merit: float) -> tuple[Indices, float]:
        """Put the best of all conditions in each place in turn, for as long as that helps."""
        before = -np.inf
        while merit > before:
            before, rule = merit, np.sort(rule)[::-1]
            for place in range(min(int(np.count_nonzero(rule)) + 1, len(rule))):
                merits = self.additions(np.delete(rule, place))
                if merits.max() > merit:
                    rule[place], merit = merits.argmax(), float(merits.max())
        return rule, merit


@frozen(eq=False)
class Search:
    """Looks for the list with the fewest errors, where each condition counts as `price` errors."""

    coverage: Coverage
    price: float
    most_rules: int
    most_conditions: int
    generations: int

    def best(self, restarts: int, seed: int) -> Indices:
        ctx: Context = Context(None, seed)  # type: ignore[arg-type]
        # Rules may be for any class, or leave one of the two commonest to the default.
        commonest = np.argsort(-self.coverage.decide(np.zeros((0, 1), np.intp))[0], kind="stable")
        plans = product(range(restarts), [*commonest[:2, None].tolist(), []], _BREADTHS)
        lists = (self._prune(self._grow(breadth, default, ctx)) for _, default, breadth in plans)
        return min(lists, key=self._cost)

    def _cost(self, rules: Indices) -> float:
        right = self.coverage.decide(rules).max(axis=1).sum()
        return float(self.price * np.count_nonzero(rules) - right)

    def _grow(self, breadth: float, default: list[int], ctx: Context) -> Indices:
        rules, rows = np.zeros((0, self.most_conditions), np.intp), self.coverage.table[0]
        while len(rules) < self.most_rules:
            totals = self.coverage.decide(rules)[-1]
            if totals.sum() - totals.max() <= self.price:
                break
            search = _RuleSearch(self.coverage, rows, totals, breadth, default, self.price)
            rule, merit = search.evolve(self.most_conditions, self.generations, ctx)
            if merit <= 1e-12:
                break
            rules, rows = np.vstack([rules, rule]), rows & ~self.coverage.rows(rule)
        return rules

    def _prune(self, rules: Indices) -> Indices:
        """Drop the tail, rule or condition that lowers the cost most, until none is free to go."""
        while len(rules):
            shorter = [rules[:k] for k in range(len(rules))]
            shorter += [np.delete(rules, k, axis=0) for k in range(len(rules) - 1)]
            for at in np.argwhere((rules > 0) & (np.count_nonzero(rules, axis=1) > 1)[:, None]):
                shorter.append(rules.copy())
                shorter[-1][tuple(at)] = 0
            if self._cost(best := min(shorter, key=self._cost)) > self._cost(rules):
                break
            rules = best
        return rules
