"""FeatureSelector beside sklearn-genetic-opt and SequentialFeatureSelector, at equal fits.

Usage: python tests/benchmarks/features.py [TASK ...] [--seeds N] [--first-seed S]
Needs `pip install sklearn-genetic-opt`. Nothing here depends on the speed of the machine.
"""

import argparse
import random
import warnings
from contextlib import suppress

import numpy as np
from sklearn import datasets
from sklearn.base import clone
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn_genetic import GAFeatureSelectionCV

from panmix_sklearn import FeatureSelector

FOLDS = 3


def with_noise(load, columns):
    def make(seed):
        X, y = load(return_X_y=True)
        rng = np.random.default_rng(seed)
        X = np.hstack([scale(X), rng.normal(size=(len(X), columns))])
        return X[:, rng.permutation(X.shape[1])], y

    return make


def clusters(seed):
    shape = {"n_informative": 5, "n_redundant": 0, "n_clusters_per_class": 4, "class_sep": 1.5}
    return datasets.make_classification(600, 40, random_state=seed, **shape)


def sparse_line(seed):
    return datasets.make_regression(300, 100, n_informative=8, noise=30, random_state=seed)


TASKS = {  # The data for a seed, the estimator, the cap, and how many subsets may be scored.
    "cancer": (with_noise(datasets.load_breast_cancer, 0), GaussianNB(), 8, 300),
    "wine": (with_noise(datasets.load_wine, 37), KNeighborsClassifier(), None, 300),
    "digits": (with_noise(datasets.load_digits, 0), RidgeClassifier(), 10, 300),
    "clusters": (clusters, KNeighborsClassifier(), 8, 300),
    "line": (sparse_line, Ridge(), None, 300),
}


class Spent(BaseException):
    """The fits are used up."""


class Meter:
    """A scorer that counts fits, and ends a search that goes over its budget."""

    def __init__(self, subsets):
        self.left = subsets * FOLDS

    def __deepcopy__(self, memo):
        return self

    def __call__(self, estimator, X, y):
        if not self.left:
            raise Spent
        self.left -= 1
        return estimator.score(X, y)


def panmix(estimator, X, y, cap, subsets, seed):
    options = {"max_features": cap, "evaluations": subsets, "cv": FOLDS, "random_state": seed}
    return FeatureSelector(estimator, scoring=Meter(subsets), **options).fit(X, y).support_


def genetic_opt(**options):
    """The best that it has scored when its fits run out. What its cache answers is free."""

    def select(estimator, X, y, cap, subsets, seed):
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        search = GAFeatureSelectionCV(
            estimator, FOLDS, Meter(subsets), generations=500, max_features=cap, verbose=False
        ).set_params(**options)
        with suppress(Spent), warnings.catch_warnings(action="ignore"):
            search.fit(X, y)
        scored = [(v["fitness"][0], -sum(k), k) for k, v in search.fitness_cache.items() if any(k)]
        return np.array(max(scored)[2], bool)

    return select


def sequential(estimator, X, y, cap, subsets, seed):
    """Forward steps, up to the one that uses the last of the budget, which it may finish."""
    spent = np.cumsum(np.arange(X.shape[1], 1, -1))
    steps = min(int(spent.searchsorted(subsets)) + 1, cap or X.shape[1])
    search = SequentialFeatureSelector(estimator, n_features_to_select=steps, cv=FOLDS)
    return search.fit(X, y).support_


METHODS = {
    "panmix": panmix,
    "sklearn-genetic-opt": genetic_opt(),
    "the same, population 10": genetic_opt(population_size=10),
    "sequential": sequential,
}


def trial(task, select, seed):
    make, estimator, cap, subsets = TASKS[task]
    X, X_test, y, y_test = train_test_split(*make(seed), test_size=0.4, random_state=seed)
    mask = select(clone(estimator), X, y, cap, subsets, seed)
    inside = cross_val_score(estimator, X[:, mask], y, cv=FOLDS).mean()
    return inside, clone(estimator).fit(X[:, mask], y).score(X_test[:, mask], y_test), mask.sum()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(TASKS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=1)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    print("| Task | Method | Cross-validated | Held out | Features | Seeds that panmix wins |")
    for task in options.tasks:
        rows = {m: np.array([trial(task, METHODS[m], seed) for seed in seeds]) for m in METHODS}
        for method, own in rows.items():
            inside, outside, size = own.mean(axis=0)
            wins = f"{np.sum(rows['panmix'][:, 0] > own[:, 0] + 1e-12)} of {len(seeds)}"
            cells = task, method, f"{inside:.3f}", f"{outside:.3f}", f"{size:.1f}"
            print("|", " | ".join([*cells, wins * (method != "panmix")]), "|", flush=True)


if __name__ == "__main__":
    main()
