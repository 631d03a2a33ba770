"""Searching under noise, and reporting an honest value."""

from __future__ import annotations

import math
from functools import partial
from typing import ClassVar
from zlib import crc32

import numpy as np
from attrs import evolve, field, frozen

from panmix import Algorithm, Asking, Context, Nested, Population, Steps, intercept, measure_noise
from panmix.arrays import Genes
from panmix.fields import component
from panmix_operators._finalists import finalists
from panmix_operators._race import Samples, race, screen

_RECENT = 0.1  # The share of the evaluations from which finalists are drawn.
_MOST_RECENT = 500
_SURVIVORS = 0.25  # Evaluations of survivors, for each of the algorithm's own.
_ENOUGH = 8  # Fresh evaluations, after which a survivor is left alone.
_LATE = 0.9  # The progress at which a run without a budget holds its final race.


class _BudgetSpent(Exception):
    """The algorithm asked for evaluations that are kept for the final race."""


@frozen
class Racing:
    """Racing under noise: picks the answer by repeated evaluation (Maron and Moore, 1994).

    A run puts it around its default algorithm, and around yours with `noisy=True`. On an exact
    objective it does nothing. Otherwise the best survivors are evaluated again, so that no lucky
    score lives on. The end of the budget goes to a race among finalists, and then to fresh
    evaluations of the winner, which give the result its `value` and `standard_error`. Smaller races
    on the way give an honest result to a run that ends early.

    Args:
        algorithm: The search.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> rng = np.random.default_rng(1)
    >>> f = lambda x: x.sum() + rng.normal()
    >>> result = panmix.maximize(f, Bits(6), Racing(panmix.GA(size=20)), evaluations=2000, seed=1)
    >>> int(result.x.sum()), round(result.value), result.standard_error < 0.2
    (6, 6, True)
    """

    revision: ClassVar = 1
    algorithm: Algorithm = field(validator=component("start", "step"))

    def start(self, ctx: Context) -> Steps:
        ctx.state.update(recent=None, champions=None, raced=0, cost=0, final=None, progress=0.0)
        ctx.state.update(repeats={}, cut_short=False)
        return self._search(None, ctx)

    def step(self, population: Population, ctx: Context) -> Steps:
        if ctx.noise == 0:
            return Nested(self.algorithm, ctx.child("algorithm")).step(population)
        return self._search(population, ctx)

    def _search(self, last: Population | None, ctx: Context) -> Steps:
        state, slot, began = ctx.state, ctx.child("algorithm"), ctx.evaluations
        inner, seen = Nested(self.algorithm, slot), list[Population]()
        if ctx.noise and ctx.budget:
            slot.budget = ctx.budget - _reserve(ctx.budget)
            slot.progress = min(ctx.progress * ctx.budget / max(slot.budget, 1), 1.0)
        if last is not None and state["cut_short"]:  # The budget has been raised since.
            ctx.starts.extend(last.best(len(last)).genes)
        steps = inner.start() if last is None or state["cut_short"] else inner.step(last)
        try:
            population = yield from intercept(steps, partial(_ask, seen, ctx))
            state["cut_short"] = False
        except _BudgetSpent:
            steps.close()
            population, state["cut_short"] = last or Population.join(*seen), True
        if not (yield from measure_noise(population, ctx)):
            return population
        if seen:
            latest = Population.join(*seen[::-1], *[state["recent"]] * bool(state["recent"]))
            count = min(max(round(_RECENT * ctx.evaluations), 10), _MOST_RECENT, len(latest))
            state["recent"] = latest.take(np.arange(count))
            population = yield from _refresh_survivors(population, Population.join(*seen), ctx)
        state["cost"] = ctx.evaluations - began
        if evaluations := _race_due(ctx):
            yield from _report(population, evaluations, ctx)
        return population


