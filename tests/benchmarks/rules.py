"""The figures of docs/benchmarks/rules.md. `race` needs xcsf, and `tables` needs PANMIX_DATA."""

import argparse
import os
from pathlib import Path
from time import process_time

import numpy as np

import panmix
from panmix_classifier import (
    ANIMAT,
    BOOLE,
    SCS,
    XCS,
    InertialObject,
    Maze,
    MessageSystem,
    Multiplexer,
    RuleSets,
    Woods,
)

SIX = Multiplexer(6)
HIERARCHY = [*SIX.solution()[::2], "######:1", "11###0:1", "######:0"]


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def spread(values, form=".3f"):
    """The median, then the tenth and ninetieth percentiles."""
    low, median, high = np.percentile(values, [10, 50, 90])
    return f"{median:{form}} ({low:{form}}–{high:{form}})"


def timed(function, *args):
    start = process_time()
    return function(*args), process_time() - start


def book(first):
    seeds = range(first, first + 30)

    def last(task, trials, window, seeds=seeds, system=SCS, **settings):
        curves = (system(seed=s, **settings).train(task, trials, every=window) for s in seeds)
        return spread([curve.performance[-1] for curve in curves])

    rules = ["01##:0000", "00#0:1100", "11##:1000", "##00:0001"]
    brigade = MessageSystem(start=rules, strength=200, specificity=0, bid_tax=0)
    for t, messages in enumerate([["0111"], [], [], []], 1):
        brigade.cycle(messages)
        row(f"Bucket brigade, t = {t}", brigade.statistics["strength"].round(1).tolist())
    perfect = SCS(start=[*SIX.solution(), "######:0", "######:1"], specificity=0, seed=first)
    perfect.train(SIX, 2000)
    row("Perfect rules, then two bad ones", perfect.statistics["strength"].round(2).tolist())
    for share in (0, 0.75):
        score = last(SIX, 2000, 1000, start=HIERARCHY, specificity=share)
        row(f"Default hierarchy, specificity={share}", score)
    for period in (None, 5000):
        row(f"100 random rules, period={period}", last(SIX, 50_000, 5000, period=period))
    row("BOOLE, 6 bits, 15,000 trials", last(SIX, 15_000, 1000, seeds[:5], BOOLE))
    row("BOOLE, 20 bits, 120,000 trials", last(Multiplexer(20), 120_000, 5000, seeds[:5], BOOLE))


