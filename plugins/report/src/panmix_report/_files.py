"""One picture of a result, saved in a file."""

from __future__ import annotations

import os
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from panmix import Result
from panmix_report._axes import require_matplotlib
from panmix_report._curves import plot_convergence
from panmix_report._fronts import plot_front
from panmix_report._tours import plot_tour

_SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg", ".webp", ".eps")


def check_plot(path: str | os.PathLike[str]) -> None:
    """Raise unless `save_plot` can write here. Call it before a run, so that none is wasted.

    Args:
        path: The picture's file. Its ending gives the format.

    >>> check_plot("run.txt")
    Traceback (most recent call last):
    ValueError: a plot's file must end in .png, .svg, .pdf, .jpg, .jpeg, .webp, .eps, got 'run.txt'
    """
    file, name = Path(path), repr(os.fspath(path))
    if file.suffix.lower() not in _SUFFIXES:
        raise ValueError(f"a plot's file must end in {', '.join(_SUFFIXES)}, got {name}")
    if not file.parent.is_dir():
        raise ValueError(f"the folder of the plot {name} does not exist: create it first")
    if file.is_dir() or not os.access(file if file.exists() else file.parent, os.W_OK):
        raise ValueError(f"the plot {name} cannot be written: choose another name or folder")
    require_matplotlib()


def save_plot(
    result: Result, path: str | os.PathLike[str], coordinates: ArrayLike | None = None
) -> None:
    """Save the tour through `coordinates`, else the front of several objectives, else convergence.

    It needs no display.

    Args:
        result: Of a run.
        path: The picture's file, whose ending gives the format. One that is there is replaced.
        coordinates: A row (x, y) for each city, if the result is a tour.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> save_plot(panmix.maximize(sum, Bits(9), evaluations=99), "run.svg")
    >>> "best so far" in Path("run.svg").read_text()
    True
    """
    check_plot(path)
    from matplotlib.figure import Figure

    solid = coordinates is None and np.size(result.value) == 3
    figure = Figure(layout="constrained")
    ax = figure.add_subplot(projection="3d" if solid else None)
    if coordinates is not None:
        plot_tour(result, coordinates, ax=ax)
    elif np.size(result.value) > 1:
        plot_front(result, ax=ax)
    else:
        plot_convergence(result, ax=ax)
    figure.savefig(path, dpi=150)
