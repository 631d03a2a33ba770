"""Quasi-Newton climbing on finite differences."""

from __future__ import annotations

import math
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Asking, Context, Population, measure_noise
from panmix.arrays import Floats
from panmix.cube import NUMBERS, UnitCube
from panmix.fields import flag, number, whole
from panmix_hybrid._climber import Climber, Memory
from panmix_hybrid._differences import derivatives, values_of
from panmix_hybrid._quadratic import bfgs, boxed_step
from panmix_hybrid._smoothness import is_ripple, is_smooth
from panmix_hybrid._sqp import constrained_move, restored

MOST_VARIABLES = 2000
_MOST_TRIES = 12
# How far smoothness is tested, in the unit cube. A user's starting point may be in a narrow well.
_WIDE, _NARROW = 0.05, 0.002


@frozen
class QuasiNewton(Climber):
    """BFGS on finite differences, and SQP under constraints (Han, 1976; Powell, 1978).

    On a smooth hill nothing is faster. A gradient is one batch. A noisy or flat objective is left
    alone, and integers and categories stay as they are. Under constraints, a jump in the cost at
    some value of one variable counts as a bound. Time and memory for a move are quadratic in the
    variables, of which there may be 2,000; under constraints the time is cubic.

    Args:
        evaluations: The most for one climb, or None to go on to a local optimum.
        reach: The first model's step, as a share of the bounds' width. A small one keeps to the
            nearest hill. A large one suits narrow valleys, since BFGS shrinks a model faster than
            it widens one.
        abreast: How many lengths of a step to try at once. Raise it for many workers.
        ripples: Whether to climb a small ripple on a larger hill. False ends the climb there, at
            the cost of one trial in each move, so that a global search can have the budget.
        rough: Whether to climb where the objective has ripples, kinks or steps. False first tests
            for them with four trials along a line, unless there are constraints.

    >>> from panmix import minimize
    >>> from panmix_hybrid import Polish, Sample
    >>> from panmix_real import Real
    >>> climb = Polish(Sample(5), QuasiNewton())
    >>> minimize(lambda x: (x - 1) @ (x - 1), Real([(0, 3)] * 2), climb, evaluations=30).x.round(4)
    array([1., 1.])
    """

    needs: ClassVar = NUMBERS
    revision: ClassVar = 1
    reach: float = field(default=1.0, validator=number(1e-12, 1e6))
    abreast: int = field(default=1, validator=whole(1, 1000))
    ripples: bool = field(default=True, validator=flag)
    rough: bool = field(default=True, validator=flag)

    def check(self, ctx: Context[Any]) -> None:
        if (size := UnitCube(ctx.genome, integers=False).size) > MOST_VARIABLES:
            raise ValueError(
                f"QuasiNewton takes up to {MOST_VARIABLES:,} variables, got {size:,}: "
                "use PatternSearch"
            )

    def move(self, memory: Memory, ctx: Context) -> Asking[bool]:
        cube = UnitCube.of(ctx, integers=False)
        if "here" not in memory:
            memory |= {"here": memory["best"], "failures": int(cube.steps.any())}
            if not cube.size or (yield from measure_noise(memory["here"], ctx)):
                return False
            span = _NARROW if memory.get("given") else _WIDE
            tested = not self.rough and memory["here"].constraints is None
            if tested and not (yield from is_smooth(memory["here"], span, cube, ctx.rng)):
                return False
        here = memory["here"]
        point = cube.points(here.genes)[0]
        if "slopes" not in memory:
            memory["slopes"] = yield from derivatives(here, point, cube, memory["failures"], memory)
        if not (slopes := memory.pop("slopes")).any():
            return False
        if "inverse" not in memory:
            # Under constraints, a step that ran into every bound would be dear to plan.
            reach = self.reach if here.constraints is None else min(self.reach, 1)
            memory["inverse"] = np.eye(cube.size) * (reach / (math.hypot(*slopes[:, 0]) or 1))
        try:
            if here.constraints is None:
                there = yield from self._free_move(memory, point, slopes[:, 0], cube)
            else:
                there = yield from constrained_move(memory, point, slopes, cube, ctx.deadline)
        except np.linalg.LinAlgError:
            there = None
        if there is not None:
            memory |= {"here": there, "last": (point, slopes)}
            return bool(memory.get("ripples in a row", 0) < 2)
        # Central differences follow the first failure, and a fresh model the second.
        memory["failures"] += 1
        memory.pop("last", None)
        if here.constraints is not None:
            memory["here"] = yield from restored(memory, slopes, cube, ctx.deadline)
        if memory["failures"] > 1:
            if memory["here"] is here:
                memory["slopes"] = slopes
            del memory["inverse"]
        return bool(memory["failures"] < 3)

    def _free_move(
        self, memory: Memory, point: Floats, gradient: Floats, cube: UnitCube
    ) -> Asking[Population | None]:
        """The best point found along the model's step, if it gains more than rounding could."""
        if "last" in memory:
            before, slopes = memory["last"]
            memory["inverse"] = bfgs(memory["inverse"], point - before, gradient - slopes[:, 0])
        here, step = memory["here"], boxed_step(memory["inverse"], gradient, point)
        reach, slope = float(np.abs(step).max()), float(step @ gradient)
        if not (-math.inf < slope < 0 < reach < math.inf):
            return None
        lowest = start = -here.scores.item()
        length, found = min(1, 0.5 / reach), None
        spread = 2.0 ** (self.abreast // 3 - np.arange(self.abreast))
        for _ in range(_MOST_TRIES):
            if length * reach < 1e-16:
                break
            lengths = length * spread
            trials = yield cube.genes(point + lengths[:, None] * step, here.genes)
            row = int(trials.scores.argmax())
            length, value = lengths[row], values_of(trials).item(row, 0)
            if value < lowest:
                lowest, found = value, trials.take([row])
            elif found is not None:
                break
            # The least of the parabola through the start, its slope and this trial.
            bend = value - start - slope * length
            factor = 4.0 if bend <= 0 else -slope * length / bend / 2 if bend < math.inf else 0.0
            if found is None:
                length = lengths[-1] * min(max(factor, 0.05), 0.5) / spread[0]
            elif 0.75 < factor < 1.4 or length * reach > 1 or self.abreast > 1:
                break
            else:
                length *= min(factor, 4)
        if found is None or not start - lowest > 1e-15 * abs(start):
            return None
        if not self.ripples:
            rippled = yield from is_ripple(here, found, gradient, cube)
            memory["ripples in a row"] = memory.get("ripples in a row", 0) + 1 if rippled else 0
        return found
