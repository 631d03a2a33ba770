"""A global search and local optimisers that share one budget as the run goes."""

from __future__ import annotations

from functools import partial
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import deep_iterable

from panmix import (
    Algorithm,
    Asking,
    Context,
    Population,
    Steps,
    intercept,
    measure_noise,
    together,
)
from panmix.arrays import Floats, Genes
from panmix.fields import as_floats, component, number, rule, whole
from panmix_hybrid._climber import Climber, advance_in_turn, as_climbers, fittest
from panmix_hybrid._features import features
from panmix_hybrid._portfolio import Portfolio, furthest_behind
from panmix_hybrid._rounds import coarse, idle, offering

_FIRST, _SEARCH, _RANDOM, _BEST = range(4)
_CLIMB = 10  # Evaluations for each gene.
_AMPLE, _SPARSE = 3, 0.2  # Under constraints, a kind of climb's least share over the search's.
_COARSE = 5e-3  # A step size, in the unit cube, from which such climbs can finish a search.
_RECENT = 8  # Moves. A climb is dropped if twice their gain would not bring it level.
_CLIMBERS = component("begin", "advance")
_SHARES = rule(lambda shares: len(shares) == 4 and shares[1], "four numbers, the second above 0")


@frozen
class Interleaved:
    """A memetic portfolio: interleaves a global search with climbs, and drops those that lag.

    Choose it when you do not know whether the objective is smooth. If it is, the first climb
    solves it quickly; if not, the search soon overtakes that climb and ends it. Later climbs begin
    at random points and at the search's best. On a noisy objective nothing climbs. The population
    is the search's, and the best of all is the archive.

    Args:
        algorithm: The global search.
        climbers: The local optimisers of a climb. Each goes on from where the one before it ended.
        first: Those of the first climb, which begins at the best of the first population, if they
            are others.
        shares: How to divide the evaluations among the first climb while it lasts, the search,
            climbs from random points, and climbs from the search's best. Under constraints, where
            a search by comparisons is slow, each kind gets at least thrice the search's share,
            unless all are 0; but only a fifth while the search beats the climbs from elsewhere.
            Once a climb has carried the search's best far, a CMA-ES under `Restarts` leaves the
            fine steps along the constraints to the climbs.
        workers: How many evaluations run at once. A `CMA` or `SurrogateCMA` in the search then
            takes the places that are left in each round.
        stride: The least evaluations in a generation, which then spans several steps and moves.

    >>> from panmix import minimize
    >>> from panmix_hybrid import CMA, QuasiNewton
    >>> from panmix_real import Real
    >>> hybrid, box = Interleaved(CMA(), QuasiNewton()), Real([(-5, 5)] * 9)
    >>> minimize(lambda x: x @ x, box, hybrid, evaluations=150, seed=1).value < 1e-9
    True
    """

    multiobjective: ClassVar = False
    revision: ClassVar = 1
    algorithm: Algorithm = field(validator=component("start", "step"))
    climbers: tuple[Climber, ...] = field(converter=as_climbers, validator=_CLIMBERS)
    first: tuple[Climber, ...] = field(default=(), converter=as_climbers, validator=_CLIMBERS)
    shares: tuple[float, ...] = field(
        default=(9, 1, 0.025, 0.025),
        converter=as_floats,
        validator=[deep_iterable(number(0)), _SHARES],
    )
    workers: int = field(default=1, validator=whole())
    stride: int = field(default=1, validator=whole())

    def start(self, ctx: Context) -> Steps:
        state, portfolio = ctx.state, self._portfolio(ctx)
        state |= {"population": None, "found": None, "origin": None, "climb": None, "opened": False}
        state |= {"given": bool(ctx.starts), "finishing": False, "climbed": None, "stood": 0}
        yield from self._search(portfolio)
        population: Population = state["population"]
        return population

    def step(self, population: Population, ctx: Context) -> Steps:
        state, portfolio = ctx.state, self._portfolio(ctx)
        _note(population, portfolio)  # Migrants may have arrived.
        climbs = bool(self.climbers) and not (yield from measure_noise(population, ctx))
        goal = portfolio.spent.sum() + self.stride
        for _ in range(self.stride):
            if (turn := self._turn(portfolio) if climbs else _SEARCH) == _SEARCH:
                yield from self._search(portfolio)
            else:
                move = self._climb(turn, portfolio)
                yield from intercept(move, partial(self._beside_search, turn, portfolio))
            if portfolio.spent.sum() >= goal:
                break
        latest: Population = state["population"]
        return latest

    def finished(self, ctx: Context) -> bool:
        return False

    def _portfolio(self, ctx: Context) -> Portfolio:
        return Portfolio([None, self.algorithm, None, None], ctx)

    def _turn(self, portfolio: Portfolio) -> int:
        """Whose turn it is. Only the first climb pauses for the search."""
        state, shares = portfolio.ctx.state, np.array(self.shares, float)
        if (found := state["found"]).violation.item() == np.inf:
            return _SEARCH
        spent = portfolio.spent.copy()
        if found.constraints is None:  # A later climb does not pause, so it earns its cost first.
            spent[[_RANDOM, _BEST]] += _CLIMB * found.genes.size
        elif shares.sum() > shares[_SEARCH]:
            shares = np.maximum(shares, _constrained_shares(state) * shares[_SEARCH])
        if state["climb"]:
            return int(state["turn"]) or furthest_behind(spent[:2], shares[:2])
        shares[_FIRST] *= not state["opened"]
        shares[_BEST] *= state["origin"] is None or found.standing() > state["origin"].standing()
        return furthest_behind(spent, shares)

    def _search(self, portfolio: Portfolio, taken: int = 0) -> Asking[None]:
        """One step of the search, or its start."""
        ctx = portfolio.ctx
        steps = portfolio.run(_SEARCH, ctx.state["population"])
        if ctx.state["finishing"]:
            steps = coarse(steps, _COARSE, ctx)
        _note((yield from offering(steps, self.workers, taken, ctx)), portfolio)

    def _climb(self, turn: int, portfolio: Portfolio) -> Asking[None]:
        """One move of the climb under way, or of a new one."""
        ctx, state = portfolio.ctx, portfolio.ctx.state
        climbers = self.first if self.first and turn == _FIRST else self.climbers
        if state["climb"] is None:
            if turn == _RANDOM:
                origin = yield ctx.genome.sample(1, ctx.rng)
            else:
                origin = state["origin"] = state["found"]
            state.update(climb=[0, climbers[0].begin(origin)], turn=turn, opened=True, recent=[])
        stage = state["climb"][0]
        state["climb"][1]["given"] = turn == _FIRST and state["given"]
        yield from advance_in_turn(climbers, state["climb"], ctx.child(turn))
        memory = state["climb"][1]
        portfolio.record(memory["best"], turn)
        if state["found"].constraints is not None:
            _note_climb(memory["best"], turn, ctx)
        recent = state["recent"][-_RECENT:] if stage == state["climb"][0] else []
        # SQP passes through infeasible points, so its best says little of its progress.
        state["recent"] = [*recent, memory.get("here", memory["best"]).scores.item()]
        if not memory["climbing"] or _lags(state["recent"], portfolio.best or memory["best"]):
            state["climb"] = None

    def _beside_search(self, turn: int, portfolio: Portfolio, genes: Genes) -> Steps:
        """Score a climb's batch, beside a step of the search if workers would stand idle."""
        replies: list[Population] = []

        def own() -> Asking[None]:
            replies.append((yield genes))

        if idle(len(genes), self.workers):
            yield from together([own(), self._search(portfolio, len(genes))])
        else:
            yield from own()
        portfolio.spent[turn] += len(genes)
        return replies[0]


