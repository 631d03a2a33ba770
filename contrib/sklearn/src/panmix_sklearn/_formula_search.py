"""The search for formulas: a GA on a few rows, restarted on others, with an archive."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from itertools import count, cycle
from time import perf_counter
from typing import Any

import numpy as np
from attrs import define

import panmix
from panmix.arrays import Floats, Genes
from panmix_operators import Tournament
from panmix_programs import (
    Constant,
    Expression,
    FitConstants,
    ParetoSurvival,
    Program,
    Regression,
    Tree,
)
from panmix_sklearn._formula_data import Data
from panmix_sklearn._formula_links import links_for

EXACT = 1e-20
_FEW, _MANY, _ARCHIVE_ROWS = 32, 256, 1024
_CHILDREN, _RIVALS, _PATIENCE, _SHARE = 1024, 12, 30, 0.12


@define
class Budget:
    """The evaluations or the seconds of a search. The other is infinite."""

    evaluations: float
    seconds: float
    deadline: float
    spent: int = 0

    def limits(self) -> dict[str, Any] | None:
        """Those of the next run, or None if nothing is left."""
        if self.evaluations < math.inf:
            left, share = self.evaluations - self.spent, _SHARE * self.evaluations
            return {"evaluations": int(min(left, max(share, 20_000)))} if left > 0 else None
        left = self.deadline - perf_counter()
        return {"seconds": min(left, max(_SHARE * self.seconds, 0.1))} if left > 0 else None


def search(data: Data, tree: Tree, budget: Budget, rng: np.random.Generator) -> Genes:
    """The most accurate tree that was found for each complexity, and the linear models.

    Of every four runs, the first starts afresh, the third from the archive, and the others look
    through a link. An exact formula that a link gave is then shortened by one more run.
    """
    judge = data.regression(tree, slice(_ARCHIVE_ROWS))
    linear = tree.encode(_linear_models(judge))
    archive, errors = _front(judge, linear)
    links, link = cycle(links_for(judge) or [None]), None
    for turn in count():
        exact = errors[-1] <= EXACT
        if (exact and link is None) or not (limits := budget.limits()):
            break
        seeded, link = exact or turn % 4 == 2, next(links) if turn % 2 and not exact else None
        # Where no formula comes close, a few rows cannot tell signal from noise.
        size = _FEW if turn % 4 == 0 else _MANY if errors[-1] > 0.01 else 2 * _FEW
        rows = rng.choice(len(data.rows), min(size, len(data.rows)), replace=False)
        regression = data.regression(tree, rows)
        regression = link.applied(regression) if link else regression
        try:
            found = _run(regression, archive if seeded else archive[:1], limits, budget, rng)
        except panmix.ObjectiveError:  # With values near 1e300, every square overflows.
            break
        if link:
            programs = link.inverted(regression, tree.decode(_front(regression, found)[0]))
        else:
            programs = _best_of_each(regression, found)
        found = tree.encode(judge.fitted(programs, steps=8))
        archive, errors = _front(judge, np.concatenate([archive, found]))
    return np.concatenate([linear, archive])


def _run(
    regression: Regression, start: Genes, limits: dict[str, Any], budget: Budget,
    rng: np.random.Generator,
) -> Genes:  # fmt: skip
    """The last population of one run, and its best."""
    tree = regression.tree
    result = panmix.minimize(
        panmix.Batch(regression),
        tree,
        _ga(regression),
        start=list(tree.decode(start)),
        seed=int(rng.integers(2**62)),
        plugins=[_Stagnation(regression)],
        **limits,
    )
    if result.stop_reason == "interrupted":
        raise KeyboardInterrupt
    budget.spent += result.evaluations
    return np.concatenate([tree.encode(result.population.x), tree.encode([result.x])])


@cache
def compile_kernels() -> None:
    """Run everything once, so that compiling does not count against `seconds`."""
    tree, x = Tree(["add"], "x", Constant(-1, 1)), np.arange(4.0)
    regression = Regression(tree, x[:, None], x)
    result = panmix.minimize(panmix.Batch(regression), tree, _ga(regression), generations=1, seed=0)
    regression.formula(result.x)


def _ga(regression: Regression) -> panmix.GA:
    return panmix.GA(
        size=_CHILDREN,
        selection=Tournament(size=1),
        improver=FitConstants(regression, rivals=_RIVALS),
        replacement=ParetoSurvival(
            children=_CHILDREN,
            rivals=_RIVALS,
            ties=1,
            tolerance=1e-6,
            margin=0.005,
            complexity=regression.complexity,
        ),
    )


class _Stagnation:
    """Ends a run whose error has not fallen by a tenth for a while, nor an exact tree shrunk."""

    def __init__(self, regression: Regression) -> None:
        self._regression, self._error, self._size, self._waited = regression, math.inf, math.inf, 0

    @panmix.hookimpl
    def generation_ended(self, run: panmix.Run[Any]) -> None:
        if (population := run.population) is None or run.best is None:
            return
        error = max(-run.best.scores.item(), EXACT)
        exact = population.genes[(population.scores[:, 0] >= -EXACT) & (population.violation == 0)]
        size = min(self._regression.complexity(exact), default=math.inf)
        self._waited += 1
        if error < 0.9 * self._error or size < self._size:
            self._error, self._size, self._waited = error, size, 0
        if self._waited >= (_PATIENCE if error > EXACT else _PATIENCE // 3):
            run.stop("patience")


def _linear_models(regression: Regression) -> list[Expression]:
    """A constant, and the sums that forward selection finds."""
    tree, models = regression.tree, list[Expression]([1.0])
    names = [name for name, _ in tree.variables]
    can_add = any(primitive.name == "add" for primitive in tree.primitives)
    for terms in range(min(len(names), regression.terms, (tree.max_size + 1) // 2)):
        if terms and not can_add:
            break
        longer = [("add", models[-1], name) if terms else name for name in names]
        models.append(longer[regression(list(map(tree.parse, longer))).argmin()])
    return models


def _best_of_each(regression: Regression, genes: Genes) -> Sequence[Program]:
    """The three most accurate trees of each complexity."""
    errors, sizes = regression(regression.tree.decode(genes)), regression.complexity(genes)
    order = np.lexsort((errors, sizes))
    place = np.arange(len(order)) - sizes[order].searchsorted(sizes[order])
    return regression.tree.decode(genes[order[place < 3]])


def _front(regression: Regression, genes: Genes) -> tuple[Genes, Floats]:
    errors = np.maximum(regression(regression.tree.decode(genes)), EXACT)
    order = np.lexsort((errors, regression.complexity(genes)))
    records = np.minimum.accumulate(errors[order])
    order = order[np.r_[True, records[1:] < (1 - 1e-6) * records[:-1]]]
    return genes[order], errors[order]
