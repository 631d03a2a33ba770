"""A scikit-learn selector that searches for the subset of features that cross-validates best."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
from attrs import field, frozen
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone, is_classifier
from sklearn.feature_selection import SelectorMixin, f_classif, f_regression
from sklearn.impute import SimpleImputer
from sklearn.metrics import check_scoring
from sklearn.model_selection import check_cv
from sklearn.utils import check_random_state, get_tags
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted, validate_data

from panmix import Context
from panmix.arrays import Floats, Indices, Mask, Rows
from panmix_sklearn._selector_search import search

_MOST_EVALUATIONS = 1_000_000


class FeatureSelector(SelectorMixin, MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """Selects features by a genetic search with cross-validation (Siedlecki and Sklansky, 1989).

    Choose it where features matter in combination, or are too many for a sequential search. All
    subsets are scored on the same folds, none twice, and of equals the smallest wins. The search
    leans towards features with a high univariate F statistic, but can reach any.

    Args:
        estimator: What is fitted on each subset.
        max_features: No larger subset is ever tried. None allows all.
        evaluations: How many subsets are scored, each with a fit for each fold. If there are no
            more subsets than this, all are scored.
        scoring: As for `cross_val_score`.
        cv: As for `cross_val_score`.
        n_jobs: How many fits run at once. It does not change the result.
        random_state: Makes the search repeatable.

    Attributes:
        support_: The mask of the chosen features.
        best_score_: Their mean score. The search inflates it: judge them on data that it never saw.
        cv_results_: For each subset in the order tried, its `support` and `mean_test_score`.

    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = load_iris(return_X_y=True)
    >>> FeatureSelector(GaussianNB(), max_features=1).fit(X, y).get_support(indices=True)
    array([3])
    """

    def __init__(
        self,
        estimator: Any,
        *,
        max_features: int | None = None,
        evaluations: int = 500,
        scoring: Any = None,
        cv: Any = 5,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.max_features = max_features
        self.evaluations = evaluations
        self.scoring = scoring
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Search. Ctrl-C is raised again once the best subset so far has been kept."""
        _check_count("evaluations", self.evaluations, _MOST_EVALUATIONS)
        if self.max_features is not None:
            _check_count("max_features", self.max_features)
        if isinstance(self.scoring, list | tuple | set | dict):
            raise ValueError(f"FeatureSelector's scoring must be one score, got {self.scoring!r}")
        scorer = check_scoring(self.estimator, self.scoring)
        X, y = self._validated(X, y)
        classifying = is_classifier(self.estimator)
        folds = list(check_cv(self.cv, y, classifier=classifying).split(X, y, groups))
        if not folds:
            raise ValueError(f"FeatureSelector's cv must give at least one fold, got {self.cv!r}")
        most = min(self.max_features or X.shape[1], X.shape[1])
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        trial = _CrossValidation(self.estimator, X, y, folds, scorer, self.n_jobs)
        result = search(trial, _relevance(X, y, classifying), most, self.evaluations, seed)

        support, means = np.array(trial.tried), np.array(trial.means)
        best = np.lexsort((support.sum(axis=1), np.where(np.isfinite(means), -means, np.inf)))[0]
        self.support_, self.best_score_ = support[best], float(means[best])
        self.cv_results_ = {"support": support, "mean_test_score": means}
        if result.stop_reason == "interrupted":
            raise KeyboardInterrupt
        return self

    def _validated(self, X: Any, y: Any) -> tuple[Any, Any]:
        finite = "allow-nan" if get_tags(self).input_tags.allow_nan else True
        options = {"accept_sparse": "csc", "ensure_all_finite": finite}
        if y is None:
            return validate_data(self, X, None, **options), None
        X, y = validate_data(self, X, y, multi_output=True, **options)
        return X, y

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self, "support_")
        return self.support_  # type: ignore[no-any-return]

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        # A pipeline's tags do not tell whether a step imputes, so its own fit decides.
        tags.input_tags.allow_nan = inner.input_tags.allow_nan or hasattr(self.estimator, "steps")
        tags.input_tags.sparse = inner.input_tags.sparse
        tags.target_tags.required = inner.target_tags.required
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _check_count(name: str, value: Any, most: float = np.inf) -> None:
    if not isinstance(value, Integral) or isinstance(value, bool) or not 1 <= int(value) <= most:
        span = "of at least 1" if most == np.inf else f"from 1 to {most:,}"
        raise ValueError(f"FeatureSelector's {name} must be a whole number {span}, got {value!r}")


@frozen(eq=False)
class _CrossValidation:
    """An evaluator that gives each subset its mean score over the folds, and keeps a record."""

    estimator: Any
    X: Any
    y: Any
    folds: list[tuple[Indices, Indices]]
    scorer: Any
    n_jobs: int | None
    tried: list[Mask] = field(factory=list)
    means: list[float] = field(factory=list)

    def evaluate(self, masks: Mask, ctx: Context) -> Iterator[tuple[Rows, list[float]]]:
        task = partial(delayed(_score_fold), self.estimator, self.X, self.y, self.scorer)
        tasks = (task(mask, fold) for mask in masks for fold in self.folds)
        scores = Parallel(n_jobs=self.n_jobs, return_as="generator")(tasks)
        for row, own in enumerate(zip(*[scores] * len(self.folds), strict=True)):
            self.means.append(float(np.mean(own)))
            self.tried.append(masks[row])
            yield [row], self.means[-1:]


def _score_fold(estimator: Any, X: Any, y: Any, scorer: Any, mask: Mask, fold: Any) -> float:
    columns = X[:, mask]
    train, test = ((columns[rows], None if y is None else y[rows]) for rows in fold)
    return float(scorer(clone(estimator).fit(*train), *test))


def _relevance(X: Any, y: Any, classifying: bool) -> Floats:
    """Each feature's F statistic, which costs no fit. Without a single target, all are equal."""
    if y is None or y.shape[1:] not in ((), (1,)) or not (classifying or y.dtype.kind in "biuf"):
        return np.zeros(X.shape[1])
    imputer = SimpleImputer(keep_empty_features=True).set_output(transform="default")
    filled = imputer.fit_transform(X.astype(float))
    with warnings.catch_warnings(action="ignore"):  # Constant features, which get 0.
        statistic = (f_classif if classifying else f_regression)(filled, np.ravel(y))[0]
    return np.nan_to_num(statistic)  # type: ignore[no-any-return]