def _note(population: Population, portfolio: Portfolio) -> None:
    """Keep the search's population, and the best that it has had."""
    state = portfolio.ctx.state
    found = fittest(population, state["found"])
    state["stood"] = state["stood"] + 1 if found is state["found"] else 0
    state["population"], state["found"] = population, found
    portfolio.record(state["found"], _SEARCH)


def _constrained_shares(state: dict[str, Any]) -> Floats:
    """The least shares, over the search's. They favour climbs until the search overtakes them."""
    found, climbed = state["found"], state["climbed"]
    if not climbed or climbed.violation.item() or found.standing() <= climbed.standing():
        return np.array([_AMPLE, 1, _AMPLE, _AMPLE])
    return np.array([_SPARSE, 1, _SPARSE, _AMPLE if state["stood"] > _RECENT else _SPARSE])


def _note_climb(best: Population, turn: int, ctx: Context) -> None:
    """Keep the best of the climbs from elsewhere, and whether climbs can finish for the search."""
    state = ctx.state
    if turn != _BEST:
        state["climbed"] = fittest(best, state["climbed"])
    elif not (origin := state["origin"]).violation.item() and not state["finishing"]:
        start, end = features((origin + best).genes, ctx)
        state["finishing"] = bool(np.abs(end - start).max(initial=0) > _COARSE)


def _lags(recent: list[float], best: Population) -> bool:
    """Whether a climb's recent scores differ by less than half of what they lag a feasible best."""
    if len(recent) <= _RECENT or best.violation.item() > 0:
        return False
    return bool(best.scores.item() - max(recent) > 2 * (max(recent) - min(recent)))
