"""Choosing among three scikit-learn models and their settings, against Optuna's TPE.

    python tests/benchmarks/models.py [PROBLEM ...] [--tuning] [--methods default tpe exact]

"default" has only the budget, so its check for noise repeats a few fits, which count against that
budget. "exact" also has `noisy=False`, and repeats none.
Fits and TPE's runs are kept in a temporary folder, so that a second run is quick.
"""

import argparse
import math
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import sklearn
from joblib import Memory
from sklearn import datasets, neighbors, svm, tree
from sklearn.model_selection import KFold
from sklearn.preprocessing import scale

import panmix
from panmix_real import Branch, Choice, Float, Int, Space

stored = Memory(Path(tempfile.gettempdir()) / "panmix-models", verbose=0).cache
MODELS = {
    "svm": {"C": Float(1e-2, 1e3, log=True), "gamma": Float(1e-5, 10, log=True)},
    "knn": {
        "n_neighbors": Int(1, 50, log=True),
        "weights": Choice(["uniform", "distance"]),
        "p": Int(1, 2),
    },
    "tree": {
        "max_depth": Int(1, 16),
        "min_samples_leaf": Int(1, 30, log=True),
        "max_features": Float(0.1, 1),
        "splitter": Choice(["best", "random"]),
    },
}
DATA = {
    "digits": lambda: datasets.load_digits(return_X_y=True),
    "cancer": lambda: datasets.load_breast_cancer(return_X_y=True),
    "diabetes": lambda: datasets.load_diabetes(return_X_y=True),
    "friedman": lambda: datasets.make_friedman1(300, noise=1, random_state=0),
    "clusters": lambda: datasets.make_classification(
        300, 12, n_informative=3, n_redundant=0, n_classes=3, random_state=0
    ),
}
TUNING = ["digits", *(f"bowls-{seed}" for seed in range(40))]
HELD_OUT = ["cancer", "diabetes", "friedman", "clusters"]


@cache
def folds(name):
    X, y = DATA[name]()
    rows = np.random.default_rng(0).permutation(len(y))[:300]
    regression = name in ("diabetes", "friedman")
    X, y = scale(X[rows]), scale(y[rows]) if regression else y[rows]
    return regression, [(X[a], y[a], X[b], y[b]) for a, b in KFold(3).split(X)]


@stored
def error(name, model, settings):
    """The share misclassified, or the mean squared error of a standardised target."""
    regression, splits = folds(name)
    kind = {
        "svm": (svm.SVC, svm.SVR),
        "knn": (neighbors.KNeighborsClassifier, neighbors.KNeighborsRegressor),
        "tree": (tree.DecisionTreeClassifier, tree.DecisionTreeRegressor),
    }[model][regression]
    fixed = {"svm": {}, "knn": {"algorithm": "kd_tree"}, "tree": {"random_state": 0}}[model]
    errors = []
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        for X, y, unseen, truth in splits:
            guess = kind(**settings, **fixed).fit(X, y).predict(unseen)
            errors.append(np.mean((guess - truth) ** 2 if regression else guess != truth))
    return float(np.mean(errors))


def bowls(seed):
    """Four options, each a rough bowl with a plateau. The deepest is the worst on average."""
    rng, options, shapes = np.random.default_rng(seed), {}, {}
    for rank, option in enumerate(rng.permutation(list("abcd")).tolist()):
        n = int(rng.integers(2, 6))
        options[option] = {f"{option}{i}": Float(0, 1) for i in range(n)}
        options[option] |= {f"{option}k": Int(0, 9), f"{option}c": Choice([0, 1, 2])}
        mixing = rng.normal(size=(n + 1, n + 1)) * 10 ** rng.uniform(-1, 0, n + 1) / (1 + rank)
        shapes[option] = 0.05 * rank, rng.uniform(0.1, 0.9, n + 1), mixing, rng.permutation(3)

    def f(model, settings):
        floor, centre, mixing, costs = shapes[model]
        *x, k, c = (settings[name] for name in options[model])
        z = mixing @ (np.array([*x, k / 9]) - centre)
        return floor + math.tanh(z @ z + 0.04 * costs[c]) + 0.01 * np.mean(np.sin(40 * z) ** 2)

    return dict(sorted(options.items())), f


def problem(name):
    if name in DATA:
        return MODELS, lambda model, settings: error(name, model, settings)
    return bowls(int(name.split("-")[1]))


@stored
def tpe(name, seed, budget):
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    options, f = problem(name)

    def suggest(trial, key, variable):
        if isinstance(variable, Choice):
            return trial.suggest_categorical(key, variable.options)
        draw = trial.suggest_int if isinstance(variable, Int) else trial.suggest_float
        return draw(key, variable.low, variable.high, log=variable.log)

    def objective(trial):
        model = trial.suggest_categorical("model", list(options))
        return f(model, {key: suggest(trial, key, v) for key, v in options[model].items()})

    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(objective, n_trials=budget)
    return [(trial.value, repr(trial.params)) for trial in study.trials]


def ours(name, seed, budget, method):
    options, f = problem(name)
    space, trials = Space(model=Branch({k: Space(v) for k, v in options.items()})), []

    def objective(point):
        settings = {key: np.asarray(point[key]).item() for key in options[point["model"]]}
        trials.append((f(point["model"], settings), repr(point)))
        return trials[-1][0]

    options_of_run = {"default": {}, "exact": {"noisy": False}}[method]
    panmix.minimize(objective, space, evaluations=budget, seed=seed, **options_of_run)
    return trials


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*")
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--methods", nargs="+", default=["default", "tpe"])
    parser.add_argument("--budgets", nargs="+", type=int, default=[50, 200])
    parser.add_argument("--seeds", type=int, default=10)
    args = parser.parse_args()
    print("| Problem | Budget | Method | Median | Worst | Mean | Deviation | Most repeats |")
    for name in args.problems or (TUNING if args.tuning else HELD_OUT):
        for budget in args.budgets:
            for method in args.methods:
                runs = [  # TPE does not know its budget, so a short run is the start of a long one.
                    tpe(name, seed, max(budget, 200))[:budget]
                    if method == "tpe"
                    else ours(name, seed, budget, method)
                    for seed in range(args.seeds)
                ]
                best = [min(run)[0] for run in runs]
                repeats = max(len(run) - len({point for _, point in run}) for run in runs)
                figures = np.median(best), max(best), np.mean(best), np.std(best, ddof=1)
                cells = [name, budget, method, *(f"{x:.4f}" for x in figures), repeats]
                print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
