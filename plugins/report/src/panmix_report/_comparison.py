"""Comparing algorithms over several seeds, at an equal budget."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import combinations
from typing import Any

import numpy as np
from attrs import frozen

import panmix
from panmix import Algorithm, Genome, Result
from panmix.arrays import Floats
from panmix_report._columns import columns

_MOST_SEEDS = 100_000


@frozen
class Standing:
    """One algorithm's row in a comparison. A run with nothing feasible is infinitely bad.

    Args:
        name: The algorithm's.
        median: Of its runs' values.
        quartiles: The lower and the upper, each a value that some run had.
        best: Its best run's value.
        worst: Its worst run's value.
        feasible: How many of its runs ended feasible.
        runs: How many there were.
        p: Of the two-sided Mann-Whitney test against the leader, with Holm's correction for
            all pairs of algorithms. None for the leader.

    >>> from panmix_binary import Bits
    >>> (only,) = compare(sum, Bits(3), {"default": None}, evaluations=99, seeds=3).standings
    >>> only.name, only.median, only.feasible
    ('default', 0.0, 3)
    """

    name: str
    median: float
    quartiles: tuple[float, float]
    best: float
    worst: float
    feasible: int
    runs: int
    p: float | None


class Comparison:
    """Runs of several algorithms, ranked by their median. It prints as a table.

    `compare` makes one. Make your own where the runs differ in more than the algorithm.

    Args:
        results: Each name's results, all in the same direction and on the same budget.
        measure: Gives a result's value, in the runs' own direction: lower is better if they
            minimise. It is needed for several objectives.
        maximize: Whether a higher measure is better, where the objectives differ in direction.

    Attributes:
        results: As given.
        standings: One for each name, best first.

    >>> from panmix_binary import Bits
    >>> def runs(**options):
    ...     return [panmix.maximize(sum, Bits(50), evaluations=5, **options) for _ in range(3)]
    >>> comparison = Comparison({"cold": runs(), "warm": runs(start=[1] * 50)})
    >>> [standing.name for standing in comparison.standings]
    ['warm', 'cold']
    """

    def __init__(
        self,
        results: Mapping[str, Sequence[Result]],
        measure: Callable[[Result], float] | None = None,
        *,
        maximize: bool = False,
    ) -> None:
        self.results = {name: list(runs) for name, runs in results.items()}
        everyone = [result for runs in self.results.values() for result in runs]
        if not all(self.results.values()) or len({r.layout.signs for r in everyone}) != 1:
            raise ValueError("each name needs results, and all must minimise or all maximise")
        _check_measure(max(np.size(result.value) for result in everyone), measure)
        signs = set(everyone[0].layout.signs)
        higher = signs == {1} or (maximize and len(signs) > 1)
        worse = -1.0 if higher else 1.0  # Times this, lower is better.
        costs = {
            name: np.array([_cost(result, measure, worse) for result in runs])
            for name, runs in self.results.items()
        }
        order = sorted(costs, key=lambda name: (np.median(costs[name]), costs[name].mean()))
        tests = _rank_tests({name: costs[name] for name in order})
        self.standings = []
        for name in order:
            low, median, high = quartiles(worse * costs[name]).tolist()
            best, worst = (worse * float(pick(costs[name])) for pick in (min, max))
            counts = sum(result.feasible for result in self.results[name]), len(costs[name])
            p = tests.get((order[0], name))
            self.standings.append(Standing(name, median, (low, high), best, worst, *counts, p))

    def __repr__(self) -> str:
        rows = [
            ["", "median", "lower quartile", "upper quartile", "best", "worst", "feasible", "p"]
        ]
        for each in self.standings:
            values = [f"{v:.6g}" for v in (each.median, *each.quartiles, each.best, each.worst)]
            p = "" if each.p is None else f"{each.p:.2g}"
            rows.append([str(each.name), *values, f"{each.feasible}/{each.runs}", p])
        return "\n".join(line.rstrip() for line in columns(rows, left=[0]))


def compare(
    objective: Any,
    genome: Genome,
    algorithms: Mapping[str, Algorithm | None],
    *,
    evaluations: int,
    seeds: int | Iterable[int] = 15,
    maximize: bool = False,
    objectives: int | Sequence[str] | Mapping[str, str] = 1,
    measure: Callable[[Result], float] | None = None,
) -> Comparison:
    """Run each algorithm from each seed on the same budget, and rank them.

    Ctrl-C gives the comparison over the seeds that all algorithms have finished.

    Args:
        objective: As for `panmix.minimize`.
        genome: The search space.
        algorithms: By name. None stands for the genome's default.
        evaluations: The budget of each run.
        seeds: How many, counted from 1, or the seeds themselves.
        maximize: Whether higher is better.
        objectives: How many values the objective returns, their names, or a dict of names and
            directions.
        measure: As for `Comparison`.

    >>> from panmix_binary import BitFlip, Bits
    >>> entrants = {"no variation": panmix.GA(operators=BitFlip(rate=0)), "default": None}
    >>> comparison = compare(sum, Bits(40), entrants, evaluations=600, seeds=5)
    >>> comparison.standings[0].name, comparison.standings[1].p < 0.05
    ('default', True)
    """
    if not isinstance(algorithms, Mapping) or not algorithms:
        raise ValueError(f"algorithms must be a dict of them by name, got {algorithms!r:.200}")
    if evaluations is None:
        raise ValueError("evaluations must be the budget of each run, got None")
    chosen = _seeds(seeds)
    options: dict[str, Any] = {"evaluations": evaluations, "objectives": objectives}
    for algorithm in algorithms.values():  # Refuse a bad one before the others spend anything.
        (trial := panmix.Run(genome, algorithm, **options)).stop()
        _check_measure(trial.context.objectives, measure)

    optimize = panmix.maximize if maximize else panmix.minimize
    rounds: list[dict[str, Result]] = []
    with suppress(KeyboardInterrupt):
        for seed in chosen:
            results = {}
            for name, algorithm in algorithms.items():
                results[name] = optimize(objective, genome, algorithm, seed=seed, **options)
                if results[name].stop_reason == "interrupted":
                    raise KeyboardInterrupt
            rounds.append(results)
    if not rounds:
        raise KeyboardInterrupt
    runs = {name: [each[name] for each in rounds] for name in algorithms}
    return Comparison(runs, measure, maximize=maximize)


def _seeds(seeds: Any) -> Sequence[int]:
    if isinstance(seeds, int | np.integer) and 1 <= int(seeds) <= _MOST_SEEDS:
        return range(1, seeds + 1)
    chosen = list(seeds) if isinstance(seeds, Iterable) else []
    whole = all(isinstance(seed, int | np.integer) and seed >= 0 for seed in chosen)
    if not chosen or not whole or len(set(chosen)) < len(chosen):
        raise ValueError(
            f"seeds must be a count from 1 to {_MOST_SEEDS:,}, or distinct whole numbers from 0, "
            f"got {seeds!r:.200}"
        )
    return chosen


def _check_measure(objectives: int, measure: object) -> None:
    if not callable(measure) and (objectives > 1 or measure is not None):
        raise ValueError(
            "measure must be a function from a result to a number (several objectives need one, "
            f"such as the distance from the true front), got {measure!r:.200}"
        )


def _cost(result: Result, measure: Callable[[Result], float] | None, worse: float) -> float:
    if not result.feasible:
        return np.inf
    value = float(measure(result) if measure else result.value)
    return np.inf if np.isnan(value) else worse * value


def quartiles(values: Floats) -> Floats:
    """The lower quartile, median and upper quartile along axis 0, where some may be infinite.

    >>> quartiles(np.array([4.0, 1.0, np.inf, 2.0, 3.0, np.inf]))
    array([2. , 3.5, inf])
    """
    ordered, quarter = np.sort(values, axis=0), len(values) // 4
    return np.stack([ordered[quarter], np.median(ordered, axis=0), ordered[-1 - quarter]])


def _rank_tests(costs: dict[str, Floats]) -> dict[tuple[str, str], float]:
    """Every pair is tested, since the leader is known only afterwards."""
    from scipy.stats import mannwhitneyu

    def test(a: Floats, b: Floats) -> float:
        return 1.0 if len({*a, *b}) == 1 else float(mannwhitneyu(a, b).pvalue)

    raw = {(a, b): test(costs[a], costs[b]) for a, b in combinations(costs, 2)}
    pairs = sorted(raw, key=raw.__getitem__)
    holm = np.maximum.accumulate([(len(raw) - k) * raw[pair] for k, pair in enumerate(pairs)])
    return dict(zip(pairs, np.minimum(holm, 1).tolist(), strict=True))
