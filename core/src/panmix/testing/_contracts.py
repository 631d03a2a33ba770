"""What each single call of a component must give back."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from panmix import Context, Genome, Population, Steps, check_fit, describe, individuals
from panmix.arrays import Floats, Genes, Indices
from panmix.defaults import missing_members
from panmix.protocols import provides
from panmix.testing._traits import trait_faults
from panmix.traits import Confining

_AWKWARD_FITNESS = (
    [0, 0, 0],
    [-3, -1, -2],
    [-6480, -6480 + 5e-11, -6480],
    [-1.7e308, 0, 1.7e308],
    [5e-324, 0, 0],
    [7],
)


def require(holds: object, message: str) -> None:
    if not holds:
        raise AssertionError(message)


def check_domain(genes: Genes, genome: Any, maker: str) -> None:
    advice = f"{maker} leaves the domain of {type(genome).__name__}"
    try:
        if provides(genome, Confining):
            inside = np.array_equal(genome.confine(genes.copy()), genes)
            require(inside, f"{advice}: keep its genes within the genome's bounds")
        genome.encode(individuals(genome.decode(genes)))
    except (IndexError, ValueError) as error:
        raise AssertionError(f"{advice}: {error}") from error


def check_genome(genome: Genome) -> None:
    name = type(genome).__name__
    for method in ("decode", "encode"):
        require(callable(getattr(genome, method, None)), f"{name} needs the method {method}")
    require(not (faults := missing_members(genome)), "; ".join(faults))
    for n in (1, 2, 25):
        genes = genome.sample(n, np.random.default_rng(n))
        numeric = isinstance(genes, np.ndarray) and genes.dtype.kind in "biuf"
        require(numeric and len(genes) == n, f"{name}.sample(n) must give n rows of numbers")
        before = genes.copy()
        require(not (faults := list(trait_faults(genome, genes))), "; ".join(faults))
        check_domain(genes, genome, f"{name}.sample")
        x = individuals(genome.decode(genes))
        require(len(x) == n, f"{name}.decode must give one individual for each row of genes")
        require(np.array_equal(genes, before), f"{name}.decode must not edit the genes")
        coded = genome.encode(x)
        alike = coded.shape == genes.shape and coded.dtype == genes.dtype
        require(alike, f"{name}.encode must give genes of the shape and dtype that sample gives")
        again = individuals(genome.decode(coded))
        require(all(map(_same, x, again)), f"{name}.decode(encode(x)) must give x back")


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, dict):
        return a.keys() == b.keys() and all(_same(value, b[key]) for key, value in a.items())
    if isinstance(a, list):
        return len(a) == len(b) and all(map(_same, a, b))
    if isinstance(a, float) or (isinstance(a, np.ndarray) and a.dtype.kind == "f"):
        return np.allclose(a, b, rtol=1e-9, atol=1e-12)
    return describe(a) == describe(b)


def check_selection(selection: Any, genome: Genome) -> None:
    ctx = Context(genome, seed=1)
    for values in _AWKWARD_FITNESS:
        fitness = np.array(values, float)
        genes = genome.sample(len(values), ctx.rng)
        ctx.population = Population(genes, fitness[:, None], np.zeros(len(values)))
        for n in (1, 2, 10):
            Watched(selection, "select").select(fitness, n, ctx)


class Watched:
    """A component with one of its methods checked at every call."""

    def __init__(self, component: Any, method: str) -> None:
        self._component, self._method = component, method

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._component, name)
        return partial(getattr(self, f"_{name}"), found) if name == self._method else found

    def check(self, ctx: Context) -> None:
        check_fit(self._component, ctx)

    @property
    def _who(self) -> str:
        return f"{type(self._component).__name__}.{self._method}"

    def _call(self, method: Any, *args: Any) -> Any:
        before = describe(args[:-1])
        given = method(*args)
        require(describe(args[:-1]) == before, f"{self._who} must not edit its arguments")
        return given

    def _indices(self, given: Any, shape: tuple[int, ...] | None, bound: int) -> Indices:
        rows: Indices = np.asarray(given)
        fits = rows.shape == shape if shape else rows.ndim == 1 and len(rows)
        wanted = f"integers in the shape {shape or '(n,)'}"
        require(fits and rows.dtype.kind in "iu", f"{self._who} must give {wanted}, got {given!r}")
        inside = 0 <= rows.min() <= rows.max() < bound
        require(inside, f"{self._who} must give indices from 0 to {bound - 1}, got {rows}")
        return rows

    def _vary(self, vary: Any, families: Genes, ctx: Context) -> Genes:
        shape, dtype = families.shape, families.dtype
        children: Genes = vary(families, ctx)
        array = isinstance(children, np.ndarray)
        got = f"{children.shape} {children.dtype}" if array else f"{children!r:.100}"
        require(
            array and children.shape == shape and children.dtype == dtype,
            f"{self._who} must return the shape and dtype it is given, {shape} {dtype}, got {got}",
        )
        check_domain(children.reshape(-1, *shape[2:]), ctx.genome, self._who)
        return children

    def _select(self, select: Any, fitness: Floats, n: int, ctx: Context) -> Indices:
        return self._indices(self._call(select, fitness, n, ctx), (n,), len(fitness))

    def _pair(
        self, pair: Any, pool: Indices, among: Population, arity: int, ctx: Context
    ) -> Indices:
        matings = self._call(pair, pool, among, arity, ctx)
        return self._indices(matings, (len(pool) // arity, arity), len(among))

    def _replace(self, replace: Any, old: Population, new: Population, *rest: Any) -> Indices:
        return self._indices(self._call(replace, old, new, *rest), None, len(old) + len(new))

    def _transform(self, transform: Any, fitness: Floats, *rest: Any) -> Floats:
        shaped: Floats = self._call(partial(transform, fitness), *rest)  # It may edit the fitness.
        sound = np.shape(shaped) == fitness.shape and np.isfinite(shaped).all()
        require(sound, f"{self._who} must give one finite number for each individual, got {shaped}")
        return shaped

    def _improve(self, improve: Any, population: Population, ctx: Context) -> Steps:
        before = describe(population)
        improved: Population = yield from improve(population, ctx)
        require(describe(population) == before, f"{self._who} must not edit its arguments")
        require(len(improved) == len(population), f"{self._who} must return as many as it is given")
        return improved
