"""What a check, an approximation and gradients save.

python tests/benchmarks/cheap_knowledge.py [check] [approximation] [gradient] [combined] [--seeds 5]
"""

import argparse

import numpy as np

import panmix
from panmix_binary import Bits
from panmix_hybrid import Approximated, Extrapolated, Prechecked
from panmix_permutation import Permutation
from panmix_real import Real

RNG = np.random.default_rng(0)
TURN = np.linalg.qr(RNG.normal(size=(10, 10)))[0] * np.logspace(0, 1.5, 10)[:, None]
WEIGHTS, PAIRS = RNG.normal(size=60), np.triu(RNG.normal(size=(60, 60)), 1) * 0.03
TOWNS = np.exp(2j * np.pi * np.sort(RNG.random(25)))  # On a circle, so the best tour is known.
BLURRED = TOWNS + 0.05 * (RNG.normal(size=25) + 1j * RNG.normal(size=25))


def rosenbrock(x):
    return 100 * ((x[1:] - x[:-1] ** 2) ** 2).sum() + ((1 - x) ** 2)[:-1].sum()


def ellipsoid(x):
    return ((TURN @ (x - 0.5)) ** 2).sum()


def rastrigin(x):
    return ((x - 0.7) ** 2 + 3 - 3 * np.cos(2 * np.pi * (x - 0.7))).sum()


def couplings(x):
    return x @ WEIGHTS + x @ PAIRS @ x


def tour(order, towns=TOWNS):
    return abs(towns[order] - towns[np.roll(order, 1)]).sum()


def coarse(f):
    return lambda x: 0.7 * f(1.05 * x - 0.1) + 0.2 * np.sin(x).sum() + 5


def with_gradient(f):
    def scored(x):  # By the complex step, which is exact.
        slopes = [f(x + 1e-30j * axis).imag / 1e-30 for axis in np.eye(len(x))]
        return panmix.Score(f(x), extras={"gradient": slopes})

    return scored


def cost(f, genome, algorithm, target, seeds, budget=5000):
    """The median evaluations to reach a target. A run that misses it counts as its budget."""
    options = {"target": target, "evaluations": budget}
    runs = [panmix.minimize(f, genome, algorithm, seed=seed, **options) for seed in range(seeds)]
    return f"{np.median([run.evaluations for run in runs]):.0f}"


def check(seeds):
    print("| Problem | Optimum | Gap, as a constraint | Gap, checked | Checked as True or False |")
    for name, n, f, limit, optimum in [
        ("simplex, 5", 5, lambda x: ((x - 0.6) ** 2).sum(), lambda x: x.sum() - 1, 0.8),
        ("simplex, 12", 12, lambda x: ((x - 0.5) ** 2).sum(), lambda x: x.sum() - 1, 25 / 12),
        ("small ball", 6, np.sum, lambda x: ((x - 0.3) ** 2).sum() - 1e-4, 1.8 - 0.01 * 6**0.5),
        ("vertex", 5, lambda x: -np.arange(1, 6) @ x, lambda x: x.sum() - 1.5, -7),
    ]:
        gaps = []
        for objective, algorithm in [
            (lambda x, f=f, limit=limit: panmix.Score(f(x), limit(x)), None),
            (f, Prechecked(limit)),
            (f, Prechecked(lambda x, limit=limit: limit(x) <= 0)),
        ][: 3 if n == 5 else 2]:
            box = Real([(0, 1)] * n)
            runs = [
                panmix.minimize(objective, box, algorithm, evaluations=300, seed=seed)
                for seed in range(seeds)
            ]
            gaps.append(np.median([r.value - optimum if r.feasible else np.inf for r in runs]))
        print(f"| {name} | {optimum:.4f} |", " | ".join(f"{gap:.0e}" for gap in gaps), "|")


def approximation(seeds):
    print("| Problem | None | Good | Upside down | Mirrored |")
    box = Real([(-3, 3)] * 10)
    lowest = panmix.minimize(couplings, Bits(60), evaluations=5000, seed=0).value
    mixed = np.random.default_rng(1).permutation(TOWNS)

    def mirrored(f):
        return lambda x: f(-x)

    for name, f, genome, target, good, elsewhere in [
        ("Rosenbrock", rosenbrock, box, 1e-4, coarse(rosenbrock), mirrored(rosenbrock)),
        ("ellipsoid", ellipsoid, box, 1e-4, coarse(ellipsoid), mirrored(ellipsoid)),
        ("Rastrigin", rastrigin, Real([(-3, 3)] * 5), 1e-4, coarse(rastrigin), mirrored(rastrigin)),
        ("bits", couplings, Bits(60), lowest + 1e-9, WEIGHTS.dot, lambda x: couplings(x[::-1])),
        ("tour", tour, Permutation(25), tour(np.arange(25)) + 1e-9,
         lambda x: tour(x, BLURRED), lambda x: tour(x, mixed)),
    ]:  # fmt: skip
        models = good, lambda x, f=f: -f(x), elsewhere
        algorithms = [None, *map(Approximated, models)]
        costs = (cost(f, genome, algorithm, target, seeds) for algorithm in algorithms)
        print(f"| {name} |", " | ".join(costs), "|", flush=True)


def gradient(seeds):
    print("| Problem | Without | With gradients |")
    for f, n in (rosenbrock, 10), (ellipsoid, 10), (rastrigin, 5):
        box = Real([(-3, 3)] * n)
        costs = (
            cost(f, box, None, 1e-4, seeds),
            cost(with_gradient(f), box, Extrapolated(), 1e-4, seeds),
        )
        print(f"| {f.__name__} |", " | ".join(costs), "|")


def combined(seeds):
    print("| Problem | Check alone | With approximation | With gradients | With both |")
    box, limits = (
        Real([(-3, 3)] * 10),
        {"plane": lambda x: x.sum() - 2, "ball": lambda x: x @ x - 1.5},
    )
    for f in rosenbrock, ellipsoid:
        rough = Approximated(coarse(f))
        for name, limit in limits.items():

            def constrained(x, f=f, limit=limit):
                return panmix.Score(f(x), limit(x))

            target = panmix.minimize(constrained, box, evaluations=3000, seed=0).value + 1e-4
            costs = (
                cost(with_gradient(f), box, Prechecked(limit, inner), target, seeds, 1000)
                for inner in (None, rough, Extrapolated(), Extrapolated(rough))
            )
            print(f"| {f.__name__}, {name} |", " | ".join(costs), "|", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (check, approximation, gradient, combined)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args()
    for part in args.parts:
        parts[part](args.seeds)