def _reserve(budget: int) -> int:
    """The evaluations for the final race and the estimate."""
    return min(max(round(min(0.12 * budget, 4 * math.sqrt(budget))), 6), budget // 2)


def _spare(ctx: Context) -> float:
    """How many evaluations the search may still spend."""
    return ctx.budget - _reserve(ctx.budget) - ctx.evaluations if ctx.budget else math.inf


def _ask(seen: list[Population], ctx: Context, genes: Genes) -> Steps:
    spare = _spare(ctx) + _reserve(ctx.budget or 0) // 4  # Rather than cut a generation short.
    if ctx.noisy and len(genes) > spare:
        if spare >= 1 or not ctx.evaluations:
            seen.append((yield genes[: max(int(spare), 1)]))
        raise _BudgetSpent
    seen.append(scored := (yield genes))
    return scored


def _refresh_survivors(population: Population, newcomers: Population, ctx: Context) -> Steps:
    """Score the best survivors by evaluations that had no part in choosing them."""
    fresh, names, known = set(_names(newcomers)), _names(population), ctx.state["repeats"]
    repeats = ctx.state["repeats"] = {name: known[name] for name in names if name in known}
    rows = [
        row
        for row in population.order().tolist()
        if names[row] not in fresh
        and population.violation[row] < np.inf
        and repeats.get(names[row], 0) < _ENOUGH
    ]
    count = min(int(_SURVIVORS * len(newcomers) + ctx.rng.random()), max(_spare(ctx), 0))
    if not (rows := rows[: int(count)]):
        return population
    old, new = population.take(rows), (yield population.genes[rows])
    before = np.array([repeats.get(names[row], 0) for row in rows])
    means = _averaged(old, before[:, None], new)
    repeats.update(zip(_names(means), (before + 1).tolist(), strict=True))
    keep = np.arange(len(population))
    keep[rows] = len(population) + np.arange(len(rows))
    return population.take_with(means, keep)


def _names(population: Population) -> list[int]:
    """A number for each individual. Clones differ by their scores."""
    pairs = zip(population.genes, population.scores, strict=True)
    return [crc32(genes.tobytes() + scores.tobytes()) for genes, scores in pairs]


def _averaged(old: Population, draws: Genes, new: Population) -> Population:
    """The running means, of which `old` holds so many draws. A failed draw changes nothing."""
    both = (old + new).take(np.arange(len(old)) + len(old) * (new.violation < np.inf))
    weight = draws / (draws + 1)
    means = evolve(both, scores=weight * old.scores + (1 - weight) * both.scores)
    if old.constraints is not None and both.constraints is not None:
        with np.errstate(invalid="ignore"):  # A constraint may be -inf.
            mixed = weight * old.constraints + (1 - weight) * both.constraints
        means.constraints = np.where(np.isnan(mixed), both.constraints, mixed)
        means.violation = np.maximum(means.constraints, 0).sum(axis=1)
    return means


def _race_due(ctx: Context) -> int:
    """How many evaluations to spend on a race now."""
    state, spent = ctx.state, ctx.evaluations
    coming, state["progress"] = 2 * ctx.progress - state["progress"], ctx.progress
    if ctx.budget and (state["cut_short"] or _spare(ctx) < state["cost"] / 2):
        return ctx.budget - spent
    other_limit = not ctx.budget or ctx.progress > spent / ctx.budget
    if other_limit and coming >= _LATE and not state["final"]:
        state["final"], wanted = True, _reserve(spent)
    elif spent >= (3 if ctx.progress else 1.5) * state["raced"] and ctx.progress < 0.7:
        wanted = max(_reserve(spent) // 4, 2)
    else:
        return 0
    return int(min(wanted, _spare(ctx)))


def _report(population: Population, evaluations: int, ctx: Context) -> Asking[None]:
    """Race the finalists, and report the winners with the mean of evaluations that came after."""
    state, end = ctx.state, ctx.evaluations + evaluations
    state["raced"] = end
    leaders = Population.join(population, *ctx.archives())
    champions = population.genes[:0] if state["champions"] is None else state["champions"]
    single = ctx.objectives == 1
    count = min(max(evaluations // 8, 1), 32) if single else max(evaluations // 5, 1)
    genes = finalists(leaders, state["recent"] or leaders, champions, count, ctx)
    if single:
        winners = yield from race(genes, evaluations - min(max(evaluations // 3, 2), 100))
    else:
        winners = yield from screen(genes, 2 * evaluations // 5)
    samples = Samples(winners)
    yield from samples.draw(np.arange(len(winners)), len(winners))
    if samples.means()[0].violation.min() == np.inf:  # A centre may lie where evaluations fail.
        samples = Samples(winners := leaders.best().genes)
        yield from samples.draw(np.arange(1), 1)
    yield from samples.draw(np.arange(len(winners)), end - ctx.evaluations)
    means, errors = samples.estimates()
    if len(sound := np.flatnonzero(means.violation < np.inf)):
        state["champions"] = winners[sound]
        ctx.report_means(means.take(sound), errors[sound])
