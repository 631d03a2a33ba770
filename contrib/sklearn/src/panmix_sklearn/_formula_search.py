"""The search for formulas: a GA on a few rows, restarted on others, with an archive."""

from __future__ import annotations

import math
from functools import cache
from time import perf_counter
from typing import Any

import numpy as np
from attrs import define

import panmix
from panmix.arrays import Floats, Genes
from panmix_operators import Tournament
from panmix_programs import Constant, Expression, FitConstants, ParetoSurvival, Regression, Tree
from panmix_sklearn._formula_data import Data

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
    """The most accurate tree that was found for each complexity, and the linear models."""
    judge = data.regression(tree, slice(_ARCHIVE_ROWS))
    linear = tree.encode(_linear_models(judge))
    archive, errors = _front(judge, linear)
    runs = 0
    while errors[-1] > EXACT and (limits := budget.limits()):
        runs += 1
        # Where no formula comes close, a few rows cannot tell signal from noise.
        count = _FEW if runs % 2 else _MANY if errors[-1] > 0.01 else 2 * _FEW
        rows = rng.choice(len(data.rows), min(count, len(data.rows)), replace=False)
        regression = data.regression(tree, rows)
        try:
            result = panmix.minimize(
                panmix.Batch(regression),
                tree,
                _ga(regression),
                start=list(tree.decode(archive if runs % 4 == 0 else archive[:1])),
                seed=int(rng.integers(2**62)),
                plugins=[_Stagnation()],
                **limits,
            )
        except panmix.ObjectiveError:  # With values near 1e300, every square overflows.
            break
        if result.stop_reason == "interrupted":
            raise KeyboardInterrupt
        budget.spent += result.evaluations
        found = tree.encode(
            [*_best_of_each(regression, tree.encode(result.population.x)), result.x]
        )
        found = tree.encode(judge.fitted(tree.decode(found), steps=8))
        archive, errors = _front(judge, np.concatenate([archive, found]))
    return np.concatenate([linear, archive])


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
    """Ends a run whose error has not fallen by a tenth for a while. An exact one only shrinks."""

    def __init__(self) -> None:
        self._record, self._waited = math.inf, 0

    @panmix.hookimpl
    def generation_ended(self, run: panmix.Run[Any]) -> None:
        error = math.inf if run.best is None else max(-run.best.scores.item(), EXACT)
        self._waited = 0 if error < 0.9 * self._record else self._waited + 1
        if not self._waited:
            self._record = error
        if self._waited >= (_PATIENCE if error > EXACT else 8):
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


def _best_of_each(regression: Regression, genes: Genes) -> Any:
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
