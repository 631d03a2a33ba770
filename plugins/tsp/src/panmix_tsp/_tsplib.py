"""Reading and writing the files of TSPLIB (Reinelt, 1991)."""

from __future__ import annotations

import os
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from panmix.arrays import Floats, Indices
from panmix.text import printable
from panmix_permutation import as_orders
from panmix_tsp._cities import METRICS, MOST_POINTS, MOST_ROWS, Cities
from panmix_tsp._sections import Sections

_TYPES = [*(metric for metric in METRICS if metric != "EXACT"), "EXPLICIT"]
_TRIANGLES = [
    f"{half}{diagonal}_{by}"
    for half in ("UPPER", "LOWER")
    for diagonal in ("", "_DIAG")
    for by in ("ROW", "COL")
]


def read_tsplib(path: str | os.PathLike[str]) -> Cities:
    """Read a symmetric or asymmetric TSPLIB instance. City 1 of the file is city 0.

    The weights are EUC_2D, EUC_3D, CEIL_2D, ATT, GEO, or EXPLICIT in any format.
    A damaged or unsupported file raises ValueError with the line or the cause.

    Args:
        path: The file, of up to 128 MiB. It may be packed by gzip, as TSPLIB distributes it.

    >>> head = ["DIMENSION: 3", "EDGE_WEIGHT_TYPE: EUC_2D", "NODE_COORD_SECTION"]
    >>> with open("triangle.tsp", "w") as file:
    ...     print(*head, "1 0 0", "2 3 0", "3 0 4", sep="\\n", file=file)
    >>> int(read_tsplib("triangle.tsp").length([0, 1, 2]))
    12
    """
    file = Sections(path)
    if "TYPE" in file:
        file.choice("TYPE", ["TSP", "ATSP"])
    if "FIXED_EDGES_SECTION" in file and file.numbers("FIXED_EDGES_SECTION", 1).max(initial=0) > 0:
        raise file.error("FIXED_EDGES_SECTION", "fixed edges are not supported")
    metric = file.choice("EDGE_WEIGHT_TYPE", _TYPES)
    n = file.count("DIMENSION", MOST_ROWS if metric == "EXPLICIT" else MOST_POINTS)
    name = file.text("NAME") if "NAME" in file else Path(Path(path).name.removesuffix(".gz")).stem
    if metric != "EXPLICIT":
        points = _points(file, "NODE_COORD_SECTION", n, 3 if metric == "EUC_3D" else 2)
        return Cities(points, metric=metric, name=name)
    matrix = _matrix(file, n)
    np.fill_diagonal(matrix, 0)
    if matrix.min() < 0:
        raise file.error("EDGE_WEIGHT_SECTION", f"the weight {matrix.min():g} is below 0")
    shown = [key for key in ("DISPLAY_DATA_SECTION", "NODE_COORD_SECTION") if key in file]
    return Cities(_points(file, shown[0], n, 2) if shown else None, matrix=matrix, name=name)


def _points(file: Sections, key: str, n: int, width: int) -> Floats:
    rows, lines = file.rows(key, n + 1, 1 + width, f"a city's number and {width} coordinates")
    if len(rows) != n:
        got = len(rows) if len(rows) < n else "more"
        raise file.error(key, f"DIMENSION is {n}, and {key} has {got} cities")
    order = rows[:, 0].argsort(kind="stable")
    first = 0 if np.array_equal(rows[order, 0], np.arange(n)) else 1
    if (wrong := rows[order, 0] != np.arange(first, first + n)).any():
        row = order[wrong.argmax()]
        raise file.error(lines[row], f"cities must be 1 to {n} once each, got {rows[row, 0]:g}")
    return rows[order, 1:]


def _matrix(file: Sections, n: int) -> Floats:
    layout = file.choice("EDGE_WEIGHT_FORMAT", ["FULL_MATRIX", *_TRIANGLES])
    key, diagonal = "EDGE_WEIGHT_SECTION", "DIAG" in layout
    wanted = n * n if layout == "FULL_MATRIX" else n * (n - 1) // 2 + n * diagonal
    if len(weights := file.numbers(key, wanted + 1)) != wanted:
        got = len(weights) if len(weights) < wanted else "more"
        raise file.error(key, f"{layout} of DIMENSION {n} needs {wanted} weights, got {got}")
    if layout == "FULL_MATRIX":
        return weights.reshape(n, n)
    # The upper triangle by columns is the lower one by rows.
    lower = np.tri(n, k=diagonal - 1, dtype=bool)
    matrix = np.zeros((n, n))
    matrix[lower if layout.startswith("LOWER") == layout.endswith("ROW") else lower.T] = weights
    return matrix + matrix.T


def read_tour(path: str | os.PathLike[str]) -> Indices:
    """Read the first tour of a file's TOUR_SECTION, with its cities counted from 0.

    Args:
        path: The file, which may be packed by gzip.

    >>> _ = Path("best.tour").write_text("TOUR_SECTION 1 3 2 -1")
    >>> read_tour("best.tour").tolist()
    [0, 2, 1]
    """
    file = Sections(path)
    numbers = np.append(file.numbers("TOUR_SECTION", MOST_POINTS + 1), -1)
    tour = numbers[: np.argmax(numbers == -1)]
    n = file.count("DIMENSION", MOST_POINTS) if "DIMENSION" in file else max(len(tour), 1)
    if not np.array_equal(np.sort(tour), np.arange(1, n + 1)):
        raise file.error("TOUR_SECTION", f"the tour must hold the cities 1 to {n} once each")
    return tour.astype(np.intp) - 1


def write_tour(path: str | os.PathLike[str], tour: ArrayLike) -> None:
    """Write a tour that counts from 0 as a TSPLIB file, which counts from 1.

    Args:
        path: The file. One that is there is replaced.
        tour: Each city once, in the order of the visits.

    >>> write_tour("short.tour", [0, 2, 1])
    >>> read_tour("short.tour").tolist()
    [0, 2, 1]
    """
    cities = as_orders(tour)
    if cities.ndim != 1:
        raise ValueError(f"the tour must be one row of cities, got the shape {cities.shape}")
    head = f"NAME : {printable(Path(path).name)}\nTYPE : TOUR\nDIMENSION : {len(cities)}\n"
    body = "".join(f"{city + 1}\n" for city in cities.tolist())
    Path(path).write_text(f"{head}TOUR_SECTION\n{body}-1\nEOF\n", encoding="utf-8")
