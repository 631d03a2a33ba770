"""Plots of Pareto fronts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from panmix import Result
from panmix.arrays import Floats
from panmix_report._axes import axes, legend, literal
from panmix_report._names import objective_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_front(
    fronts: Result | ArrayLike | Mapping[str, Result | ArrayLike],
    labels: Sequence[str] | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Plot a Pareto front: as points for 2 or 3 objectives, and in parallel coordinates for more.

    Args:
        fronts: A result, an array (points, objectives), or a dict of either by name.
        labels: The objectives' names. By default, those that the results have.
        ax: Where to draw. Flat axes get parallel coordinates for 3 objectives as well.

    >>> import panmix
    >>> from panmix_real import Int, Space
    >>> f = lambda p: {"cost": p["ribs"], "life": 10 * p["ribs"]}
    >>> goals = {"cost": "min", "life": "max"}
    >>> ax = plot_front(panmix.minimize(f, Space(ribs=Int(1, 2)), objectives=goals, evaluations=99))
    >>> ax.get_xlabel(), ax.get_ylabel(), sorted(ax.lines[0].get_xydata().tolist())
    ('cost', 'life', [[1.0, 10.0], [2.0, 20.0]])
    """
    named = dict(fronts) if isinstance(fronts, Mapping) else {None: fronts}
    tables = {
        name: np.asarray(front.front.values if isinstance(front, Result) else front, float)
        for name, front in named.items()
    }
    shapes = [table.shape for table in tables.values()]
    if len({s[1:] for s in shapes}) != 1 or any(
        len(s) != 2 or not s[0] or s[1] < 2 for s in shapes
    ):
        raise ValueError(
            "fronts must be (points, objectives), with the same 2 or more objectives "
            f"(for one, use plot_convergence), got the shapes {shapes}"
        )
    count = shapes[0][1]
    names = list(map(literal, _own_labels(named.values(), count) if labels is None else labels))
    if len(names) != count:
        raise ValueError(f"labels must name each of the {count} objectives, got {labels!r}")

    ax = axes(ax, "3d" if count == 3 else None)
    if count == (3 if ax.name == "3d" else 2):
        drawn = {name: ax.plot(*table.T, "o", markersize=3)[0] for name, table in tables.items()}
        ax.set(**dict(zip(("xlabel", "ylabel", "zlabel"), names, strict=False)))
        if count == 3:
            _face_the_front(ax)
        legend(ax, drawn)
    else:
        drawn = _parallel(ax, tables, names)
        legend(ax, drawn, loc="upper center", bbox_to_anchor=(0.5, -0.06), ncols=4, frameon=False)
    if any(isinstance(front, Result) and not front.feasible for front in named.values()):
        ax.set_title("the least violating points of a run that found none feasible")
    return ax


def _own_labels(fronts: Iterable[object], count: int) -> Sequence[str]:
    layouts = [front.layout for front in fronts if isinstance(front, Result)]
    known = {tuple(names) for names in map(objective_names, layouts) if names}
    if len(known) > 1:
        raise ValueError(
            f"the fronts have different objectives, {sorted(known)!r:.300}: "
            "if their columns do match, give labels"
        )
    return known.pop() if known else [f"f{k + 1}" for k in range(count)]


def _face_the_front(ax: Any) -> None:
    """Look along the diagonal, across which a front lies, and leave room for the labels."""
    ax.view_init(elev=25, azim=45)
    ax.locator_params(nbins=4)
    ax.set_box_aspect(None, zoom=0.88)


def _parallel(ax: Axes, tables: dict[Any, Floats], names: list[str]) -> dict[Any, Any]:
    """A line for each point, across an upright for each objective with a scale of its own."""
    everyone = np.ma.masked_invalid(np.concatenate(list(tables.values())))
    lows, highs = everyone.min(axis=0).filled(0), everyone.max(axis=0).filled(0)
    places, drawn = np.arange(len(names)), {}
    for name, table in tables.items():
        heights = np.divide(
            table - lows, highs - lows, np.full(table.shape, 0.5), where=highs > lows
        )
        alpha = float(np.clip(5 / np.sqrt(len(table)), 0.05, 0.9))
        across = np.broadcast_to(places, table.shape)
        (first,) = ax.plot(places, heights[0], linewidth=0.8, alpha=alpha)
        ax.plot(across[1:].T, heights[1:].T, linewidth=0.8, alpha=alpha, color=first.get_color())
        (drawn[name],) = ax.plot([], [], color=first.get_color())
    for place, low, high in zip(places.tolist(), lows, highs, strict=True):
        ax.plot([place, place], [0, 1], color="0.2", linewidth=0.8)
        ax.text(place, -0.02, f"{low:.3g}", ha="center", va="top", fontsize="small")
        ax.text(place, 1.02, f"{high:.3g}", ha="center", va="bottom", fontsize="small")
    ax.set(xticks=places, xticklabels=names, yticks=[], ylim=(-0.08, 1.08), frame_on=False)
    ax.tick_params(length=0)
    return drawn
