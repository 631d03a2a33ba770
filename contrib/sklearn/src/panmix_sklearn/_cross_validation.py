"""Scoring subsets of features by cross-validation, where a fit may fail."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from attrs import field, frozen
from joblib.parallel import get_active_backend  # type: ignore[import-untyped]
from sklearn.base import clone
from sklearn.utils import _safe_indexing  # Public, in spite of its name.
from sklearn.utils.parallel import Parallel, delayed

from panmix import Context, Failure
from panmix.arrays import Indices, Mask, Rows

Fold: TypeAlias = tuple[Indices, Indices]


@frozen(eq=False)
class FoldScorer:
    """Fits an estimator on some columns of a fold's training rows, and scores it on the others."""

    estimator: Any
    X: Any
    y: Any
    scorer: Any
    fit_params: dict[str, Any]
    score_params: dict[str, Any]

    def score(self, mask: Mask, fold: Fold) -> float:
        columns = self.X[:, mask]
        train, test = ((columns[rows], None if self.y is None else self.y[rows]) for rows in fold)
        fitted = clone(self.estimator).fit(*train, **self._at(fold[0], self.fit_params))
        return float(self.scorer(fitted, *test, **self._at(fold[1], self.score_params)))

    def attempt(self, mask: Mask, fold: Fold) -> float | Failure:
        try:
            return self.score(mask, fold)
        except Exception as error:
            return Failure(f"{type(error).__name__}: {error}")

    def _at(self, rows: Indices, params: dict[str, Any]) -> dict[str, Any]:
        """The parameters, of which those with an entry for each sample are cut to these rows."""

        def cut(value: Any) -> Any:
            shape = (len(value),) if isinstance(value, list | tuple) else np.shape(value)
            return _safe_indexing(value, rows) if shape[:1] == self.X.shape[:1] else value

        return {name: cut(value) for name, value in params.items()}


@frozen(eq=False)
class CrossValidation:
    """An evaluator that gives each subset its mean score over the folds, and keeps a record."""

    scorer: FoldScorer
    folds: list[Fold]
    n_jobs: int | None
    tried: list[Mask] = field(factory=list)
    means: list[float] = field(factory=list)
    failures: list[Failure] = field(factory=list)

    def evaluate(self, masks: Mask, ctx: Context) -> Iterator[tuple[Rows, list[float]]]:
        tasks = (delayed(self.scorer.attempt)(mask, fold) for mask in masks for fold in self.folds)
        streams = get_active_backend()[0].supports_return_generator
        scores = iter(Parallel(self.n_jobs, return_as="generator" if streams else "list")(tasks))
        for row, own in enumerate(zip(*[scores] * len(self.folds), strict=True)):
            failed = [score for score in own if isinstance(score, Failure)]
            self.failures.extend(failed[:1])
            self.means.append(np.nan if failed else float(np.mean(own)))
            self.tried.append(masks[row])
            yield [row], self.means[-1:]
