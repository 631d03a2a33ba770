"""The search for one rule: a GA, then a hill climb that also refines its thresholds."""

from __future__ import annotations

from typing import Any

import numpy as np
from attrs import frozen

from panmix import GA, Context, Population
from panmix.arrays import Floats, Indices
from panmix.draws import sites
from panmix_operators import Roulette, Tournament, Truncation, Uniform
from panmix_sklearn._coverage import Coverage, Words
from panmix_sklearn._thresholds import Thresholds

_SIZE = 100


@frozen(eq=False)
class _Redraw:
    """Empties a place in a rule, or puts there a condition drawn by its weights."""

    arity = 1
    weights: Floats

    def draw(self, n: int, ctx: Context) -> Indices:
        return Roulette().select(self.weights, n, ctx) * (ctx.rng.random(n) < 0.5)

    def vary(self, families: Indices, ctx: Context) -> Indices:
        places = sites(ctx.rng, families.size, 1 / families.shape[2])
        families.reshape(-1)[places] = self.draw(len(places), ctx)
        return families


@frozen(eq=False)
class RuleSearch:
    """The search for the next rule on the uncovered `rows`, for no `default` class."""

    coverage: Coverage
    thresholds: Thresholds
    rows: Words
    totals: Floats
    m_share: float
    default: list[int]
    price: float

    def estimate(self, hits: Floats, covered: Floats, prior: Any, lengths: Any) -> Floats:
        """An m-estimate of precision (Cestnik, 1990), from 0 at a class's prior to 1."""
        surplus = (hits - covered * prior - self.price * lengths) / (1 - prior)
        merit: Floats = surplus / (covered + 1 + self.m_share * self.totals.sum())
        return merit

    def by_class(self, counts: Floats, lengths: Indices | int) -> Floats:
        """The merit of each rule (rows) as a rule for each class (columns)."""
        covered, prior = counts.sum(axis=1, keepdims=True), self.totals / self.totals.sum()
        merits = self.estimate(counts, covered, prior, np.reshape(lengths, (-1, 1)))
        merits[:, self.default] = -self.totals.sum()
        return merits

    def merit(self, counts: Floats, lengths: Indices | int) -> Floats:
        merit: Floats = self.by_class(counts, lengths).max(axis=1)
        return merit

    def scored(self, rules: Indices) -> Population:
        merit = self.merit(self.coverage.count(rules, self.rows), np.count_nonzero(rules, axis=1))
        return Population(rules, merit[:, None], np.zeros(len(rules)))

    def additions(self, rule: Indices) -> Floats:
        """The merit of a rule with each condition in turn added to it."""
        every = self.coverage.candidates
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
            for place in np.flatnonzero(rule).tolist():
                rule, merit = self.refine(rule, merit, place, rule[place])
                # The other end of an interval may lie between two of the candidates.
                if not rule.all() and (other := self.thresholds.opposite(rule[place])):
                    rule, merit = self.refine(rule, merit, int(rule.argmin()), other)
        return rule, merit

    def refine(self, rule: Indices, merit: float, place: int, like: int) -> tuple[Indices, float]:
        """Fill a place with a condition `like` this, at its best threshold, if that is no worse."""
        counts = self.coverage.count(rule[None], self.rows)
        label = int(self.by_class(counts, int(np.count_nonzero(rule))).argmax())
        prior, others = self.totals[label] / self.totals.sum(), np.delete(rule, place)

        def estimate(hits: Floats, misses: Floats) -> Floats:
            return self.estimate(hits, hits + misses, prior, np.count_nonzero(others) + 1)

        rows, refined = self.rows & self.coverage.rows(others), rule.copy()
        refined[place] = self.thresholds.refine(like, rows, label, estimate)
        gained = float(self.scored(refined[None]).scores[0, 0])
        return (refined, gained) if gained >= merit else (rule, merit)
