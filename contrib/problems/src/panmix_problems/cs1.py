"""Cognitive System One: epochal credit, and needs that change (Holland and Reitman, 1978).

Goldberg (1989) gives the outline. The formulas and rates here are panmix's own.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from panmix import Context
from panmix.arrays import Floats, Indices, Mask
from panmix_classifier import Maze, RuleMutation, RuleString, match_scores
from panmix_operators import OnePoint, probabilities
from panmix_problems._learning import LearningProblem, best_first

LENGTH, FULL = 25, 100.0
_SIZE, _WILDCARDS, _CROWD, _MEMORY = 100, 0.9, 3, 20


class CS1:
    """The first classifier system: 100 rules, each of which predicts a payoff for every resource.

    Args:
        genome: The coding of a rule. The actions have equal numbers of rules.
        resources: How many kinds of payoff there are.
        period: The epochs from one new rule to the next, or None for no breeding.
        seed: Makes it repeatable.

    Attributes:
        genes: A row for each rule.
        predictions: (rules, resources).
        frequency: How many times each rule has been paid.
        age: The steps that each has lived, halved at each payment.
    """

    def __init__(
        self, genome: RuleString, resources: int, period: int | None = 1, seed: int | None = None
    ) -> None:
        self._ctx, self._period, self._epochs = Context(genome, seed), period, 0
        self.genes = genome.sample(_SIZE, self._ctx.rng)
        self.genes[:, 0] = np.arange(_SIZE) % genome.actions
        self.predictions = np.full((_SIZE, resources), 10.0)
        self.frequency, self.age = np.zeros(_SIZE), np.zeros(_SIZE)
        self._attenuation: dict[int, float] = {}  # Of the rules that have won in this epoch.
        self._last = -1

    def act(self, message: Mask, demands: Floats) -> int:
        """Spin a wheel whose slots are Σ demand × prediction, times the match score.

        Args:
            message: Bits.
            demands: One for each resource.
        """
        genome, rng = self._ctx.genome, self._ctx.rng
        self.age += 1
        scores = match_scores(self.genes[:, 1:], message[None])[0] - genome.length + 1
        if not len(matched := np.flatnonzero(scores >= 1)):
            return int(rng.integers(genome.actions))
        worth = self.predictions @ demands
        winner = int(matched[_spin(worth[matched] * scores[matched], 1, rng)[0]])
        if self._last >= 0 and worth[self._last] > worth[winner]:
            for rule in self._attenuation:  # All that led up to the letdown share in it.
                self._attenuation[rule] *= worth[winner] / worth[self._last]
        self._attenuation.setdefault(winner, 1.0)
        self._last = winner
        return int(self.genes[winner, 0])

    def pay(self, payoffs: ArrayLike) -> None:
        """End an epoch: move its rules' predictions towards the attenuated payoff.

        Args:
            payoffs: One for each resource.
        """
        used = np.fromiter(self._attenuation, int)
        targets = np.outer(list(self._attenuation.values()), np.asarray(payoffs))
        self.frequency[used] += 1
        rates = 1 / np.minimum(self.frequency[used, None] + 1, _MEMORY)
        self.predictions[used] += rates * (targets - self.predictions[used])
        self.age[used] /= 2
        self._attenuation, self._last, self._epochs = {}, -1, self._epochs + 1
        if self._period and self._epochs % self._period == 0:
            self._breed()

    def _breed(self) -> None:
        """A child of two rules with one action replaces the likest of a few old ones."""
        ctx, rng = self._ctx, self._ctx.rng
        kin = np.flatnonzero(self.genes[:, 0] == rng.integers(ctx.genome.actions))
        fitness = self.predictions[kin].sum(axis=1)
        parents = kin[_spin(fitness, 2, rng)]
        pair = OnePoint(rate=1).vary(self.genes[parents][None], ctx.child("crossover"))
        child = RuleMutation(0.01).vary(pair[:, :1].copy(), ctx)[0, 0]
        old = kin[_spin(self.age[kin], _CROWD, rng)]
        dead = old[(self.genes[old] == child).sum(axis=1).argmax()]
        self.genes[dead, 1:] = child[1:]
        self.predictions[dead] = self.predictions[parents].mean(axis=0)
        self.frequency[dead] = self.age[dead] = 0


def _spin(weights: Floats, n: int, rng: np.random.Generator) -> Indices:
    edges = probabilities(weights).cumsum()
    return np.minimum(edges.searchsorted(rng.random(n), "right"), len(weights) - 1)


class Forager:
    """A `CS1` in a `Maze`, with reservoirs of food and water that drain steadily.

    Its message is the node, the last action, and 16 internal bits, of which the first tells
    whether thirst is the greater need. A demand is the empty share of a reservoir.

    Args:
        nodes: The length of the maze. It can be changed between calls of `train`.
        ga: Whether rules are bred.
        seed: Makes it repeatable.
        drain: How fast, as a share of what perfect play brings in. With 1, a learner's reservoirs
            run dry, and its two demands no longer differ.

    Attributes:
        trips: For each epoch so far, its steps and whether it ended at the food.
    """

    def __init__(
        self, nodes: int = 7, ga: bool = True, seed: int | None = None, drain: float = 0.7
    ) -> None:
        self.nodes, self._genome = Maze(nodes).nodes, RuleString(LENGTH, wildcards=_WILDCARDS)
        self.system = CS1(self._genome, 2, 1 if ga else None, seed)
        self.trips: list[tuple[int, bool]] = []
        self._levels, self._drain = np.full(2, FULL / 2), drain

    def train(self, trials: int) -> None:
        """Walk from the middle to an end, so many times.

        Args:
            trials: The epochs.
        """
        maze, half = Maze(self.nodes), self.nodes // 2
        names, rewards, following, [start] = maze.table(1, np.random.default_rng(0))
        drain = self._drain * maze.food * maze.water / (maze.food + maze.water) / half
        message = np.zeros(LENGTH, bool)
        for _ in range(trials):
            node, steps, action, reward = start, 0, 0, 0.0
            while node >= 0 and steps < 10 * half**2:
                demands = 1 - self._levels / FULL
                message[:8], message[8], message[9] = names[node], action, demands[1] > demands[0]
                action = self.system.act(message, demands)
                node, reward, steps = following[node, action], rewards[node, action], steps + 1
                self._levels = np.maximum(self._levels - drain, 0)
            payoffs = reward * (np.arange(2) == action)
            self._levels = np.minimum(self._levels + payoffs, FULL)
            self.system.pay(payoffs)
            self.trips.append((steps, bool(payoffs[0])))

    def facts(self) -> dict[str, Any]:
        """The last quarter of the trips, and the rules by their use."""
        steps, food = np.array(self.trips[len(self.trips) * 3 // 4 :]).reshape(-1, 2).T
        rules = self._genome.decode(self.system.genes)
        return {
            "objectives": ["steps to a reward"],
            "value": steps.mean(),
            "fewest_possible": self.nodes // 2,
            "random_walk": (self.nodes // 2) ** 2,
            "share_to_food": food.mean(),
            "share_that_balances": 2 / 3,
            "x": best_first(rules, self.system.frequency),
        }


def cs1(nodes: int = 7, ga: bool = True) -> LearningProblem:
    """Holland and Reitman's CS-1 learns to fetch food and water from the ends of a maze.

    Args:
        nodes: The length of the maze, an odd number. The book has 7 and 13.
        ga: Whether rules are bred.
    """
    return LearningProblem(lambda seed: Forager(nodes, ga, seed), evaluations=3000)
