"""The book's population report: two generations side by side, with each child's parents."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import islice, zip_longest
from typing import Any, TextIO

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import (
    GA,
    Context,
    Population,
    Replacement,
    Run,
    Solutions,
    describe,
    hookimpl,
    individuals,
)
from panmix.arrays import Floats, Genes, Indices
from panmix.fields import component, flag, rule, whole
from panmix.protocols import CountingOffspring, provides
from panmix_report._columns import columns
from panmix_report._names import objective_names

_MOST_CHARACTERS = 64
_MOST_COLUMNS = 8  # Of named constraints, and of extras.

_Table = dict[str, list[str]]


@frozen
class Pedigree:
    """Pedigree: wraps a replacement, and notes each child's parents for a `PopulationReport`.

    The run is the same with it as without.

    Args:
        replacement: The one that chooses the survivors.

    >>> import io, panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Generational
    >>> ga = panmix.GA(size=2, replacement=Pedigree(Generational(elites=1)))
    >>> report = PopulationReport(file=io.StringIO())
    >>> _ = panmix.maximize(sum, Bits(2), ga, start=["00", "11"], generations=1, plugins=[report])
    >>> report.file.getvalue().splitlines()[2].partition("|")[2].split()  # Number 2 lives on.
    ['1', '=', '2', '11', '2']
    """

    replacement: Replacement = field(validator=component("replace"))

    def offspring(self, size: int) -> int:
        inner = self.replacement
        return inner.offspring(size) if provides(inner, CountingOffspring) else size

    def replace(
        self, population: Population, children: Population, parents: Indices, ctx: Context
    ) -> Indices:
        keep = self.replacement.replace(population, children, parents, ctx.child(0))
        ctx.shared[id(self)] = parents, np.asarray(keep)
        return keep


@frozen(eq=False)
class PopulationReport:
    """Population report: prints each generation beside the one before (Goldberg, 1989).

    It is for seeing a small GA at work, and takes far longer than the breeding. Parents are shown
    if the GA's replacement is wrapped in `Pedigree`. Named objectives get a column each, as do the
    first eight named constraints and extras. Cells are cut at 64 characters.

    Args:
        every: Print only the generations that are a multiple of this.
        file: An open text file, or None for standard output.
        sites: Beside the parents, show where one-point crossover cut them and how many genes then
            mutated. Both are worked out from the strings: the sites that need the fewest mutations.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> _ = panmix.maximize(sum, Bits(3), panmix.GA(size=2, operators=[]), start=["101", "101"],
    ...                     generations=1, plugins=[PopulationReport()])
    Generation 0          |  Generation 1
    #  string  value      |  #  string  value
    1     101      2      |  1     101      2
    2     101      2      |  2     101      2
    max 2  mean 2  min 2  |  max 2  mean 2  min 2
    <BLANKLINE>
    """

    every: int = field(default=1, validator=whole())
    file: TextIO | None = field(
        default=None, validator=optional(rule(lambda f: hasattr(f, "write"), "an open text file"))
    )
    sites: bool = field(default=False, kw_only=True, validator=flag)

    @hookimpl(trylast=True)  # After any plugin that restores a saved run.
    def run_started(self, run: Run) -> None:
        run.plug(_Printer(self, run.population))


class _Printer:
    """Holds one run's previous generation."""

    def __init__(self, report: PopulationReport, previous: Population | None) -> None:
        self._report, self._previous = report, previous

    @hookimpl
    def generation_ended(self, run: Run) -> None:
        old, new = self._previous, run.population
        self._previous = new
        if old is None or new is None or run.generations % self._report.every:
            return
        left = _half(run, old, run.generations - 1, {})
        right = _half(run, new, run.generations, _descent(run, old, new, self._report.sites))
        width = max(map(len, left))
        lines = (f"{a:{width}}  |  {b}".rstrip() for a, b in zip_longest(left, right, fillvalue=""))
        print(*lines, "", sep="\n", file=self._report.file)


def _descent(run: Run, old: Population, new: Population, sites: bool) -> _Table:
    """For each individual, its parents' numbers, or "= k" if it is number k living on."""
    pedigree = run.algorithm.replacement if isinstance(run.algorithm, GA) else None
    if not (descent := run.context.shared.get(id(pedigree))):
        return {}
    (parents, keep), rows = descent, []
    for place, genes in zip(keep, new.genes, strict=True):
        if place < len(old):
            rows.append([f"= {place + 1}", "", ""])
        else:
            family = parents[place - len(old)]
            head, tail = old.genes[family[0]], old.genes[family[-1]]
            rows.append([_show(family + 1), *_crossing(head, tail, genes)])
    names = ["parents", "site", "mutations"] if sites else ["parents"]
    return {name: [row[column] for row in rows] for column, name in enumerate(names)}


