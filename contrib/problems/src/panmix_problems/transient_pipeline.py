"""Optimal control of one gas pipe under a changing demand (Wong and Larson, 1968; Goldberg, 1983).

The task and the knots are the book's. It prints no coefficients and no demand, so these are our
own. Pressures are in psia, flows in millions of cubic feet a day (MMCFD) and times in minutes.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from panmix import Batch, Score
from panmix.arrays import Floats
from panmix_binary import FixedPoint
from panmix_kernel import kernel
from panmix_problems import Problem
from panmix_problems._options import check_flag
from panmix_problems.pipeline import A, B, C, pipeline_ga
from panmix_real import Control, Schedule

INFLOW = Schedule(15, limits=(100, 200), span=(0, 140))
REACHES, STEP = 10, 0.25  # Sound crosses a reach in one step.
RESISTANCE = 4.5  # In steady flow, the squared pressure falls by this times the squared flow.
IMPEDANCE = 0.064  # The jump in pressure for a sudden jump in flow.
SUCTION, LEAST, MOST_RATIO = 450.0, 500.0, 1.5
FIRST_FLOW, FIRST_OUTLET = 150.0, 510.0
TIMES = np.arange(0, 140, STEP) + STEP / 2
DEMAND = FIRST_FLOW + 30 * np.sin(2 * np.pi * TIMES / 140)
LEAST_POWER = 2347.49
"""The optimum over continuous inflows, as SLSQP finds it."""


@kernel
def _follow_waves(inflows: Floats, outflows: Floats, steady: Floats, ends: Floats) -> None:
    """The method of characteristics: p + Zq travels down the pipe, and p - Zq up it.

    The two meet in the middle of each reach, where all its friction acts. Solving that meeting
    exactly keeps the scheme stable, and loses no gas.
    """
    for row in range(len(inflows)):
        down, up = steady + IMPEDANCE * FIRST_FLOW, steady - IMPEDANCE * FIRST_FLOW
        for step in range(len(outflows)):
            entering, leaving = IMPEDANCE * inflows[row, step], IMPEDANCE * outflows[step]
            ends[0, row, step], ends[1, row, step] = up[0] + entering, down[-1] - leaving
            down[0], up[-1] = up[0] + 2 * entering, down[-1] - 2 * leaving
            arriving = down[0]
            for reach in range(REACHES):
                push, total = arriving - up[reach + 1], arriving + up[reach + 1]
                friction = RESISTANCE / REACHES * abs(push) / max(total, 1.0)
                jump = 2 * IMPEDANCE * push / (IMPEDANCE + math.sqrt(IMPEDANCE**2 + friction))
                up[reach], arriving = arriving - jump, down[reach + 1]
                down[reach + 1] = up[reach + 1] + jump


def pressures(inflows: ArrayLike, outflows: ArrayLike = DEMAND) -> tuple[Floats, Floats]:
    """The inlet's and the outlet's pressures at each step, from a steady start.

    Args:
        inflows: A row for each case, with the flow in each step.
        outflows: The flow that is drawn in each step.
    """
    entering, leaving = np.array(inflows, float), np.array(outflows, float)
    if entering.ndim != 2 or entering.shape[1:] != leaving.shape:
        raise ValueError(f"inflows must be rows of the shape {leaving.shape}, got {entering.shape}")
    losses = RESISTANCE * FIRST_FLOW**2 * np.linspace(1, 0, REACHES + 1)
    ends = np.empty((2, *entering.shape))
    _follow_waves(entering, leaving, np.sqrt(FIRST_OUTLET**2 + losses), ends)
    return ends[0], ends[1]


def power(knots: ArrayLike) -> Score:
    """The mean horsepower of each schedule, and by what share it breaks each limit.

    The limits are the outlet's pressure and the compressor's ratio, at their worst between each
    pair of knots, and that the pipe ends with no less gas than it had.

    Args:
        knots: Rows of 15 inflows, ten minutes apart.
    """
    inflows = Control(np.asarray(knots, float), INFLOW)(TIMES)
    inlet, outlet = pressures(inflows)
    ratios, intervals = np.maximum(inlet / SUCTION, 1), (len(inflows), INFLOW.knots - 1, -1)
    excesses = [
        1 - outlet.reshape(intervals).min(axis=2) / LEAST,
        ratios.reshape(intervals).max(axis=2) / MOST_RATIO - 1,
        1 - inflows.mean(axis=1, keepdims=True) / FIRST_FLOW,
    ]
    return Score((inflows * (A[0] * ratios**C - B[0])).mean(axis=1), np.hstack(excesses))


def transient_pipeline(book: bool = False) -> Problem:
    """The inflow schedule that meets a changing demand for gas with the least compression.

    Args:
        book: Use the book's three bits for each knot and its GA, for 60 generations, in place of
            a continuous `Schedule` and the default algorithm.
    """
    check_flag("book", book)

    def details(x: ArrayLike) -> dict[str, Any]:
        knots = np.asarray(x, float)
        outlet = pressures(Control(knots[None], INFLOW)(TIMES))[1][0]
        every_ten_minutes = np.interp(INFLOW.times, TIMES, outlet)
        return {"x": knots, "outlet": every_ten_minutes.round(1), "known_best": LEAST_POWER}

    return Problem(
        objective=Batch(power),
        genome=FixedPoint(INFLOW.bounds, bits=3) if book else INFLOW,
        evaluations=3_050 if book else 10_000,
        algorithm=pipeline_ga() if book else None,
        details=details,
    )
