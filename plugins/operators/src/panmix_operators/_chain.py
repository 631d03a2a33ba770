"""The annealer's Markov chain at one temperature."""

from __future__ import annotations

import math
from functools import partial

import numpy as np
from attrs import define, evolve, field

from panmix import Asking, Context, Population
from panmix.arrays import Floats, Genes, Indices, Mask
from panmix_operators._move_memory import Keys, MoveMemory, move_keys
from panmix_operators._neighbours import Draw, Neighbourhood, is_discrete
from panmix_operators._weights import PenaltyWeights

_MOST_REWARD = 10.0  # In typical losses, so that one lucky move does not decide the shares.
_LENIENCE = 1.5  # Moves that learn are judged as if the temperature were this many times higher.
_MOST_REPEATS = 8


def restart_at(individual: Population, ctx: Context) -> None:
    """Put the chain in this slot at an individual."""
    key = move_keys(np.zeros_like(individual.genes), individual.genes)
    ctx.state.update(current=individual, key=key, combined=None)


@define
class MarkovChain:
    """Tries a batch of neighbours at a time, and goes on to one by Metropolis's rule.

    Where several are accepted, it may try them together. That point is evaluated in the next
    batch, beside its own neighbours, so that no round of evaluations is spent on it alone.
    The state has the `current` individual, its `key`, and the `combined` genes with their
    expected loss, or None.
    """

    neighbourhood: Neighbourhood
    memory: MoveMemory
    weights: PenaltyWeights
    temperature: float
    typical_loss: float
    combine: bool
    ctx: Context
    singles: int = 0  # How many neighbours were one move away.
    scored: list[Population] = field(factory=list)
    losses: dict[bool, list[Floats]] = field(factory=lambda: {True: [], False: []})

    def advance(self, batch: int) -> Asking[bool]:
        """Evaluate one batch and move on. Say whether there was anything to try."""
        state, noise = self.ctx.state, self.ctx.noise or 0.0
        current, (combined, expected) = state["current"], state["combined"] or (None, 0.0)
        genes, key = current.genes, state["key"]
        if combined is not None:
            genes, key = combined, key + move_keys(genes, combined)
        if not (draws := self._draw(genes, key, max(batch - (combined is not None), 1))):
            state["combined"] = None
            return False
        asked = [draw.made[draw.rows] for draw in draws]
        scored = yield np.concatenate(asked if combined is None else [*asked, combined])
        self.scored.append(scored)
        self.singles += sum(len(draw.rows) for draw in draws if draw.move is not None)

        everyone = scored + current
        count, keys = sum(map(len, asked)), np.concatenate([draw.keys for draw in draws])
        with np.errstate(all="ignore"):
            self.weights.adapt(current, scored)
            plain = -everyone.scores[:, 0]
            costs = plain + self.weights.penalties(everyone)
            losses = _sound(costs[:count] - costs[count])  # Row `count` is their origin.
            tolerance = self.temperature * self.ctx.rng.standard_exponential(count + 1)
            if costs[count] < np.inf:
                self._learn(draws, genes, key, _sound(plain[:count] - plain[count]), losses)
            held = combined is None or costs[count] - costs[-1] <= (
                max(expected, 0) + tolerance[-1]
            )
            here = count if held else count + 1
            rises = _sound(costs[:count] - costs[here])
            margins = tolerance[:-1] - rises
        # Ties come last, or on a plateau they would crowd out the few moves that lead anywhere.
        ranked = np.lexsort((-margins, rises == 0))
        accepted = ranked[margins[ranked] >= 0]
        state["combined"] = None
        if noise > self.temperature / 2:
            yield from self._confirm(everyone.take([int(margins.argmax()), here]), batch)
        elif len(accepted):
            state.update(current=scored.take(accepted[:1]), key=key + keys[accepted[0]])
            if self.combine and held and len(accepted) > 1:
                state["combined"] = _combined(genes, scored.genes, accepted, losses)
        elif held and combined is not None:
            state.update(current=scored.take([count]), key=key)
        return True

    def _draw(self, genes: Genes, key: Keys, count: int) -> list[Draw]:
        with np.errstate(all="ignore"):
            penalty = self.weights.penalties(self.ctx.state["current"]).item()

        def screen(keys: Keys, move: int | None) -> Mask:
            worth, lost = self.memory.screen(
                key, keys, self.temperature, penalty, self.ctx.noise or 0.0
            )
            if move is not None:
                self.losses[self.ctx.state["discrete"][move]].append(lost)
            return worth

        recall = partial(self.memory.recall, unknown=self.typical_loss)
        return self.neighbourhood.draw(genes, count, screen, recall)

    def _learn(
        self, draws: list[Draw], origin: Genes, key: Keys, plain: Floats, losses: Floats
    ) -> None:
        """Let the memory, the choice of moves and the moves themselves hear what was lost."""
        self.memory.note(key, np.concatenate([draw.keys for draw in draws]), plain, losses)
        chance = np.exp(np.minimum(-losses / (self.temperature or 1e-300), 0))
        sizes = np.abs(losses) / self.typical_loss if self.typical_loss else losses != 0
        rewards = np.minimum(sizes, _MOST_REWARD) * chance
        slack = _LENIENCE * self.temperature * self.ctx.rng.standard_exponential(len(losses))
        gains, first = np.where(losses == 0, 0.0, slack - losses), 0
        for draw in draws:
            rows = slice(first, first := first + len(draw.rows))
            self.neighbourhood.credit(draw, float(rewards[rows].sum()))
            self.neighbourhood.teach(draw, origin, gains[rows])
            if draw.move is not None:
                discrete = self.ctx.state["discrete"]  # A real step may hit a whole number too.
                discrete[draw.move] &= is_discrete(origin, draw.made[draw.rows[:1]])
                self.losses[discrete[draw.move]].append(plain[rows])

    def _confirm(self, rivals: Population, batch: int) -> Asking[None]:
        """Under noise, decide between the best neighbour and the current point on fresh means."""
        noise = self.ctx.noise or 0.0
        needed = (noise / max(self.temperature, noise / _MOST_REPEATS)) ** 2
        repeats = math.ceil(min(needed, batch / 2))
        scored = yield rivals.genes.repeat(repeats, 0)
        with np.errstate(all="ignore"):
            means = _means(scored, rivals)
            new, old = self.weights.penalties(means) - means.scores[:, 0]
        if min(new, old) < np.inf:
            tolerance = self.temperature * self.ctx.rng.standard_exponential()
            restart_at(means.take([0 if new <= old + tolerance else 1]), self.ctx)


def _sound(losses: Floats) -> Floats:
    """A difference between two failures is no gain."""
    return np.fmin(losses, np.inf)


def _means(scored: Population, each: Population) -> Population:
    """The individuals, with the mean scores of their consecutive rows."""
    shape = len(each), len(scored) // len(each), -1
    return evolve(
        each,
        scores=scored.scores.reshape(shape).mean(axis=1),
        violation=scored.violation.reshape(shape).mean(axis=(1, 2)),
        constraints=None
        if scored.constraints is None
        else scored.constraints.reshape(shape).mean(axis=1),
    )


def _combined(
    origin: Genes, neighbours: Genes, accepted: Indices, losses: Floats
) -> tuple[Genes, float] | None:
    """The first accepted move with those that touch other genes, and the loss that they add."""
    genes, changes = neighbours[accepted[:1]], neighbours != origin
    touched, added = changes[accepted[0]].copy(), []
    for row in accepted[1:].tolist():
        if not (touched & changes[row]).any():
            touched |= changes[row]
            np.copyto(genes[0], neighbours[row], where=changes[row])
            added.append(losses.item(row))
    return (genes, sum(added)) if added else None
