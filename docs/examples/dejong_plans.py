"""De Jong's plans R1 to R6 on his five functions.

Two arguments set the number of seeds and the evaluations of a run.
"""

import sys

import numpy as np
from matplotlib import pyplot

from panmix_problems.dejong import f1, f2, f3, f4, f5
from panmix_recipes import r1, r2, r3, r4, r5, r6
from panmix_report import plot_convergence

SEEDS = range(int(sys.argv[1]) if sys.argv[1:] else 2)
EVALUATIONS = int(sys.argv[2]) if sys.argv[2:] else 6_000
PLANS = {"R1": r1(), "R2": r2(), "R3": r3(), "R4": r4(), "R5": r5(), "R6": r6()}
PLANS["R5, CF 1"] = r5(factor=1)  # The control: the same generation gap, with no crowding.
FUNCTIONS = {"F1": f1(), "F2": f2(), "F3": f3(), "F4": f4(seed=0), "F5": f5()}

runs = {
    function: {
        name: [problem.solve(plan, evaluations=EVALUATIONS, seed=seed) for seed in SEEDS]
        for name, plan in PLANS.items()
    }
    for function, problem in FUNCTIONS.items()
}

figure, axes = pyplot.subplots(1, 2, figsize=(9, 3.6), layout="constrained")
for ax, measure in zip(axes, ("online", "offline"), strict=True):
    print(f"{measure:8}", *(f"{name:>8}" for name in PLANS))
    for function, plans in runs.items():
        ends = [[getattr(run.history, measure)[-1] for run in plan] for plan in plans.values()]
        print(f"{function:8}", *(f"{mean:8.3f}" for mean in np.mean(ends, axis=1)))
    plot_convergence(runs["F1"], measure, log=True, ax=ax)
figure.suptitle(f"De Jong's plans on F1: median and quartiles of {len(SEEDS)} runs")
figure.savefig("dejong_plans.png")
