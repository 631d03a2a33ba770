"""A scikit-learn classifier that is a short list of rules."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from numbers import Integral
from typing import Any, NamedTuple, Self

import attrs
import numpy as np
from attrs.validators import optional
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_consistent_length, check_random_state
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from panmix.arrays import Floats, Indices
from panmix.fields import number, whole
from panmix.text import printable
from panmix_sklearn._categories import spell
from panmix_sklearn._classifier_columns import Condition, conditions, read, split_columns
from panmix_sklearn._classifier_search import Search
from panmix_sklearn._coverage import Coverage
from panmix_sklearn._thresholds import Thresholds

_MOST_RULES, _MOST_SHOWN = 1000, 12
_LIMITS = {
    "max_rules": optional(whole(1, _MOST_RULES)),
    "max_conditions": whole(1, 100),
    "penalty": number(0),
    "generations": whole(0, 100_000),
    "restarts": whole(1, 1000),
}
_Settings = attrs.make_class(
    "RuleClassifier", {k: attrs.field(validator=v) for k, v in _LIMITS.items()}
)


class Decision(NamedTuple):
    """A rule: its conditions, its class, and the training rows of each class that it decided."""

    conditions: tuple[Condition, ...]
    label: Any
    counts: tuple[int, ...]


class RuleClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Decision list: a few rules, of which the first that holds decides (Venturini, 1993).

    Choose it when a person must read the model. Columns may be numeric or categorical and have
    missing values. A missing value meets only `is missing`; a category that `fit` never saw meets
    every `!=` and no `=` or `in`. A GA finds each rule, and the list is pruned.

    Args:
        max_rules: The most rules before the default. With None, 20 or five for each class.
        max_conditions: The most conditions in a rule.
        penalty: A condition must save penalty × √rows errors to stay: more in a wide table, and
            fewer among many classes.
        class_weight: A weight for each label, or "balanced" to give rare classes an equal say.
        categorical: Names or indices of numeric columns to take as categories. Columns of text,
            of bool and of pandas' type category always are.
        generations: Of the GA, for each rule.
        restarts: How many times nine lists are grown. The best of all is kept.
        random_state: Makes the search repeatable.

    Attributes:
        rules_: A `Decision` for each rule. The last has no conditions.
        class_weight_: The weight of each class, scaled so that the mean row weighs 1.
        categorical_: For each column, whether it was taken as categories.

    >>> X = [["red", 1], ["red", 2], ["red", 8], ["blue", 1], ["red", 9], ["blue", 3]]
    >>> print(RuleClassifier(random_state=0).fit(X, [1, 1, 0, 0, 0, 0]).report(["colour", "size"]))
    if colour = red and size <= 5 then 1  (2 of 2)
    else 0  (4 of 4)
    """

    _categories: Mapping[int, Sequence[Any]] = {}

    def __init__(
        self,
        *,
        max_rules: int | None = None,
        max_conditions: int = 6,
        penalty: float = 0.08,
        class_weight: Mapping[Any, float] | str | None = None,
        categorical: Sequence[str | int] | None = None,
        generations: int = 30,
        restarts: int = 1,
        random_state: Any = None,
    ) -> None:
        self.max_rules = max_rules
        self.max_conditions = max_conditions
        self.penalty = penalty
        self.class_weight = class_weight
        self.categorical = categorical
        self.generations = generations
        self.restarts = restarts
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the rules.

        Args:
            X: (rows, columns): an array, a list of rows, or a frame of pandas or polars.
            y: The class of each row.
        """
        _Settings(**{name: getattr(self, name) for name in _LIMITS})
        y = validate_data(self, y=y)
        check_classification_targets(y)
        cells = self._cells(X, reset=True)
        check_consistent_length(cells[0], y)
        kinds = self._declared(cells)
        columns = list(map(read, cells, self._names(), kinds))
        classes, labels = np.unique(y, return_inverse=True)
        weights = self._weights(classes, labels)
        tried = [c for at, column in enumerate(columns) for c in conditions(at, column, labels)]
        coverage = Coverage(columns, tried, labels, weights)
        price = _price(self.penalty, labels, weights, len(tried))
        most = self.max_rules or min(max(20, 5 * len(classes)), _MOST_RULES)
        search = Search(
            coverage, Thresholds(coverage), price, most, self.max_conditions, self.generations
        )
        rules = search.best(
            self.restarts, int(check_random_state(self.random_state).randint(2**31 - 1))
        )

        listed: list[list[int]] = [*rules.tolist(), []]
        self.classes_, self.class_weight_ = classes, weights
        self.categorical_ = np.array([column.categories is not None for column in columns])
        self._categories = {at: column.distinct for at, column in enumerate(columns)}
        self.rules_ = [
            Decision(
                tuple(
                    sorted({coverage.conditions[at - 1] for at in rule if at}, key=_reading_order)
                ),
                classes.tolist()[counts.argmax()],
                tuple(map(round, counts / weights)),
            )
            for rule, counts in zip(listed, coverage.decide(rules), strict=True)
        ]
        return self

    def apply(self, X: Any) -> Indices:
        """For each row, the index in `rules_` of the rule that decides it.

        Args:
            X: A table with the columns that `fit` had.
        """
        check_is_fitted(self, "rules_")
        cells = self._cells(X, reset=False)
        known = [self._categories.get(at, ()) for at in range(len(cells))]
        columns = list(map(read, cells, self._names(), self.categorical_.tolist(), known))
        deciding = np.zeros(len(cells[0]), np.intp)
        for at, rule in reversed(list(enumerate(self.rules_))):
            met = [condition.holds(columns) for condition in rule.conditions]
            deciding[np.all(met, axis=0)] = at
        return deciding

    def predict_proba(self, X: Any) -> Floats:
        """The classes' weighted shares under each row's rule, with one more row spread evenly.

        Args:
            X: A table with the columns that `fit` had.
        """
        deciding = self.apply(X)
        counts = [rule.counts for rule in self.rules_] * self.class_weight_ + 1 / len(self.classes_)
        shares: Floats = counts / counts.sum(axis=1, keepdims=True)
        return shares[deciding]

    def predict(self, X: Any) -> Any:
        """The class of each row's rule.

        Args:
            X: A table with the columns that `fit` had.
        """
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def report(self, feature_names: Sequence[str] | None = None) -> str:
        """A line for each rule, with how many of the training rows that it decided were right.

        Args:
            feature_names: One for each column. By default those of the frame, or x0, x1 and so on.
        """
        check_is_fitted(self, "rules_")
        names = self._names() if feature_names is None else list(feature_names)
        if len(names) != self.n_features_in_:
            raise ValueError(
                f"feature_names must name {self.n_features_in_} columns, got {len(names)}"
            )
        lines: list[str] = []
        for tests, label, counts in self.rules_:
            words = ["else"] if lines else [] if tests else ["always"]
            words += ["if", " and ".join(_phrases(tests, names)), "then"] if tests else []
            right = counts[self.classes_.tolist().index(label)]
            lines.append(f"{' '.join(words)} {label}  ({right} of {sum(counts)})")
        return "\n".join(map(printable, lines))

    def _weights(self, classes: Any, labels: Indices) -> Floats:
        weights = compute_class_weight(self.class_weight, classes=classes, y=classes[labels])
        if not (np.isfinite(weights) & (weights > 0)).all():
            raise ValueError(f"class_weight must be finite and above 0, got {self.class_weight}")
        scaled: Floats = weights / weights[labels].mean()
        return scaled

    def _cells(self, X: Any, reset: bool) -> list[Any]:
        """The columns as given, each of its own type."""
        cells = split_columns(X, self)
        validate_data(self, X, reset=reset, skip_check_array=True)
        return cells

    def _names(self) -> list[str]:
        unnamed = (f"x{at}" for at in range(self.n_features_in_))
        return list(getattr(self, "feature_names_in_", unnamed))

    def _declared(self, cells: list[Any]) -> list[bool | None]:
        """True for the columns that are said to be categories, and None for the rest."""
        kinds = [column.dtype.name == "category" or None for column in cells]
        given: Any = () if self.categorical is None else self.categorical
        names = list(getattr(self, "feature_names_in_", ()))
        for key in [given] if isinstance(given, str | Integral) else given:
            at = names.index(key) if key in names else key
            if (
                isinstance(at, bool)
                or not isinstance(at, Integral)
                or not 0 <= int(at) < len(cells)
            ):
                raise ValueError(f"categorical must hold names or indices of columns, got {key!r}")
            kinds[int(at)] = True
        return kinds

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = True
        return tags


def _price(penalty: float, labels: Indices, weights: Floats, conditions: int) -> float:
    """The errors that a condition must save: about as many as it could by chance."""
    spread = math.sqrt(np.square(weights[labels]).sum())
    # Among thousands of conditions some fit by chance alone, and among many classes fewer do.
    width = math.log10(max(conditions / 300, 10))
    agreement = min(np.square(np.bincount(labels) * weights / len(labels)).sum(), 0.5)
    heavy = 2 * (weights.max() - 1)  # One or two heavy rows must not buy a condition.
    return float(penalty * spread * width * math.sqrt(2 * agreement) + heavy)


def _reading_order(condition: Condition) -> tuple[int, bool, str, str]:
    """By column, and a lower bound before an upper."""
    return condition.column, condition.relation != ">", condition.relation, str(condition.value)


def _phrases(tests: Sequence[Condition], names: Sequence[str]) -> Iterator[str]:
    for (column, relation), alike in groupby(tests, lambda test: test[:2]):
        values = [test.value for test in alike]
        if relation == "!=" and len(values) > 1:
            yield f"{names[column]} not in {_written(tuple(values))}"
        else:
            yield from (f"{names[column]} {relation} {_written(value)}" for value in values)


def _written(value: Any) -> str:
    if isinstance(value, tuple):
        more = [f"and {len(value) - _MOST_SHOWN:,} more"] * (len(value) > _MOST_SHOWN)
        return f"{{{', '.join([*map(_written, value[:_MOST_SHOWN]), *more])}}}"
    text = spell(value)
    return text if text and not set(text) & set(" ,{}'") else repr(text)
