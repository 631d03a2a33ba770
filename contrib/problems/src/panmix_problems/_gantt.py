"""A Gantt chart of a shop's schedule."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import numpy as np

from panmix.arrays import Floats, Indices

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_INCHES, _DIGIT_INCHES = 11, 0.075
_MOST_LABELLED_MACHINES = 50


def gantt(machines: Indices, starts: Floats, times: Floats) -> Figure:
    """A row for each machine and a colour for each job. All three arrays are (jobs, steps)."""
    from matplotlib import colormaps
    from matplotlib.collections import PolyCollection
    from matplotlib.figure import Figure

    rows, makespan = int(machines.max()) + 1, float((starts + times).max())
    shown = min(rows, _MOST_LABELLED_MACHINES)
    figure = Figure((_INCHES, 1.3 + 0.35 * shown), layout="constrained")
    ax = figure.add_subplot()
    jobs = np.indices(times.shape)[0]
    colours = colormaps["tab20"]((2 * jobs + jobs // 10 % 2) % 20)  # Ten dark, then ten light.
    x = starts.reshape(-1, 1) + times.reshape(-1, 1) * [0, 1, 1, 0]
    y = machines.reshape(-1, 1) + 0.4 * np.array([-1, -1, 1, 1])
    bars = list(np.dstack([x, y]))
    ax.add_collection(
        PolyCollection(bars, facecolors=colours.reshape(-1, 4), edgecolors="white", linewidths=0.4)
    )
    room = times * _INCHES > _DIGIT_INCHES * np.char.str_len(jobs.astype(str)) * makespan * 1.1
    for job, step in np.argwhere(room & (rows == shown)):
        middle = starts[job, step] + times[job, step] / 2
        ink = "black" if colours[job, step, :3].mean() > 0.55 else "white"
        ax.text(middle, machines[job, step], str(job), color=ink, size=8, ha="center", va="center")
    ax.axvline(makespan, color="black", linestyle=":", linewidth=1)
    ax.set(xlim=(0, 1.01 * makespan or 1), ylim=(rows - 0.4, -0.6), xlabel="time", ylabel="machine")
    ax.set_yticks(range(0, rows, -(-rows // shown)))
    ax.set_title(f"Makespan {makespan:.10g}; bars are numbered by job")
    return figure


def save_gantt(
    machines: Indices, starts: Floats, times: Floats, path: str | os.PathLike[str]
) -> None:
    from panmix_report import check_plot

    check_plot(path)
    gantt(machines, starts, times).savefig(path, dpi=150)
