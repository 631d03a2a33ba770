"""The parameter-less population pyramid."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Context, Population, Steps, populate
from panmix.arrays import Genes
from panmix.fields import whole
from panmix.protocols import provides
from panmix.traits import LetterString
from panmix_linkage._groups import show_levels
from panmix_linkage._mixing import Moves, climbing, mixing, try_moves
from panmix_linkage._tree import Tree, learn_tree

_MOST_STRINGS = 1000  # On a level; the oldest make room.
_MOST_LEVELS = 32
_NARROW = 16
_SHOWN = 10
_CLIMBING = -1


@frozen(kw_only=True)
class Pyramid:
    """Parameter-less population pyramid (P3): mixes linked genes whole (Goldman and Punch, 2014).

    Each new string climbs to a local optimum and joins the lowest level. At each level it then
    takes from other strings, group by group of that level's linkage tree, whatever does not harm
    it, and it joins the level above if it gained. There is no population size to choose. Choose
    it for deceptive problems without noise. A tree is quadratic in its loci, at most 2,000.

    Args:
        batch: The most changes that are evaluated side by side. Raise it for many workers.
            While changes clash with one another, batches narrow to 16.
        generation: About how many make a generation, whose population is the ten best strings.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> def traps(x):
    ...     return sum(4 if ones == 4 else 3 - ones for ones in x.reshape(4, -1).sum(axis=0))
    >>> panmix.maximize(traps, Bits(24), Pyramid(), target=24, seed=1).value
    24.0
    """

    needs: ClassVar = ("bits", "letters")
    multiobjective: ClassVar = False
    batch: int = field(default=16, validator=whole(1, 10_000))
    generation: int = field(default=100, validator=whole())

    def start(self, ctx: Context) -> Steps:
        first = yield from populate(max(len(ctx.starts), 1), ctx)
        first = first.best(len(first))
        record = first.standing()
        ctx.state.update(pyramid=[], waiting=first, one=None, record=record, second_passes=(1, 1))
        ctx.state["width"] = self.batch
        return first.best(_SHOWN)

    def step(self, population: Population, ctx: Context) -> Steps:
        state, tried = ctx.state, 0
        show_levels(state["pyramid"], ctx)
        while tried < self.generation:
            if state["one"] is None:
                _begin((yield from _newcomer(population, ctx)), ctx)
                tried += 1
            tree, donors, queue = state["moves"]  # A snapshot gives plain tuples back.
            if len(queue):
                moves = Moves(Tree(*tree), donors, queue)
                width = state["width"]
                state["one"], rest, clashed = yield from try_moves(state["one"], moves, width)
                state["moves"] = tree, donors, rest
                state["record"] = max(state["record"], state["one"].standing())
                tried += min(len(queue), width)
                state["width"] = min(max(width // 4 if clashed else width + 8, _NARROW), self.batch)
            elif not _plan(ctx):
                population, state["one"] = _admit(state["one"], population), None
        if state["one"].standing() > population.best().standing():
            return _admit(state["one"], population)
        return population


def _newcomer(population: Population, ctx: Context) -> Steps:
    """A best string that came from another algorithm, a starting point, or a random string."""
    waiting: Population = ctx.state["waiting"]
    if population.best().standing() > ctx.state["record"]:
        return population.best()
    if len(waiting):
        ctx.state["waiting"] = waiting.take(np.arange(1, len(waiting)))
        return waiting.take([0])
    return (yield ctx.genome.sample(1, ctx.rng))


def _begin(one: Population, ctx: Context) -> None:
    ctx.state.update(one=one, level=_CLIMBING, passes=0, before=one.standing())
    _climb(ctx)


def _climb(ctx: Context) -> None:
    string = ctx.state["one"].genes[0]
    letters = ctx.genome.letters if provides(ctx.genome, LetterString) else 2
    ctx.state["moves"] = climbing(string, letters, ctx.rng)
    ctx.state["passes"] += 1


def _plan(ctx: Context) -> bool:
    """After a pass or a level, plan the string's next moves and say whether there are any."""
    state, levels, done = ctx.state, ctx.state["pyramid"], ctx.state["level"]
    string, now = state["one"].genes[0], state["one"].standing()
    gained, state["before"] = now > state["before"], now
    if done == _CLIMBING and _climbs_again(gained, ctx):
        _climb(ctx)
        return True
    if done == _CLIMBING or gained:
        _join(levels, done + 1, string)
    for level in range(done + 1, len(levels)):
        if tree := learn_tree(levels[level], ctx.rng):
            state["level"], state["moves"] = level, mixing(string, tree, levels[level], ctx.rng)
            return True
    return False


def _climbs_again(gained: bool, ctx: Context) -> bool:
    """Second passes over the loci become rare where they have seldom gained anything."""
    passes, (useful, made) = ctx.state["passes"], ctx.state["second_passes"]
    if passes == 2:
        ctx.state["second_passes"] = useful + gained, made + 1
    return gained and (passes > 1 or ctx.rng.random() < (useful / made) ** 2)


def _join(levels: list[Genes], level: int, string: Genes) -> None:
    if level == len(levels) < _MOST_LEVELS:
        levels.append(string[None])
    elif level < len(levels) and (levels[level] != string).any(axis=1).all():
        levels[level] = np.concatenate([levels[level][1 - _MOST_STRINGS :], string[None]])


def _admit(one: Population, population: Population) -> Population:
    """The best few, with this one among them if it is new and good enough."""
    if (population.genes == one.genes).all(axis=1).any():
        return population
    return (one + population).best(_SHOWN)
