"""Few pixels for each evaluation align two images best.

Arguments set the number of pairs of images, and a limit on the evaluations of a run.
"""

import sys

import numpy as np
from matplotlib import pyplot

from panmix_problems.registration import Angiogram, registration

PAIRS = range(int(sys.argv[1]) if sys.argv[1:] else 1)
MOST_EVALUATIONS = int(sys.argv[2]) if sys.argv[2:] else 200_000
SAMPLES = [1, 3, 10, 30, 100, 300, 1_000, 10_000]


def warp_found(problem, seed):
    return problem.solve(evaluations=min(problem.evaluations, MOST_EVALUATIONS), seed=seed).x


def pixels_off(samples, instance, book):
    found = warp_found(registration(samples, instance, book), seed=instance)
    return np.abs(found - Angiogram(instance=instance).warp).mean()


figure, (left, middle, right) = pyplot.subplots(1, 3, figsize=(9, 3), layout="constrained")
pair = Angiogram()
for ax, title, warp in (
    (left, "Unaligned", np.zeros(8)),
    (middle, "Aligned", warp_found(registration(), seed=0)),
):
    ax.imshow(pair.subtract(warp).reshape(100, 100), cmap="gray_r", vmin=-60, vmax=60)
    ax.set(title=f"{title} difference", xticks=[], yticks=[])
print(f"{'samples':16}", *(f"{samples:6}" for samples in SAMPLES))
for name, book in ("the book's GA", True), ("panmix's GA", False):
    errors = [[pixels_off(samples, instance, book) for samples in SAMPLES] for instance in PAIRS]
    low, median, high = np.quantile(errors, [0.25, 0.5, 0.75], axis=0)
    print(f"{name:16}", *(f"{error:6.2f}" for error in median))
    right.semilogx(SAMPLES, median, "o-", label=name)
    right.fill_between(SAMPLES, low, high, alpha=0.2)
right.legend()
right.set(xlabel="samples for each evaluation", ylabel="pixels off", title="At one cost", ylim=0)
figure.savefig("registration.png")
