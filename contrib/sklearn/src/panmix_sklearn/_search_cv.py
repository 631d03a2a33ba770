"""Hyperparameter search by cross-validation."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from joblib import effective_n_jobs  # type: ignore[import-untyped]
from sklearn.base import is_classifier
from sklearn.exceptions import FitFailedWarning
from sklearn.model_selection import check_cv
from sklearn.model_selection._search import BaseSearchCV  # Documented as a base for searches.
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval

from panmix import Run, individuals
from panmix_real import Branch, Space
from panmix_sklearn._search_space import SearchSpace

Table = dict[str, Any]


class SearchCV(BaseSearchCV):  # type: ignore[misc]
    """Hyperparameter search by cross-validation, in which the scores so far guide the next fit.

    Choose it in place of `GridSearchCV` or `RandomizedSearchCV`, whose attributes and methods it
    has. All candidates meet the same folds, and none is fitted twice. One whose fit fails ranks
    last, with a warning.

    Args:
        estimator: What is tuned. Use a `Pipeline` to choose among models.
        space: A `Space`, or a dict in which a list stands for a `Choice`, with the names that
            `set_params` takes. A list of these gives alternatives, as does a `Branch`. That sets
            its parameter to the name of the chosen option, unless there is no such parameter and
            the option itself chooses an estimator.
        evaluations: The most candidates to cross-validate.
        scoring: As for `GridSearchCV`. Of several scores, the one that `refit` names is searched.
        n_jobs: How many fits run at once. With more jobs than folds, a round has several
            candidates, which changes the course of the search.
        refit: Whether to fit the best candidate on all the data; or the name of a score; or a
            function from `cv_results_` to the index of the best.
        cv: The number of folds, a splitter, or the folds.
        verbose: How much to print.
        pre_dispatch: How many fits are queued at once.
        random_state: Makes the search repeatable.
        error_score: The score of a fit that fails, or "raise".
        return_train_score: Whether `cv_results_` has the training scores too.

    Attributes:
        cv_results_: A dict of columns with a row for each candidate, in the order of the search.
        best_params_: The best candidate, as `set_params` takes it.
        best_score_: Its mean score.
        best_estimator_: That candidate, fitted on all the data.

    >>> from sklearn.datasets import make_circles
    >>> from sklearn.svm import SVC
    >>> from panmix_real import Branch, Float
    >>> kernel = Branch(linear=None, rbf=Space(gamma=Float(1e-3, 10, log=True)))
    >>> search = SearchCV(SVC(), {"kernel": kernel}, evaluations=15, cv=2, random_state=0)
    >>> search.fit(*make_circles(60, factor=0.3, random_state=0)).best_params_["kernel"]
    'rbf'
    """

    _parameter_constraints: ClassVar = {
        **BaseSearchCV._parameter_constraints,
        "space": [Mapping, Space, Branch, list, tuple],
        "evaluations": [Interval(Integral, 1, 1_000_000, closed="both")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        estimator: Any,
        space: Space | Branch | Mapping[str, Any] | Sequence[Space | Mapping[str, Any]],
        *,
        evaluations: int = 50,
        scoring: Any = None,
        n_jobs: int | None = None,
        refit: bool | str | Callable[[dict[str, Any]], int] = True,
        cv: Any = None,
        verbose: int = 0,
        pre_dispatch: int | str = "2*n_jobs",
        random_state: Any = None,
        error_score: float | str = np.nan,
        return_train_score: bool = False,
    ) -> None:
        super().__init__(
            estimator,
            scoring=scoring,
            n_jobs=n_jobs,
            refit=refit,
            cv=cv,
            verbose=verbose,
            pre_dispatch=pre_dispatch,
            error_score=error_score,
            return_train_score=return_train_score,
        )
        self.space = space
        self.evaluations = evaluations
        self.random_state = random_state

    def _run_search(self, evaluate_candidates: Callable[..., Table]) -> None:
        space = SearchSpace(self.space, self.estimator)
        folds = None if isinstance(self.cv, Iterable) else _SameFolds(self.cv, self.estimator)
        count = self.cv if isinstance(self.cv, Integral) else getattr(self.cv, "n_splits", 5)
        run = Run(
            space.genome,
            maximize=True,
            evaluations=self.evaluations,
            seed=int(check_random_state(self.random_state).randint(2**31 - 1)),
            noisy=False,
            workers=-(-effective_n_jobs(self.n_jobs) // count),
        )
        self._fits: list[Table] = []
        tried: list[Table] = []
        lost: list[int] = []  # Candidates of rounds in which every fit failed.
        table, errors = None, []
        try:
            while not run.done:
                ids, x = run.ask()
                if not (candidates := [space.parameters(point) for point in individuals(x)]):
                    continue
                try:
                    with warnings.catch_warnings():  # The final table warns of these, once.
                        warnings.filterwarnings("ignore", "One or more of the .* are non-finite")
                        table = evaluate_candidates(candidates, folds)
                    scores = table[self._searched(table)][-len(candidates) :]
                except ValueError as error:
                    if "fits failed.\nIt is very likely" not in str(error):
                        raise
                    errors.append(error)
                    lost += range(len(tried), len(tried) + len(candidates))
                    scores = np.full(len(candidates), np.nan)
                tried += candidates
                run.tell(ids, scores)
            if table is None:
                raise errors[0]
            table.update(self._whole_table(tried, lost))  # `fit` goes on with this very dict.
        finally:
            del self._fits
        if errors:
            details = str(errors[0]).partition("failures:")[2]
            message = f"Every fit failed for {len(lost)} of {len(tried)} candidates:{details}"
            warnings.warn(message, FitFailedWarning, stacklevel=2)

    def _format_results(self, candidates: Any, n_splits: int, out: Any, *more: Any) -> Any:
        """Keep what each fit gave, and tabulate it."""
        self._fits = out
        return super()._format_results(candidates, n_splits, out, *more)

    def _whole_table(self, tried: list[Table], lost: list[int]) -> Any:
        """`cv_results_` with the candidates of failed rounds, which scikit-learn leaves out."""
        fits, folds = list(self._fits), len(self._fits) // (len(tried) - len(lost))
        scores = fits[0]["test_scores"]
        bad = dict.fromkeys(scores, self.error_score) if isinstance(scores, dict) else None
        failed = dict.fromkeys(["test_scores", "train_scores"], bad or self.error_score)
        failed = {key: failed.get(key, 0.0) for key in fits[0]}
        for row in lost:
            fits[row * folds : row * folds] = [failed] * folds
        return super()._format_results(tried, folds, fits)

    def _searched(self, table: Table) -> str:
        """The column of the score that is maximised."""
        for column in f"mean_test_{self.refit}", "mean_test_score":
            if column in table:
                return column
        raise ValueError(
            f"with several scores, SearchCV's refit must name the one to search, got {self.refit!r}"
        )


class _SameFolds:
    """A splitter that splits once, so that one that shuffles gives all rounds the same folds."""

    def __init__(self, cv: Any, estimator: Any) -> None:
        self._cv, self._classifying = cv, is_classifier(estimator)
        self._folds: list[Any] = []

    def split(self, X: Any, y: Any, **params: Any) -> list[Any]:
        if not self._folds:
            splitter = check_cv(self._cv, y, classifier=self._classifying)
            self._folds = list(splitter.split(X, y, **params))
        return self._folds