def paths(first):
    def steps(system, world, trials, seeds, **settings):
        systems = (system(seed=first + seed, **settings) for seed in range(seeds))
        curves = [s.train(world, trials, every=trials // 8, steps=200) for s in systems]
        return spread([curve.steps[-1] for curve in curves], ".2f")

    for maze in (Maze(7), Maze(13)):
        name = f"Maze({maze.nodes})", maze.nodes // 2
        row(*name, "SCS", steps(SCS, maze, 1000, 10))
        row(*name, "SCS without the brigade", steps(SCS, maze, 1000, 10, brigade=False))
        row(*name, "MessageSystem", steps(MessageSystem, maze, 400, 5))
    for name, woods in {"Woods()": Woods(), "Woods.scattered(7)": Woods.scattered(7)}.items():
        for system in (ANIMAT, XCS):
            row(name, f"{woods.best:.2f}", system.__name__, steps(system, woods, 8000, 5))
    row("InertialObject()", "", "XCS", steps(XCS, InertialObject(), 1600, 3))


def master(system, task, stride, most):
    """Train until 10,000 fresh signals are all answered right. Give the training's CPU time."""
    spent, rng = 0.0, np.random.default_rng(0)
    while system.trials < most:
        spent += timed(system.train, task, stride)[1]
        exams = (rng.random((n, task.length)) < 0.5 for n in (200, 10_000))
        if all((system.predict(signals) == task.answers(signals)).all() for signals in exams):
            return spent
    return np.inf


def multiplexers(
    first,
    plans=((6, 500, 20_000), (11, 500, 40_000), (20, 2000, 120_000), (37, 10_000, 500_000)),
    seeds=5,
):
    XCS().train(SIX, 1)
    row("Bits", "Trials to 100%", "CPU seconds", "Compacted after", "Rules", "Exactly the solution")
    for length, stride, total in plans:
        task, runs = Multiplexer(length), []
        for seed in range(first, first + seeds):
            xcs = XCS(seed=seed)
            seconds, trials = master(xcs, task, stride, total), xcs.trials
            xcs.train(task, max(total - trials, 1))
            rules = xcs.compact(task).rules
            runs.append((trials, seconds, len(rules), set(rules) == set(task.solution())))
        trials, seconds, sizes, exact = np.array(runs).T
        found = f"{np.median(sizes):.0f}", f"{exact.sum():.0f} of {seeds}"
        row(length, spread(trials, ",.0f"), f"{np.median(seconds):.3f}", f"{total:,}", *found)


def seventy(first):
    multiplexers(first, [(70, 50_000, 3_000_000)], seeds=1)


class Peer:
    """xcsf as a ternary XCS with panmix's settings, through its fastest call, on one thread."""

    def __init__(self, length, seed):
        import xcsf

        self.trials, self.rng = 0, np.random.default_rng(seed)
        wildcards = 0.6 if length > 11 else 0.5
        self.xcs = xcsf.XCS(
            x_dim=length,
            y_dim=1,
            n_actions=2,
            omp_num_threads=1,
            random_state=seed + 1,
            pop_size=max(5 * length**2, 800),
            pop_init=False,
            beta=0.2,
            theta_sub=20,
            ea={
                "select_type": "tournament",
                "select_size": 0.4,
                "theta_ea": 25,
                "subsumption": True,
            },
            condition={
                "type": "ternary",
                "args": {"bits": 1, "p_dontcare": wildcards},
            },
            prediction={"type": "constant"},
        )

    def train(self, task, trials):
        signals, actions = (
            self.rng.random((trials, task.length)) < 0.5,
            self.rng.integers(2, size=trials),
        )
        rewards = (actions == task.answers(signals)) * 1.0
        for trial in zip(signals * 1.0, actions.tolist(), rewards.tolist(), strict=True):
            self.xcs.fit(*trial)
        self.trials += trials

    def predict(self, signals):
        return self.xcs.predict(signals * 1.0).argmax(axis=1)


def race(first):
    XCS().train(SIX, 1)
    row("Bits", "", "Trials a second", "Trials to 100%", "CPU seconds to 100%")
    for length, stride in ((11, 500), (20, 2000)):
        task, medians = Multiplexer(length), {}
        for name, make in (("panmix", lambda _, seed: XCS(seed=seed)), ("xcsf", Peer)):
            systems = [make(length, seed) for seed in range(first, first + 3)]
            seconds = np.array([master(system, task, stride, 100 * stride) for system in systems])
            trials = np.array([system.trials for system in systems])
            rate, needed, spent = medians[name] = np.median(
                [trials / seconds, trials, seconds], axis=1
            )
            row(length, name, f"{rate:,.0f}", f"{needed:,.0f}", f"{spent:.3f}")
        gain = medians["panmix"] / medians["xcsf"]
        row(length, "panmix's lead", f"{gain[0]:.0f}×", "", f"{1 / gain[2]:.0f}×")


def sets(first):
    signals = np.array(list(np.ndindex(*[2] * 6)))
    answers = SIX.answers(signals)

    def score(rules):
        return np.mean(rules.predict(signals) == answers) - 0.001 * len(rules)

    seeds = range(first, first + 5)
    best = [panmix.maximize(score, RuleSets(6), evaluations=20_000, seed=seed).x for seed in seeds]
    shares = [np.mean(rules.predict(signals) == answers) for rules in best]
    row("Rule sets, 6 bits, 20,000 evaluations", spread(shares), spread([*map(len, best)], ".0f"))


def tables(first):
    import pandas as pd
    from sklearn.model_selection import StratifiedKFold
    from sklearn.tree import DecisionTreeClassifier

    from panmix_sklearn import RuleClassifier

    def read(*names):
        files = (Path(os.environ["PANMIX_DATA"], "tabular", f"{name}.csv") for name in names)
        return pd.concat([pd.read_csv(file, na_values="?") for file in files], keys=names)

    RuleClassifier().fit([[0], [1]], [0, 1])
    row("Table", "Accuracy", "Rules", "Conditions", "Slowest fit, s", "Tree's accuracy", "Leaves")
    for name in (
        "monks-1",
        "monks-2",
        "monks-3",
        "house-votes-84",
        "breast-cancer-wisconsin",
        "mushroom",
    ):
        X = read(f"{name}-train", f"{name}-test") if "monks" in name else read(name)
        y, runs = X.pop("class"), []
        coded = pd.get_dummies(X)
        for seed in range(first, first + 5):
            folds = StratifiedKFold(5, shuffle=True, random_state=seed).split(X, y)
            given = X.index.get_level_values(0).str.endswith("train")
            fits = []
            for train, test in [(given, ~given)] if given.any() else folds:
                ours, seconds = timed(
                    RuleClassifier(random_state=seed).fit, X.iloc[train], y.iloc[train]
                )
                tree = DecisionTreeClassifier(random_state=seed).fit(
                    coded.iloc[train], y.iloc[train]
                )
                size = len(ours.rules_), sum(len(rule.conditions) for rule in ours.rules_)
                theirs = tree.score(coded.iloc[test], y.iloc[test]), tree.get_n_leaves()
                fits.append((ours.score(X.iloc[test], y.iloc[test]), *size, seconds, *theirs))
            runs.append(fits)
        scores = np.mean(runs, axis=1)[:, 0]
        _, rules, conditions, _, tree_score, leaves = np.mean(runs, axis=(0, 1))
        ours = (
            f"{scores.mean():.3f} ({scores.min():.3f}–{scores.max():.3f})",
            f"{rules:.1f}",
            f"{conditions:.1f}",
        )
        row(
            name, *ours, f"{np.array(runs)[..., 3].max():.2f}", f"{tree_score:.3f}", f"{leaves:.1f}"
        )


def numeric(first):
    from sklearn import datasets
    from sklearn.model_selection import StratifiedKFold, cross_validate
    from sklearn.tree import DecisionTreeClassifier

    from panmix_sklearn import RuleClassifier

    row("Table", "Accuracy", "Rules", "Conditions", "Tree's accuracy", "Leaves")
    for name in ("iris", "wine", "breast_cancer", "digits"):
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        runs = []
        for seed in range(first, first + 5):
            folds = StratifiedKFold(5, shuffle=True, random_state=seed)
            ours, tree = (
                cross_validate(kind(random_state=seed), X, y, cv=folds, return_estimator=True)
                for kind in (RuleClassifier, DecisionTreeClassifier)
            )
            lists = [model.rules_ for model in ours["estimator"]]
            sizes = [*map(len, lists)], [sum(len(r.conditions) for r in rules) for rules in lists]
            leaves = [model.get_n_leaves() for model in tree["estimator"]]
            runs.append(np.mean([ours["test_score"], *sizes, tree["test_score"], leaves], axis=1))
        scores, (mean, rules, conditions, theirs, leaves) = np.array(runs)[:, 0], np.mean(runs, 0)
        accuracy = f"{mean:.3f} ({scores.min():.3f}–{scores.max():.3f})"
        row(name, accuracy, f"{rules:.1f}", f"{conditions:.1f}", f"{theirs:.3f}", f"{leaves:.1f}")


SECTIONS = {
    f.__name__: f for f in (book, paths, multiplexers, race, sets, tables, numeric, seventy)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=list(SECTIONS), help=", ".join(SECTIONS))
    parser.add_argument("--first-seed", type=int, default=100)
    options = parser.parse_args()
    for section in options.sections:
        SECTIONS[section](options.first_seed)
