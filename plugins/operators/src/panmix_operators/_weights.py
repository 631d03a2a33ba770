"""The annealer's penalty weights, one for each constraint."""

from __future__ import annotations

import numpy as np

from panmix import Context, Population
from panmix.arrays import Floats

_SPEED = 40.0  # How far the logarithm of a weight can move within the horizon,
_LONGEST_HORIZON = 100_000  # or within this many evaluations.
_FEASIBLE = 0.35  # The weights settle where the search is feasible this much of the time.
_WIDEST = 1e12  # How far a weight may move from its first value, either way.


class PenaltyWeights:
    """Adaptive penalty weights, kept in `ctx.state`.

    Those of the constraints that the search violates rise. They fall while it violates none.
    """

    def __init__(self, horizon: float, ctx: Context) -> None:
        self._state, self._rate = ctx.state, _SPEED / min(horizon, _LONGEST_HORIZON)

    def penalties(self, some: Population) -> Floats:
        """What each is charged for its violations: inf for one that failed."""
        if some.constraints is None or "first" not in self._state:
            return np.where(some.violation < np.inf, 0.0, np.inf)
        weights = self._state["first"] * self._state["factors"]
        charged = (np.maximum(some.constraints, 0) * weights).sum(axis=1)
        return np.where(some.violation < np.inf, charged, np.inf)

    def adapt(self, current: Population, neighbours: Population) -> None:
        """Take note of where the search stands, and of the constraints that bind around it."""
        if current.constraints is None or neighbours.constraints is None:
            return
        state, scored = self._state, neighbours.violation < np.inf
        here, around = np.maximum(current.constraints[0], 0), neighbours.constraints[scored]
        if "first" not in state:
            state.update(first=np.zeros(len(here)), factors=np.ones(len(here)))
        if not state["first"].all() and len(around):
            # A first weight makes the usual change in a violation cost the usual change in score.
            changes = np.abs(np.maximum(around, 0) - here)
            worth = np.abs(neighbours.scores[scored, 0] - current.scores.item()).mean() or 1.0
            new = (state["first"] == 0) & changes.any(axis=0)
            state["first"][new] = worth / changes[:, new].max(axis=0)
        rate = min(self._rate * len(neighbours), 1.0)
        if here.any():
            state["factors"][here > 0] *= 1 + rate * _FEASIBLE
        else:
            state["factors"][(around > 0).any(axis=0)] /= 1 + rate * (1 - _FEASIBLE)
        state["factors"].clip(1 / _WIDEST, _WIDEST, out=state["factors"])
