"""Letting any algorithm go on without the slowest evaluations of its batches."""

from __future__ import annotations

from functools import partial
from typing import ClassVar

import numpy as np
from attrs import frozen

from panmix import Algorithm, Context, Nested, Population, Steps, intercept
from panmix.arrays import Genes, Mask

_QUORUM = 0.75  # The share of a batch that the algorithm always waits for.


@frozen
class NoWaiting:
    """What `asynchronous=True` puts around a run's algorithm.

    Once a worker is idle and most of a batch has arrived, the algorithm is told that the others
    have failed, which any algorithm can bear. They stay with the workers, and the run counts them
    when they arrive. It never sees those failures, and no score is made up.
    """

    eager: ClassVar = True
    revision: ClassVar = 1
    algorithm: Algorithm
    workers: int

    def start(self, ctx: Context) -> Steps:
        ctx.state.update(out=None, late=None, latest=None)
        return _search(Nested(self.algorithm, _slot(ctx)).start(), self.workers, ctx)

    def step(self, population: Population, ctx: Context) -> Steps:
        state = ctx.state
        population, state["late"] = _with_latecomers(state["population"], state["late"]), None
        steps = Nested(self.algorithm, _slot(ctx)).step(population)
        return _search(steps, self.workers, ctx)


def _slot(ctx: Context) -> Context:
    """The algorithm's, brought up to date. It plans as if those still out had been spent."""
    slot: Context = ctx.child("algorithm")
    slot.evaluations = ctx.evaluations + (0 if ctx.state["out"] is None else len(ctx.state["out"]))
    return slot


def _search(steps: Steps, workers: int, ctx: Context) -> Steps:
    """Keep the algorithm's population, and give the run those of it that have a score."""
    population = ctx.state["population"] = yield from intercept(steps, partial(_ask, workers, ctx))
    scored = population.take(np.flatnonzero(population.violation < np.inf))
    return scored or ctx.state["latest"] or population


def _ask(workers: int, ctx: Context, genes: Genes) -> Steps:
    if not len(genes):
        return (yield genes)
    state, whole = ctx.state, _is_estimate(genes, ctx)
    queue = genes if state["out"] is None else np.concatenate([state["out"], genes])
    waiting = np.arange(len(queue))
    first = len(queue) - len(genes)  # The rows before it are left from earlier batches.
    rows, arrivals = [], []
    while True:
        asked = waiting[: 2 * workers]  # Each arrival costs a pass over these.
        arrived = state["latest"] = yield queue[asked]
        done = np.flatnonzero(_are_among(queue[asked], arrived.genes))
        rows.append(asked[done])
        arrivals.append(arrived)
        waiting = np.delete(waiting, done)
        if len(late := arrived.take(np.flatnonzero(rows[-1] < first))):
            _keep(late, ctx)
        missing = np.count_nonzero(waiting >= first)
        enough = not whole and len(waiting) < workers and missing <= (1 - _QUORUM) * len(genes)
        if enough or not len(waiting) or ctx.evaluations == ctx.budget:
            break
    state["out"] = queue[waiting] if len(waiting) else None
    _slot(ctx)
    everyone = Population.join(*arrivals, _failed(queue[waiting], ctx))
    order = np.concatenate([*rows, waiting]).argsort(kind="stable")
    return everyone.take(order[first:]).with_genes(genes)


def _is_estimate(genes: Genes, ctx: Context) -> bool:
    """Whether a batch repeats a point under noise. A mean of the quickest could be biased."""
    return ctx.noisy and len({row.tobytes() for row in genes}) < len(genes)


def _are_among(asked: Genes, arrived: Genes) -> Mask:
    """Which rows have arrived. Both are in the same order."""
    found, rest = np.zeros(len(asked), bool), [row.tobytes() for row in arrived][::-1]
    for place, row in enumerate(asked):
        if rest and rest[-1] == row.tobytes():
            found[place] = bool(rest.pop())
    return found


def _failed(genes: Genes, ctx: Context) -> Population:
    n = len(genes)
    return Population(genes, np.full((n, ctx.objectives), -np.inf), np.full(n, np.inf))


def _keep(late: Population, ctx: Context) -> None:
    """Save the best latecomers for the result's front, and for the next population."""
    ctx.archive = (late if ctx.archive is None else ctx.archive + late).front()
    ctx.state["late"] = (late if ctx.state["late"] is None else ctx.state["late"] + late).front()


def _with_latecomers(population: Population, late: Population | None) -> Population:
    """One whom no member beats migrates in, in place of the worst member that it beats."""
    for newcomer in () if late is None else late.split([1] * len(late)):
        worst_first = population.order()[::-1]
        beaten = worst_first[newcomer.beats(population)[worst_first]]
        if len(beaten) and not population.beats(newcomer).any():
            keep = np.arange(len(population))
            keep[beaten[0]] = len(population)
            population = population.take_with(newcomer, keep)
    return population
