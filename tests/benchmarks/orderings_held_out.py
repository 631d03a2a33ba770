"""Random assignments and flow shops in Taillard's style, for orderings.py.

Each comes with the best value that a method made for its kind finds, by looking inside it.
"""

import numba
import numpy as np

from panmix import Batch
from panmix_permutation import Permutation
from panmix_problems import Problem
from panmix_problems.flowshop import FlowShop
from panmix_problems.qap import Assignment

FACILITIES = 15, 25, 35
SHOPS = (15, 8), (25, 15), (40, 6), (40, 15), (70, 12), (90, 18)


def generated_problems(only=None):
    """The name, the problem and the reference value of each instance."""
    for n in FACILITIES:
        if not only or f"qap{n}" in only:
            rng = np.random.default_rng(n)
            halves = np.triu(rng.integers(100, size=(2, n, n)), 1)
            task = Assignment(*(halves + halves.transpose(0, 2, 1)).astype(float))
            best = task.costs(annealed(task.flows, task.distances, rng)[None])[0]
            yield f"qap{n}", Problem(objective=Batch(task.costs), genome=Permutation(n)), best
    for n, machines in SHOPS:
        if not only or f"shop{n}x{machines}" in only:
            rng = np.random.default_rng([n, machines])
            times = rng.integers(1, 100, (n, machines))
            shop = FlowShop(times.astype(float))
            best = shop.makespans(np.array([iterated_greedy(times, rng)]))[0]
            problem = Problem(objective=Batch(shop.makespans), genome=Permutation(n))
            yield f"shop{n}x{machines}", problem, best


@numba.njit
def annealed(flows, distances, rng, rounds=30, steps=1_000_000):
    """Repeated annealing by swaps, each priced in linear time. The matrices are symmetric."""
    n = len(flows)
    places, best, cost, least = np.arange(n), np.arange(n), 0.0, 0.0
    for step in range(rounds * steps):
        i, j = int(n * rng.random()), int(n * rng.random())
        a, b, change = distances[places[i]], distances[places[j]], 0.0
        for k in range(n):
            if k != i and k != j:
                change += 2 * (flows[i, k] - flows[j, k]) * (b[places[k]] - a[places[k]])
        heat = n**0.5 * (700 - 600 * (step % steps) / steps)
        if change <= heat * rng.exponential():
            places[i], places[j], cost = places[j], places[i], cost + change
            if cost < least:
                best, least = places.copy(), cost
    return best


@numba.njit
def iterated_greedy(times, rng, rounds=5000):
    """Takes out four jobs, puts them back, and polishes by insertion (Ruiz and Stützle, 2007)."""
    order = list(range(len(times)))
    best, span, least = order, np.inf, np.inf
    for _ in range(rounds):
        trial = order.copy()
        for job in [trial.pop(int(len(trial) * rng.random())) for _ in range(4)]:
            found = put_back(times, trial, job)
        before = np.inf
        while found < before:
            before = found
            for job in trial.copy():
                trial.remove(job)
                found = put_back(times, trial, job)
        if found <= span + 2 * rng.exponential():
            order, span = trial, found
        if found < least:
            best, least = trial, found
    return best


@numba.njit
def put_back(times, order, job):
    """Insert a job where the makespan is least, from the heads and tails (Taillard, 1990)."""
    n, machines = len(order), times.shape[1]
    heads, tails = np.zeros((n + 1, machines), np.intp), np.zeros((n + 1, machines), np.intp)
    for i in range(n):
        head = tail = 0
        for k in range(machines):
            heads[i + 1, k] = head = max(head, heads[i, k]) + times[order[i], k]
            j, m = n - 1 - i, machines - 1 - k
            tails[j, m] = tail = max(tail, tails[j + 1, m]) + times[order[j], m]
    least, place = 1 << 60, 0
    for i in range(n + 1):
        done = span = 0
        for k in range(machines):
            done = max(done, heads[i, k]) + times[job, k]
            span = max(span, done + tails[i, k])
        if span < least:
            least, place = span, i
    order.insert(place, job)
    return least
