"""A scikit-learn selector that searches for the subset of features that cross-validates best."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn import get_config
from sklearn.base import BaseEstimator, MetaEstimatorMixin, is_classifier
from sklearn.exceptions import FitFailedWarning
from sklearn.feature_selection import SelectorMixin, f_classif, f_regression
from sklearn.impute import SimpleImputer
from sklearn.metrics import check_scoring
from sklearn.model_selection import check_cv
from sklearn.utils import check_random_state, get_tags
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from sklearn.utils.validation import check_is_fitted, validate_data

from panmix import ObjectiveError
from panmix.arrays import Floats, Mask
from panmix_sklearn._cross_validation import CrossValidation, FoldScorer
from panmix_sklearn._selector_search import search

_MOST_EVALUATIONS = 1_000_000


class FeatureSelector(SelectorMixin, MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """Genetic feature selection, scored by cross-validation (Siedlecki and Sklansky, 1989).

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

    def fit(self, X: Any, y: Any = None, groups: Any = None, **params: Any) -> Self:
        """Search. Ctrl-C is raised again once the best subset so far has been kept.

        A subset on which a fit fails is ranked last, with a warning. If all fail, the estimator's
        own error is raised.

        Args:
            X: (samples, features), dense or sparse.
            y: The targets, if the estimator takes any.
            groups: A label for each sample, for a `cv` such as `GroupKFold`.
            **params: For the estimator's `fit`. `sample_weight` weighs the score too. With
                metadata routing, each goes to the estimator, scorer or `cv` that requests it.
        """
        _check_count("evaluations", self.evaluations, _MOST_EVALUATIONS)
        if self.max_features is not None:
            _check_count("max_features", self.max_features)
        if isinstance(self.scoring, list | tuple | set | dict):
            raise ValueError(f"FeatureSelector's scoring must be one score, got {self.scoring!r}")
        fit_params, score_params, split_params = self._routed(groups, params)
        X, y = self._validated(X, y)
        classifying = is_classifier(self.estimator)
        folds = list(check_cv(self.cv, y, classifier=classifying).split(X, y, **split_params))
        if not folds:
            raise ValueError(f"FeatureSelector's cv must give at least one fold, got {self.cv!r}")
        most = min(self.max_features or X.shape[1], X.shape[1])
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        scoring = check_scoring(self.estimator, self.scoring)
        scorer = FoldScorer(self.estimator, X, y, scoring, fit_params, score_params)
        trial = CrossValidation(scorer, folds, self.n_jobs)
        try:
            result = search(trial, _relevance(X, y, classifying), most, self.evaluations, seed)
        except ObjectiveError:
            for fold in folds if trial.failures else ():
                scorer.score(trial.tried[0], fold)  # To raise the estimator's own error.
            raise

        support, means = np.array(trial.tried), np.array(trial.means)
        best = np.lexsort((support.sum(axis=1), np.where(np.isfinite(means), -means, np.inf)))[0]
        self.support_, self.best_score_ = support[best], float(means[best])
        self.cv_results_ = {"support": support, "mean_test_score": means}
        if result.stop_reason == "interrupted":
            raise KeyboardInterrupt
        if trial.failures:
            warnings.warn(
                f"{len(trial.failures)} of {len(means)} subsets could not be fitted or scored, and "
                f"have the score NaN. The first raised {trial.failures[0].reason}",
                FitFailedWarning,
                stacklevel=2,
            )
        return self

    def get_metadata_routing(self) -> MetadataRouter:
        """Where `fit` sends its metadata: to the estimator's `fit`, the scorer and `cv`."""

        def to(callee: str) -> MethodMapping:
            mapping = MethodMapping().add(caller="fit", callee=callee)
            return mapping.add(caller="fit_transform", callee=callee)  # As a Pipeline calls it.

        splitter = None if isinstance(self.cv, Iterable) else self.cv  # Given folds take none.
        return (
            MetadataRouter(owner=type(self).__name__)
            .add(estimator=self.estimator, method_mapping=to("fit"))
            .add(scorer=check_scoring(self.estimator, self.scoring), method_mapping=to("score"))
            .add(splitter=splitter, method_mapping=to("split"))
        )

    def _routed(self, groups: Any, params: dict[str, Any]) -> list[dict[str, Any]]:
        """The parameters for the estimator's `fit`, for the scorer and for `cv`."""
        grouped = {} if groups is None else {"groups": groups}
        params = {name: value for name, value in params.items() if value is not None}
        if not get_config()["enable_metadata_routing"] or not params | grouped:
            return [params, {k: v for k, v in params.items() if k == "sample_weight"}, grouped]
        routed = process_routing(self, "fit", **params, **grouped)
        return [routed.estimator.fit, routed.scorer.score, routed.splitter.split]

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


def _relevance(X: Any, y: Any, classifying: bool) -> Floats:
    """Each feature's F statistic, which costs no fit. Without a single target, all are equal."""
    if y is None or y.shape[1:] not in ((), (1,)) or not (classifying or y.dtype.kind in "biuf"):
        return np.zeros(X.shape[1])
    imputer = SimpleImputer(keep_empty_features=True).set_output(transform="default")
    filled = imputer.fit_transform(X.astype(float))
    with warnings.catch_warnings(action="ignore"):  # Constant features, which get 0.
        statistic = (f_classif if classifying else f_regression)(filled, np.ravel(y))[0]
    return np.nan_to_num(statistic)  # type: ignore[no-any-return]
