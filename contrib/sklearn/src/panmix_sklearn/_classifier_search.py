"""Learning a decision list: a GA finds one rule at a time, and the list is then improved.

This is iterative rule learning (Venturini, 1993).
"""

from __future__ import annotations

from itertools import product

import numpy as np
from attrs import frozen

from panmix import Context
from panmix.arrays import Indices
from panmix_sklearn._coverage import Coverage, Words
from panmix_sklearn._rule_search import RuleSearch
from panmix_sklearn._thresholds import Thresholds

_M_SHARES = (0.01, 0.05, 0.25)
"""The m of the m-estimate, as a share of the uncovered rows. A larger one favours broad rules."""


@frozen(eq=False)
class Search:
    """Looks for the list with the fewest errors, where each condition counts as `price` errors."""

    coverage: Coverage
    thresholds: Thresholds
    price: float
    most_rules: int
    most_conditions: int
    generations: int

    def best(self, restarts: int, seed: int) -> Indices:
        ctx: Context = Context(None, seed)  # type: ignore[arg-type]
        # Rules may be for any class, or leave one of the two commonest to the default.
        commonest = np.argsort(-self.coverage.decide(np.zeros((0, 1), np.intp))[0], kind="stable")
        plans = product(range(restarts), [*commonest[:2, None].tolist(), []], _M_SHARES)
        lists = (self._improve(self._grow(m_share, default, ctx)) for _, default, m_share in plans)
        return min(lists, key=self._cost)

    def _cost(self, rules: Indices) -> float:
        right = self.coverage.decide(rules).max(axis=1).sum()
        return float(self.price * np.count_nonzero(rules) - right)

    def _grow(self, m_share: float, default: list[int], ctx: Context) -> Indices:
        rules, rows = np.zeros((0, self.most_conditions), np.intp), self.coverage.table[0]
        while len(rules) < self.most_rules:
            totals = self.coverage.decide(rules)[-1]
            if totals.sum() - totals.max() <= self.price:
                break
            search = RuleSearch(
                self.coverage, self.thresholds, rows, totals, m_share, default, self.price
            )
            rule, merit = search.evolve(self.most_conditions, self.generations, ctx)
            if merit <= 1e-12:
                break
            rules, rows = np.vstack([rules, rule]), rows & ~self.coverage.rows(rule)
        return rules

    def _improve(self, rules: Indices) -> Indices:
        """Prune and adjust in turn, for as long as the cost falls."""
        rules, before = self._prune(rules), np.inf
        while (cost := self._cost(rules)) < before - 1e-9:
            rules, before = self._prune(self._adjust(rules)), cost
        return rules

    def _adjust(self, rules: Indices) -> Indices:
        """From the last rule to the first, give each the conditions that suit the whole list."""
        coverage, rules = self.coverage, rules.copy()
        labels = coverage.decide(rules).argmax(axis=1).tolist()
        taken = np.bitwise_or.accumulate([~coverage.table[0], *map(coverage.rows, rules)])
        right = coverage.of_class(labels[-1])  # Where the rules below decide rightly.
        for at in reversed(range(len(rules))):
            rule, label, own = rules[at], labels[at], coverage.of_class(labels[at])
            at_stake = (own ^ right) & ~taken[at]
            rule[::-1].sort()
            for place in range(min(int(np.count_nonzero(rule)) + 1, len(rule))):
                rows = at_stake & coverage.rows(np.delete(rule, place))
                rule[place] = self._best_condition(rule[place], rows, label)
            met = coverage.rows(rule)
            right = met & own | ~met & right
        return rules

    def _best_condition(self, present: int, rows: Words, label: int) -> int:
        """The one, or none, that lets in most of these rows of a class and fewest of the others."""
        signs = np.where(np.arange(len(self.coverage.weights)) == label, 1, -1)

        def best(options: Indices) -> int:
            gains = (self.coverage.count(options[:, None], rows) * signs).sum(axis=1)
            return int(options[(gains - self.price * (options > 0)).argmax()])

        chosen = best(np.append(present, self.coverage.candidates))
        return best(np.array([self.thresholds.refine(chosen, rows, label, np.subtract), chosen]))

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
