"""Simulated annealing that sets its own temperatures, penalty weights and choice of moves."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import deep_iterable, min_len

from panmix import Context, Operator, Population, Steps, measure_noise, populate
from panmix.fields import as_floats, as_operators, component, flag, number, positive, whole
from panmix_operators._chain import MarkovChain, restart_at
from panmix_operators._cooling import QUENCH, Cooling
from panmix_operators._move_memory import MoveMemory
from panmix_operators._neighbours import Neighbourhood
from panmix_operators._weights import PenaltyWeights

_SIZE = 10
_GENERATION = 64  # Evaluations, unless that takes more batches than the next number.
_MOST_BATCHES = 8
_MATING = 0.95  # The phase of a round from which crossovers are used.
_FAR = 10  # Temperatures.


@frozen
class Annealer:
    """Adaptive simulated annealing, which tunes itself (after Kirkpatrick et al., 1983).

    It learns which moves pay, sets its temperatures from the losses that they make, weighs each
    constraint so that it stays near the boundary, and seldom retries a move that lost much. Under
    noise it confirms each step on fresh evaluations. Choose it for discrete problems with many
    local optima; `annealer_for` picks the arguments for a genome.

    A generation is about 64 evaluations. The population is the ten best points that generations
    found, and gives a crossover its mates at the end of each cooling.

    Args:
        moves: Operators, of which each neighbour is made by one.
        weights: How much each move is tried before its worth is known. Equal by default.
        batch: How many neighbours are evaluated side by side.
        heat: The first temperature, as a multiple of the typical loss of a move. It is lower
            where the budget is under 60 tries of each neighbour. With 0 the search only climbs.
        combine: Whether accepted moves that change different genes may be made together, which
            makes wide batches efficient. The result must then always be a valid individual.

    >>> import panmix
    >>> from panmix_binary import Letters
    >>> from panmix_operators import Exchange, Reassign
    >>> def shifts(x):  # Four of the twelve must work, and the later ones cost more.
    ...     return panmix.Score(x @ np.arange(12), constraints=[4 - x.sum()])
    >>> annealer = Annealer([Reassign(), Exchange()])
    >>> panmix.minimize(shifts, Letters(12, 2), annealer, evaluations=1000, seed=1).x
    array([1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0])
    """

    multiobjective: ClassVar = False
    moves: tuple[Operator, ...] = field(
        converter=as_operators, validator=[min_len(1), component("arity", "vary")]
    )
    weights: tuple[float, ...] = field(
        default=(), converter=as_floats, validator=deep_iterable(positive)
    )
    batch: int = field(default=8, validator=whole(1, 1_000_000), kw_only=True)
    heat: float = field(default=0.17, validator=number(0, 1000), kw_only=True)
    combine: bool = field(default=False, validator=flag, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if len(self.weights) not in (0, len(self.moves)):
            raise ValueError(
                f"Annealer needs a weight for each of its {len(self.moves)} moves, or none, "
                f"got weights={self.weights}"
            )

    def start(self, ctx: Context) -> Steps:
        first = yield from populate(max(self.batch, _SIZE), ctx)
        yield from measure_noise(first, ctx)
        restart_at(best := first.best(), ctx)
        ctx.state.update(record=best, round_best=best, quenching=True, temperature=0.0)
        ctx.state["discrete"] = [True] * len(self.moves)
        return first.best(_SIZE)

    def step(self, population: Population, ctx: Context) -> Steps:
        state = ctx.state
        self._meet(population.best(), ctx)
        if state["current"].violation.item() == np.inf:  # Failures show no way to go.
            return (yield from self.start(ctx))
        ctx.population = population
        genes = state["current"].genes.size
        cooling = Cooling(self.heat, genes, ctx.child("cooling"))
        neighbourhood = Neighbourhood(self.moves, self.weights, ctx.child("moves"))
        phase = self._phase(cooling, neighbourhood, ctx)
        state["temperature"] = cooling.temperature(phase)
        if phase < _MATING:  # The best points so far would pull a hot search back to them.
            neighbourhood.forbid_mating()
        chain = MarkovChain(
            temperature=state["temperature"],
            typical_loss=cooling.typical_loss,
            neighbourhood=neighbourhood,
            memory=MoveMemory(genes, ctx.child("memory")),
            weights=PenaltyWeights(cooling.horizon, ctx.child("weights")),
            combine=self.combine,
            ctx=ctx,
        )
        batches, before = min(max(_GENERATION // self.batch, 1), _MOST_BATCHES), ctx.evaluations
        for _ in range(batches):
            if not (yield from chain.advance(self.batch)):
                break
        scored = Population.join(state["current"], *chain.scored)
        best = scored.best()
        for name in "round_best", "record":
            if best.beats(state[name]).item():
                state[name] = best
        discrete, continuous = (np.concatenate([[], *chain.losses[kind]]) for kind in (True, False))
        cooling.note(discrete, continuous, len(scored), state["record"])
        cooling.thaw(min(chain.singles, ctx.evaluations - before) / (batches * self.batch))
        memory = min(max(0.03 * cooling.horizon, 200), 3000)
        neighbourhood.fade(max(1 - len(scored) / memory, 0.5))
        return _admit(state["current"] if ctx.noise else best, population, bool(ctx.noise))

    def _meet(self, arrival: Population, ctx: Context) -> None:
        """Go on from a migrant that is the best so far. While hot, only if it is so by much."""
        state, record = ctx.state, ctx.state["record"]
        if arrival.beats(record).item():
            lead = arrival.scores.item() - record.scores.item()
            far = arrival.violation < record.violation or lead > _FAR * state["temperature"]
            if far or state["quenching"]:
                restart_at(arrival, ctx)
            state["record"] = arrival

    def _phase(self, cooling: Cooling, neighbourhood: Neighbourhood, ctx: Context) -> float:
        """How far the round has got. Its quench starts from the best of its cooler half."""
        state = ctx.state
        phase = cooling.advance(lambda: neighbourhood.size(state["current"].genes))
        if phase < 0.5:
            state["round_best"] = state["current"]
        if phase >= QUENCH and not state["quenching"] and not ctx.noise:
            restart_at(state["round_best"], ctx)
        state["quenching"] = phase >= QUENCH
        return phase


def _admit(one: Population, population: Population, noisy: bool) -> Population:
    """The best few with this one, or under noise the latest few, so that no lucky score stays."""
    others = (population.genes != one.genes).reshape(len(population), -1).any(axis=1)
    everyone = one + population.take(np.flatnonzero(others))
    return everyone.take(np.arange(len(everyone))[:_SIZE]) if noisy else everyone.best(_SIZE)
