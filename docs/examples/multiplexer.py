"""The simple classifier system on the six-multiplexer. An argument sets the number of seeds."""

import sys

import numpy as np
from matplotlib import pyplot

from panmix_classifier import SCS, Multiplexer

SEEDS = range(int(sys.argv[1]) if sys.argv[1:] else 3)
task = Multiplexer(6)

perfect = SCS(start=[*task.solution(), "######:0", "######:1"], specificity=0, period=None, seed=0)
perfect.train(task, 2_000)
print("The perfect rules and two bad ones:", perfect.report(), sep="\n")

# One rule answers 1 to everything, and four exceptions answer 0.
hierarchy = ["######:1", *task.solution()[::2]]
EXPERIMENTS = {
    ("A default hierarchy", 5_000): {
        "equal bids": {"start": hierarchy, "period": None, "specificity": 0},
        "bids by specificity": {"start": hierarchy, "period": None},
    },
    ("100 random rules", 50_000): {"without the GA": {"period": None}, "with the GA": {}},
}

figure, axes = pyplot.subplots(1, 2, figsize=(9, 3.4), sharey=True, layout="constrained")
for ax, ((title, trials), variants) in zip(axes, EXPERIMENTS.items(), strict=True):
    for name, settings in variants.items():
        curves = [SCS(**settings, seed=s).train(task, trials, every=trials // 50) for s in SEEDS]
        shares = np.array([curve.performance for curve in curves])
        print(f"{title}, {name}: {np.median(shares[:, -5:].mean(axis=1)):.3f} in the last tenth")
        low, median, high = np.quantile(shares, [0.25, 0.5, 0.75], axis=0)
        ax.plot(curves[0].trials, median, label=name)
        ax.fill_between(curves[0].trials, low, high, alpha=0.2)
    ax.set(title=title, xlabel="trials")
    ax.legend(loc="lower right")
axes[0].set_ylabel("share correct")
figure.savefig("multiplexer.png")
