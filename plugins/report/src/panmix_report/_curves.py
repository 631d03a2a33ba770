"""Plots of progress: a search's convergence, and a classifier's learning."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from panmix import Result
from panmix.arrays import Floats, Indices
from panmix.fields import as_tuple
from panmix_report._axes import axes, legend, literal
from panmix_report._comparison import Comparison, quartiles
from panmix_report._names import objective_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Runs: TypeAlias = Result | Sequence[Result]

_MOST_POINTS = 2000
_MEASURES = {
    "best": "best so far",
    "mean": "population mean",
    "online": "on-line performance",
    "offline": "off-line performance",
}


def plot_convergence(
    runs: Runs | Mapping[str, Runs] | Comparison,
    measure: str | None = None,
    *,
    log: bool | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Convergence plot: values against evaluations. Several seeds give a median and quartiles.

    Args:
        runs: A result of one objective, several, a dict of either by name, or a `Comparison`.
        measure: "best", "mean", "online" or "offline". By default the best, and for a single run
            the mean as well.
        log: Whether values are on a log scale. By default, if they fall over a hundredfold.
        ax: Where to draw. By default, in a new figure.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> result = panmix.maximize(sum, Bits(9), target=9, objectives=["ones"], seed=1)
    >>> ax = plot_convergence(result)
    >>> ax.get_ylabel(), float(ax.lines[0].get_ydata()[-1])
    ('ones', 9.0)
    """
    if measure is not None and measure not in _MEASURES:
        raise ValueError(f"measure must be one of {', '.join(_MEASURES)}, got {measure!r}")
    given = runs.results if isinstance(runs, Comparison) else runs
    groups = dict(given) if isinstance(given, Mapping) else {None: given}
    wanted = {name: (group, measure or "best") for name, group in groups.items()}
    if both := isinstance(runs, Result) and measure is None:
        wanted = {_MEASURES[each]: (runs, each) for each in ("best", "mean")}
    bands = {name: _band(as_tuple(group), each) for name, (group, each) in wanted.items()}
    if not bands:
        raise ValueError("there is nothing to plot: runs is empty")

    ax, lines = axes(ax), {}
    for name, (spent, (low, middle, high)) in bands.items():
        marker = "o" if np.isfinite(middle).sum() == 1 else None
        (lines[name],) = ax.plot(spent, middle, drawstyle="steps-post", marker=marker)
        if (low < high).any():
            color = lines[name].get_color()
            ax.fill_between(spent, low, high, step="post", color=color, alpha=0.2, linewidth=0)
    if _falls_far([middle for _, (_, middle, _) in bands.values()]) if log is None else log:
        ax.set_yscale("log")
    layouts = (result.layout for group in groups.values() for result in as_tuple(group))
    names = dict.fromkeys(name for layout in layouts for name in objective_names(layout))
    words = [*names] if both else [*names, _MEASURES[measure or "best"]]
    ax.set(xlabel="evaluations", ylabel=literal(", ".join(words) or "value"))
    legend(ax, lines)
    return ax


def _band(results: Sequence[Result], measure: str) -> tuple[Indices, Floats]:
    """Counts of evaluations, and the three quartiles over the runs at each."""
    if not results or not all(isinstance(r, Result) and np.size(r.value) == 1 for r in results):
        raise ValueError(
            f"convergence needs results of one objective (for several, use plot_front), "
            f"got {results!r:.200}"
        )
    spent = np.unique(np.concatenate([result.history.evaluations for result in results]))
    spent = spent[_thinned(len(spent))]
    table = np.empty((len(results), len(spent)))
    for row, result in zip(table, results, strict=True):
        # A run that has ended keeps its last value; one with none yet counts as the worst.
        values = np.r_[np.nan, getattr(result.history, measure)]
        row[:] = values[result.history.evaluations.searchsorted(spent, side="right")]
        row[np.isnan(row)] = -result.layout.signs[0] * np.inf
    band = quartiles(table)
    return spent, np.where(np.isfinite(band), band, np.nan)


def _thinned(count: int) -> Indices:
    return np.linspace(0, count - 1, min(count, _MOST_POINTS)).round().astype(np.intp)


def _falls_far(curves: list[Floats]) -> bool:
    """Whether none is negative and one falls a hundredfold, short of any final drop to 0."""
    known = [curve[curve > 0] for curve in curves]
    far = any(len(curve) and curve[0] > 100 * curve[-1] for curve in known)
    return far and not any((curve < 0).any() for curve in curves)


def plot_learning(
    correct: ArrayLike | Mapping[str, ArrayLike],
    window: int | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Learning curve: a classifier's share of right answers over its latest trials.

    Args:
        correct: For each trial, whether the answer was right; or a dict of such by name.
            A single curve comes with the share since the start, as in Goldberg (1989).
        window: How many trials are averaged. By default a fiftieth of them, and at least 50.
        ax: Where to draw. By default, in a new figure.

    >>> plot_learning([False, False, True, True], window=2).lines[0].get_ydata().tolist()
    [0.0, 0.5, 1.0]
    """
    named = dict(correct) if isinstance(correct, Mapping) else {None: correct}
    trials = {name: np.asarray(outcomes, float) for name, outcomes in named.items()}
    if not trials or any(each.ndim != 1 or not each.size for each in trials.values()):
        raise ValueError(f"correct must hold one outcome for each trial, got {correct!r:.200}")
    longest = max(map(len, trials.values()))
    window = max(longest // 50, 50) if window is None else window
    if not isinstance(window, int | np.integer) or window < 1:
        raise ValueError(f"window must be a whole number of at least 1, got {window!r}")
    wanted = {name: (outcomes, window) for name, outcomes in trials.items()}
    if None in trials:
        wanted = {f"last {window:,}": wanted[None], "since the start": (trials[None], longest)}

    ax, lines = axes(ax), {}
    for name, (outcomes, span) in wanted.items():
        first = min(window, len(outcomes))
        totals, ends = np.r_[0, outcomes.cumsum()], first + _thinned(len(outcomes) - first + 1)
        starts = np.maximum(ends - span, 0)
        shares = (totals[ends] - totals[starts]) / (ends - starts)
        (lines[name],) = ax.plot(ends, shares, marker="o" if len(ends) == 1 else None)
    ax.set(xlabel="trials", ylabel="share correct")
    legend(ax, lines)
    return ax
