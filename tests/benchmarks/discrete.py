"""Prints the figures of docs/benchmarks/discrete.md. The job shops are read from PANMIX_DATA.

python tests/benchmarks/discrete.py [SECTION ...] [--seeds N] [--budget FRACTION]
Sections: integers, roster, shop, sites, jobshop; each also as fresh_NAME.
"""

import argparse
import csv
import os
from pathlib import Path

import numpy as np
from numba import njit
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

import panmix
from panmix import Batch, Score
from panmix_binary import Letters, Subset
from panmix_permutation import Permutation
from panmix_real import Int, Integers, Real, Space

FRESH = 101, 102, 103


def integers(seed=0, n=500, top=20):
    """A weighted quadratic in which neighbours are coupled. The optimum is 0."""
    rng = np.random.default_rng(seed)
    goal, weight = rng.integers(0, top + 1, n), rng.uniform(1, 3, n)

    def f(x):
        miss = x - goal
        return (weight * miss**2).sum(1) + (np.diff(miss) ** 2).sum(1)

    yield f"{n} integers", Batch(f), Integers([(0, top)] * n), 40 * n, 0
    named = Space({f"x{i}": Int(0, top) for i in range(n)})
    by_name = Batch(lambda p: f(np.array(list(p.values())).T))
    yield f"{n} integers in a Space", by_name, named, 40 * n, 0


def roster(seed=0, nurses=12, days=28, need=(3, 3, 2), most=20):
    """Each nurse on each day is off, early, late or on nights, and dislikes some shifts."""
    dislike = np.random.default_rng(seed).integers(0, 10, (nurses, days, 4)) * [0, 1, 1, 1]
    f = Batch(lambda x: Score(*_roster(x.reshape(-1, nurses, days), dislike, need, most)))
    best = _best_roster(dislike, need, most)
    yield f"roster {nurses} × {days}", f, Letters(nurses * days, 4), 100_000, best


@njit
def _roster(rosters, dislike, need, most):
    """The cost; and short shifts, earlies after nights, sixth days in a row, and overtime."""
    costs, faults = np.zeros(len(rosters)), np.zeros((len(rosters), 4))
    for row, x in enumerate(rosters):
        staff = np.zeros((x.shape[1], 4))
        for nurse, shifts in enumerate(x):
            run = worked = last = 0
            for day, shift in enumerate(shifts):
                costs[row] += dislike[nurse, day, shift]
                staff[day, shift] += 1
                run, worked = (run + 1, worked + 1) if shift else (0, worked)
                faults[row, 1] += last == 3 and shift == 1
                faults[row, 2] += run >= 6
                last = shift
            faults[row, 3] += max(worked - most, 0)
        for day in range(x.shape[1]):
            for shift in range(3):
                faults[row, 0] += max(need[shift] - staff[day, shift + 1], 0)
    return costs, faults


def _best_roster(dislike, need, most):
    nurses, days, _ = dislike.shape
    eye, ones = np.eye, lambda n: np.ones((1, n))

    def rows(a, b, c):
        return sparse.kron(sparse.kron(a, b), c)

    windows = sum(eye(days - 5, days, k) for k in range(6))
    night, early = eye(days - 1, days), eye(days - 1, days, 1)
    rest = rows(eye(nurses), night, eye(3)[2:]) + rows(eye(nurses), early, eye(3)[:1])
    limits = [
        LinearConstraint(rows(eye(nurses), eye(days), ones(3)), ub=1),
        LinearConstraint(rows(ones(nurses), eye(days), eye(3)), lb=np.tile(need, days)),
        LinearConstraint(rest, ub=1),
        LinearConstraint(rows(eye(nurses), windows, ones(3)), ub=5),
        LinearConstraint(rows(eye(nurses), ones(days), ones(3)), ub=most),
    ]
    costs = dislike[..., 1:].ravel()
    return milp(costs, constraints=limits, integrality=1, bounds=Bounds(0, 1)).fun


def shop(seed=0, jobs=30, machines=4):
    """An order, a machine and a speed for each job: weighted lateness, and energy."""
    rng = np.random.default_rng(seed)
    data = rng.uniform(2, 12, (jobs, machines)), rng.uniform(5, 40, jobs), rng.uniform(1, 4, jobs)
    space = Space(
        order=Permutation(jobs), machine=Letters(jobs, machines), speed=Real([(0.5, 2)] * jobs)
    )
    f = Batch(lambda p: _shop(p["order"], p["machine"], p["speed"], *data))
    best = min(_annealed_shop(*data, 2_000_000, rng) for _ in range(3))
    yield f"shop {jobs} × {machines}", f, space, 20_000, best


@njit
def _annealed_shop(hours, due, urgency, steps, rng):
    """A long, hand-set annealing, as a reference."""
    jobs, machines = hours.shape
    order, machine = np.arange(jobs).reshape(1, -1), np.zeros((1, jobs), np.intp)
    speed, now, best = np.ones((1, jobs)), np.inf, np.inf
    for step in range(steps):
        i, j, kind = int(rng.random() * jobs), int(rng.random() * jobs), step % 3
        old = order[0, i], order[0, j], machine[0, i], speed[0, i]
        if kind == 0:
            order[0, i], order[0, j] = old[1], old[0]
        elif kind == 1:
            machine[0, i] = int(rng.random() * machines)
        else:
            speed[0, i] = min(max(old[3] + 0.3 * rng.random() ** 2 * rng.normal(), 0.5), 2)
        cost = _shop(order, machine, speed, hours, due, urgency)[0]
        if cost <= now + 10 * 0.001 ** (step / steps) * rng.exponential():
            now, best = cost, min(best, cost)
        else:
            order[0, i], order[0, j], machine[0, i], speed[0, i] = old
    return best


