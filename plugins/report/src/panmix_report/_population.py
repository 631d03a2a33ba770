"""The book's population report: two generations side by side, with each child's parents."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import zip_longest
from typing import Any, TextIO

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Context, Population, Replacement, Search, Solutions, hookimpl, individuals
from panmix.arrays import Indices
from panmix.fields import component, rule, whole
from panmix_report._columns import columns

_MOST_CHARACTERS = 64


@frozen
class Pedigree:
    """Wraps a replacement, and notes who came from whom for a `PopulationReport` to show.

    The run is the same with it as without.

    >>> from panmix_operators import Generational
    >>> Pedigree(Generational(elites=2)).offspring(10)
    8
    """

    replacement: Replacement = field(validator=component("replace"))

    def offspring(self, size: int) -> int:
        return self.replacement.offspring(size) if hasattr(self.replacement, "offspring") else size

    def replace(
        self, population: Population, children: Population, parents: Indices, ctx: Context
    ) -> Indices:
        keep = self.replacement.replace(population, children, parents, ctx.child(0))
        ctx.scratch["descent"] = parents, np.asarray(keep)
        return keep


@frozen(eq=False)
class PopulationReport:
    """Prints each generation beside the one before: strings, values and parents (Goldberg, 1989).

    It is for seeing a small GA at work, and takes far longer than the breeding. Parents are shown
    if the GA's replacement is wrapped in `Pedigree`. Cells are cut at 64 characters.

    Attributes:
        every: Print only the generations that are a multiple of this.
        file: An open text file, or None for standard output.

    >>> PopulationReport(every=10)
    PopulationReport(every=10, file=None)
    """

    every: int = field(default=1, validator=whole())
    file: TextIO | None = field(
        default=None, validator=optional(rule(lambda f: hasattr(f, "write"), "an open text file"))
    )

    @hookimpl(trylast=True)  # After any plugin that restores a saved run.
    def run_started(self, run: Search) -> None:
        run.plug(_Printer(self, run.population))


class _Printer:
    """Holds one run's previous generation."""

    def __init__(self, report: PopulationReport, previous: Population | None) -> None:
        self._report, self._previous = report, previous

    @hookimpl
    def generation_ended(self, run: Search) -> None:
        old, new = self._previous, run.population
        self._previous = new
        if old is None or new is None or run.generations % self._report.every:
            return
        left = _half(run, old, run.generations - 1, None)
        right = _half(run, new, run.generations, _parents(run, len(old)))
        width = max(map(len, left))
        lines = (f"{a:{width}}  |  {b}".rstrip() for a, b in zip_longest(left, right, fillvalue=""))
        print(*lines, "", sep="\n", file=self._report.file)


def _parents(run: Search, size: int) -> list[str] | None:
    """For each individual, its parents' numbers, or "= k" if it is number k living on."""
    if not isinstance(getattr(run.algorithm, "replacement", None), Pedigree):
        return None
    if (descent := run.context.child("replacement").scratch.get("descent")) is None:
        return None
    parents, keep = descent
    return [f"= {row + 1}" if row < size else _show(parents[row - size] + 1) for row in keep]


def _half(run: Search, population: Population, number: int, parents: list[str] | None) -> list[str]:
    found = Solutions.of(population, run.genome, run.context.sign)
    table = {"#": [str(row + 1) for row in range(len(found))]}
    if parents is not None:
        table["parents"] = parents
    table["string"] = list(map(_show, found.genes))
    if (decoded := list(map(_show, individuals(found.x)))) != table["string"]:
        table["x"] = decoded
    table["value"] = [
        "failed" if violation == np.inf else _show(value) + " (infeasible)" * bool(violation)
        for value, violation in zip(found.values, population.violation, strict=True)
    ]
    rows = columns([list(table), *zip(*table.values(), strict=True)])
    return [f"Generation {number}", *rows, _statistics(found.values[population.violation < np.inf])]


def _statistics(values: Any) -> str:
    if not len(values):
        return ""
    return "  ".join(f"{f.__name__} {_show(f(values, axis=0))}" for f in (np.max, np.mean, np.min))


def _show(value: Any) -> str:
    """Bits run together, numbers have six digits, and a long cell is cut.

    >>> _show(np.array([True, False])), _show({"width": 1 / 3, "ribs": [2, 5]})
    ('10', 'width=0.333333 ribs=2 5')
    """
    if isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype == bool:
        text = "".join("01"[bit] for bit in value[: _MOST_CHARACTERS + 1].tolist())
    elif isinstance(value, np.ndarray | list | tuple):
        text = (" / " if getattr(value, "ndim", 1) > 1 else " ").join(
            map(_show, value[:_MOST_CHARACTERS])
        )
    elif isinstance(value, Mapping):
        text = " ".join(f"{name}={_show(item)}" for name, item in value.items())
    else:
        text = f"{value:.6g}" if isinstance(value, float | np.floating) else str(value)
    return text if len(text) <= _MOST_CHARACTERS else text[: _MOST_CHARACTERS - 3] + "..."
