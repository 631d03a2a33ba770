"""How well the defaults use many workers, in simulated time.

expensive_workers.py [rounds] [waiting]
"""

import sys
from pathlib import Path

import numpy as np

import panmix
from panmix_binary import Bits, Letters
from panmix_permutation import Permutation
from panmix_real import Choice, Float, Int, Real, Space

sys.path.insert(0, str(Path(__file__).parent.parent))
from simulated_workers import Clock, Simulated

TOWNS = np.random.default_rng(0).random((30, 2))
COUPLINGS = np.random.default_rng(0).normal(size=(60, 60))


def valley(x):
    return float((100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum())


def ripples(x):
    return float((x * x + 10 - 10 * np.cos(2 * np.pi * x)).sum())


def tour(order):
    return float(np.hypot(*(TOWNS[order] - TOWNS[np.roll(order, 1)]).T).sum())


def design(p):
    x = np.array([p[name] for name in "abcdmn"])
    return valley(x) + "xyz".index(p["kind"])


def two(x):
    rest = 1 + 9 * x[1:].mean()
    return [x[0], rest - np.sqrt(x[0] * rest)]


MIXED = {name: Float(-3, 3) for name in "abcd"} | {name: Int(-5, 5) for name in "mn"}
PROBLEMS = {
    "reals": (Real([(-5, 5)] * 10), valley, 1),
    "reals, many optima": (Real([(-4, 6)] * 10), ripples, 1),
    "mixed": (Space(**MIXED, kind=Choice(["x", "y", "z"])), design, 1),
    "bits": (Bits(60), lambda x: float((2.0 * x - 1) @ COUPLINGS @ (2.0 * x - 1)), 1),
    "letters": (
        Letters(30, range(5)),
        lambda x: float(COUPLINGS[range(29), x[1:] + 5 * x[:-1]].sum()),
        1,
    ),
    "orderings": (Permutation(30), tour, 1),
    "composite": (
        Space(order=Permutation(12), speed=Real([(-2, 2)] * 4)),
        lambda p: tour(p["order"]) + valley(p["speed"]),
        1,
    ),
    "two objectives": (Real([(0, 1)] * 10), two, 2),
}


def rounds(each=50):
    """The share of the places that are filled, in rounds of `ask(N)`, with 50 N evaluations."""
    for name, (genome, f, objectives) in PROBLEMS.items():
        shares = []
        for workers in (8, 32, 64):
            options = {"objectives": objectives, "workers": workers, "seed": 1}
            run, count = panmix.Run(genome, evaluations=each * workers, **options), 0
            while not run.done:
                ids, x = run.ask(workers)
                run.tell(ids, list(map(f, panmix.individuals(x))))
                count += 1
            shares.append(f"{workers}: {run.evaluations / count / workers:4.0%}")
        print(f"{name:20}", *shares, sep="   ")


def waiting(workers=16, evaluations=1000, seeds=5):
    """Lognormal times: how busy workers are, and the best value when the quicker run ends."""

    class Trace(list):
        @panmix.hookimpl
        def batch_answered(self, trials, rows):
            self.append((clock.now, trials.values[rows].min()))

    for name, (genome, f, objectives) in PROBLEMS.items():
        table = []
        for seed in range(seeds) if objectives == 1 else ():
            row, end = [], None
            for asynchronous in (True, False):
                clock, trace = Clock(workers, seed=seed), Trace()
                evaluator = Simulated(f, clock, asynchronous=asynchronous)
                options = {"evaluations": evaluations, "seed": seed, "plugins": [trace]}
                value = panmix.minimize(evaluator, genome, **options).value
                end = end or clock.now
                row += [clock.busy, min(best for time, best in trace if time <= end), value]
            table.append(row)
        if table:
            busy, value, _, *waited = np.median(table, axis=0)
            print(
                f"{name:20} asynchronous: {busy:.0%} busy, {value:9.4g};  waiting: {waited[0]:.0%} "
                f"busy, {waited[1]:9.4g} by then, {waited[2]:9.4g} at its own end"
            )


if __name__ == "__main__":
    for section in sys.argv[1:] or ["rounds", "waiting"]:
        {"rounds": rounds, "waiting": waiting}[section]()