@njit
def _shop(orders, machines, speeds, hours, due, urgency):
    totals = np.zeros(len(orders))
    for row in range(len(orders)):
        clock = np.zeros(hours.shape[1])
        for job in orders[row]:
            machine, speed = machines[row, job], speeds[row, job]
            clock[machine] += hours[job, machine] / speed
            late = max(0, clock[machine] - due[job])
            totals[row] += urgency[job] * late + hours[job, machine] * speed**2
    return totals


def sites(seed=0, n=100, size=10):
    """The p-median problem: the sites nearest to as many customers, all random in a square."""
    places, customers = np.random.default_rng(seed).random((2, n, 2))
    distances = np.hypot(*(places - customers[:, None]).T)
    each, all_ = sparse.eye(n), np.ones((1, n))
    served_if_open = sparse.hstack([sparse.eye(n * n), -sparse.kron(each, all_.T)])
    limits = [
        LinearConstraint(served_if_open, ub=0),
        LinearConstraint(sparse.hstack([sparse.kron(all_, each), 0 * each]), 1, 1),
        LinearConstraint(whole := np.r_[np.zeros(n * n), np.ones(n)], size, size),
    ]
    costs = np.r_[distances.ravel(), np.zeros(n)]
    best = milp(costs, constraints=limits, integrality=whole, bounds=Bounds(0, 1)).fun
    f = Batch(lambda x: distances[x].min(axis=1).sum(axis=1))
    yield f"{size} of {n} sites", f, Subset(n, size), 5000, best


@njit
def _makespans(orders, machines, times):
    """Each job's next operation starts when both the job and its machine are free."""
    spans = np.zeros(len(orders))
    for row, order in enumerate(orders):
        done, ready = np.zeros(len(times), np.intp), np.zeros(len(times))
        free = np.zeros(times.shape[1])
        for job in order:
            machine = machines[job, done[job]]
            ready[job] = free[machine] = max(ready[job], free[machine]) + times[job, done[job]]
            done[job] += 1
        spans[row] = ready.max()
    return spans


def _jobshop(name, machines, times, best):
    genome = Permutation(np.arange(len(times)).repeat(times.shape[1]))
    return name, Batch(lambda x: _makespans(x, machines, times)), genome, 50_000, best


def jobshop():
    folder = Path(os.environ["PANMIX_DATA"]) / "jobshop"
    for row in csv.DictReader((folder / "optima.csv").read_text().splitlines()):
        lines = [x for x in (folder / row["name"]).read_text().splitlines() if x[:1] != "#"]
        table = np.loadtxt(lines[1:], int)
        yield _jobshop(
            row["name"], table[:, ::2].copy(), table[:, 1::2].copy(), int(row["optimum"])
        )


def fresh_jobshop():
    """Random routes and times. The reference is the best of three long, hand-set annealings."""
    for seed, shape in zip(FRESH, [(10, 10), (14, 9), (20, 6)], strict=True):
        rng = np.random.default_rng(seed)
        machines = rng.permuted(np.tile(np.arange(shape[1]), (shape[0], 1)), axis=1)
        times = rng.integers(1, 100, shape)
        best = min(_annealed(machines, times, 2_000_000, rng) for _ in range(3))
        yield _jobshop("job shop {} × {}".format(*shape), machines, times, best)


@njit
def _annealed(machines, times, steps, rng):
    order = rng.permutation(np.arange(times.size) // times.shape[1]).reshape(1, -1)
    now = best = np.inf
    for step in range(steps):
        i, j = int(rng.random() * times.size), int(rng.random() * times.size)
        order[0, i], order[0, j] = order[0, j], order[0, i]
        span = _makespans(order, machines, times)[0]
        if span <= now + 15 * 0.15 ** (step / steps) * rng.exponential():
            now, best = span, min(best, span)
        else:
            order[0, i], order[0, j] = order[0, j], order[0, i]
    return best


def fresh_integers():
    yield from integers(FRESH[0], n=300, top=50)


def fresh_roster():
    yield from roster(FRESH[0], nurses=10, days=30, need=(3, 2, 2), most=22)
    yield from roster(FRESH[1], nurses=16, days=21, need=(4, 4, 3), most=15)


def fresh_shop():
    for seed, jobs, machines in zip(FRESH, (24, 30, 36), (3, 4, 5), strict=True):
        yield from shop(seed, jobs, machines)


def fresh_sites():
    for seed, n, size in zip(FRESH, (100, 120, 80), (10, 8, 12), strict=True):
        yield from sites(seed, n, size)


def report(problems, seeds, fraction):
    gaps = []
    for name, f, genome, budget, best in problems:
        budget = int(budget * fraction)
        results = [panmix.minimize(f, genome, evaluations=budget, seed=seed) for seed in seeds]
        values = [result.value if result.feasible else np.inf for result in results]
        median = np.median(values)
        gaps += [round(median / best - 1, 9) + 0.0] if best else []
        cells = [f"{budget:,}", f"{median:.5g}", f"{max(values):.5g}"]
        cells += [f"{best:.5g}", f"{gaps[-1]:.2%}"] if best else ["", ""]
        print("|", " | ".join([name, *cells]), "|", flush=True)
    if len(gaps) > 1:
        print(f"| Mean | | | | | {np.mean(gaps):.2%} |")


if __name__ == "__main__":
    named = "integers", "roster", "shop", "sites", "jobshop"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=[*named, *(f"fresh_{n}" for n in named)])
    parser.add_argument("--seeds", type=lambda n: range(int(n)), default="5")
    parser.add_argument("--budget", type=float, default=1, help="a fraction of each usual budget")
    options = parser.parse_args()
    print("| Problem | Evaluations | Median | Worst | Reference | Gap |")
    for section in options.sections:
        report(globals()[section](), options.seeds, options.budget)