def _crossing(head: Genes, tail: Genes, child: Genes) -> tuple[str, str]:
    """The sites that explain a child with the fewest mutations, and their number.

    >>> _crossing(*np.array([[0, 1, 1, 0, 1], [1, 1, 0, 0, 0], [0, 1, 1, 0, 0]]))
    ('3-4', '0')
    """
    early, late = (child != head).ravel(), (child != tail).ravel()
    mutations = early.cumsum() + late.sum() - late.cumsum()  # For a cut after each gene.
    if mutations[-1] == (fewest := mutations.min()):
        return "none", str(fewest)
    sites = np.flatnonzero(mutations == fewest) + 1
    spans = np.split(sites, np.flatnonzero(np.diff(sites) > 1) + 1)
    return ",".join(f"{s[0]}-{s[-1]}" if len(s) > 1 else str(s[0]) for s in spans), str(fewest)


def _half(run: Run, population: Population, number: int, descent: _Table) -> list[str]:
    found = Solutions.of(population, run.genome, run.context.sign, run.context.layout)
    table = {"#": [str(row + 1) for row in range(len(found))], **descent}
    table["string"] = list(map(_show, found.genes))
    if (decoded := list(map(_show, individuals(found.x)))) != table["string"]:
        table["x"] = decoded
    named = [*table.items(), *_scores(found, population.violation)]
    rows = columns(list(zip(*([name, *cells] for name, cells in named), strict=True)))
    return [f"Generation {number}", *rows, _statistics(found.values[population.violation < np.inf])]


def _scores(found: Solutions, violation: Floats) -> list[tuple[str, list[str]]]:
    """Headings and their cells. A user's name may be any other heading too."""
    names = objective_names(found.layout)
    values = found.values.reshape(len(found), -1).T if names else [found.values]
    scores = list(zip(names or ["value"], values, strict=True))
    if isinstance(found.constraints, Mapping):
        scores += list(found.constraints.items())[:_MOST_COLUMNS]
    failed = violation == np.inf
    shown = [
        (name, ["failed" if bad else _show(v) for v, bad in zip(column, failed, strict=True)])
        for name, column in scores
    ]
    for row in np.flatnonzero(~found.feasible & ~failed).tolist():
        shown[0][1][row] += " (infeasible)"
    for name in list(dict.fromkeys(name for own in found.extras for name in own))[:_MOST_COLUMNS]:
        shown.append((name, [_show(own.get(name, "")) for own in found.extras]))
    return [(_show(name), cells) for name, cells in shown]


def _statistics(values: Floats) -> str:
    if not len(values):
        return ""
    return "  ".join(f"{f.__name__} {_show(f(values, axis=0))}" for f in (np.max, np.mean, np.min))


def _show(value: Any) -> str:
    """Bits run together, numbers have six digits, and a long cell is cut.

    >>> _show(np.array([True, False])), _show({"width": 1 / 3, "ribs": [2, 5]})
    ('10', 'width=0.333333 ribs=2 5')
    """
    if isinstance(value, np.ndarray) and not value.ndim:
        value = value.item()
    if isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype == bool:
        text = "".join("01"[bit] for bit in value[: _MOST_CHARACTERS + 1].tolist())
    elif isinstance(value, np.ndarray | list | tuple):
        text = (" / " if any(map(_has_parts, value[:1])) else " ").join(
            map(_show, value[:_MOST_CHARACTERS])
        )
    elif isinstance(value, Mapping):
        text = " ".join(
            f"{name}=({_show(item)})" if isinstance(item, Mapping) else f"{name}={_show(item)}"
            for name, item in islice(value.items(), _MOST_CHARACTERS)
        )
    else:
        text = f"{value:.6g}" if isinstance(value, float | np.floating) else _text(value)
    return text if len(text) <= _MOST_CHARACTERS else text[: _MOST_CHARACTERS - 3] + "..."


def _has_parts(value: object) -> bool:
    return isinstance(value, np.ndarray | list | tuple | Mapping)


def _text(value: object) -> str:
    """An object with no text of its own shows its arguments, and not its address."""
    return describe(value) if str(value) == object.__repr__(value) else str(value)
