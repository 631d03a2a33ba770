"""Several objectives: the book's experiment, the default beside pymoo, and memory.

Usage: python tests/benchmarks/fronts.py [book] [quality] [constrained] [small] [memory] [--seeds N]
`quality`, `constrained` and `small` need pymoo. `quality` reads fronts under PANMIX_DATA.
"""

import argparse
import os
import resource
import time
from pathlib import Path

import numpy as np
from attrs import evolve

from panmix import GA, Batch, Score, minimize
from panmix_binary import BitFlip, FixedPoint
from panmix_multiobjective import ParetoRank, VectorSelection, hypervolume, igd, nsga2, thin, vega
from panmix_niching import Sharing
from panmix_operators import Generational, OnePoint, StochasticUniversal, Tournament
from panmix_problems.fronts import dtlz, kursawe, schaffer, zdt
from panmix_real import SBX, Polynomial, Real


def book_plans():
    operators = [OnePoint(rate=0.9), BitFlip(rate=0.001)]
    ranking = GA(
        size=100,
        fitness=[ParetoRank(), Sharing(radius=0.01)],
        selection=StochasticUniversal(),
        operators=operators,
        replacement=Generational(elites=0),
    )
    pressing = evolve(vega(100, operators), selection=VectorSelection(Tournament(size=3)))
    return {
        "VEGA": vega(100, operators),
        "VEGA by tournaments": pressing,
        "ranking with sharing": ranking,
    }


def coverage(problem, ga, seeds):
    """At generation 100: the share in the front's middle half, and how many tenths are held."""
    lasts = [problem.solve(ga, generations=100, seed=s).population.x[:, 0] for s in range(seeds)]
    tenths = [np.count_nonzero(np.histogram(t, 10, (0, 2))[0]) for t in lasts]
    return np.mean(np.abs(np.array(lasts) - 1) < 0.5), np.mean(tenths)


def book_problems():
    """Schaffer's F2, and the same with its front bent hollow. Both fronts are t from 0 to 2."""
    f2 = evolve(schaffer(), genome=FixedPoint([(-6, 6)], bits=20))
    hollow = evolve(f2.objective, function=lambda t: f2.objective.function(t) ** 0.25)
    return {"F2": f2, "hollow F2": evolve(f2, objective=hollow)}


def book(seeds):
    for title, problem in book_problems().items():
        for name, ga in book_plans().items():
            middle, tenths = coverage(problem, ga, seeds)
            print(f"{title:10} {name:21} middle half {middle:.0%}, tenths held {tenths:.1f}")


def pymoo_front(problem, seed):
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.algorithms.moo.nsga3 import NSGA3
    from pymoo.core.problem import Problem
    from pymoo.optimize import minimize
    from pymoo.util.ref_dirs import get_reference_directions

    class Same(Problem):
        def _evaluate(self, x, out, *args, **kwargs):
            out["F"] = problem.objective.function(x)

    low, high = np.array(problem.genome.bounds).T
    same = Same(n_var=len(low), n_obj=problem.objectives, xl=low, xu=high)
    many = problem.objectives > 3
    peer = NSGA3(get_reference_directions("das-dennis", 5, n_partitions=5)) if many else NSGA2()
    return minimize(same, peer, ("n_eval", 25_000), seed=seed).F


def our_front(problem, evaluations, seed):
    """Cut down to as many points as the peer may have."""
    values = problem.solve(evaluations=evaluations, seed=seed).front.values
    return values[thin(values, 126 if problem.objectives > 3 else 100)]


def cases():
    published = {f"ZDT{k}": zdt(k) for k in (1, 2, 3, 4, 6)}
    published |= {"DTLZ1.3D": dtlz(1), "DTLZ2.3D": dtlz(2), "Kursawe": kursawe()}
    for name, problem in published.items():
        yield name, problem, np.loadtxt(Path(os.environ["PANMIX_DATA"], "pareto", f"{name}.pf"))
    simplex = np.random.default_rng(0).dirichlet(np.ones(5), 5000)
    yield "DTLZ1.5D", dtlz(1, 5), simplex / 2
    yield "DTLZ2.5D", dtlz(2, 5), simplex / np.linalg.norm(simplex, axis=1, keepdims=True)


def quality(seeds):
    print("medians: IGD of panmix and pymoo; hypervolume of panmix at half, panmix and pymoo")
    for name, problem, true in cases():
        half, ours = ([our_front(problem, n, s) for s in range(seeds)] for n in (12_500, 25_000))
        theirs = [pymoo_front(problem, seed) for seed in range(seeds)]
        best, extent = true.min(axis=0), np.ptp(true, axis=0)
        distances = [np.median([igd(front, true) for front in runs]) for runs in (ours, theirs)]
        volumes = [
            np.median([hypervolume((front - best) / extent, [1.1] * len(best)) for front in runs])
            for runs in (half, ours, theirs)
        ]
        print(f"{name:9}", *(f"{figure:.4f}" for figure in distances + volumes), flush=True)


def shares(name, runs, seeds):
    """Mean hypervolume of each (method, evaluations), as a share of that of all the points."""
    from pymoo.problems import get_problem

    problem = get_problem(name)
    fronts = [[method(problem, n, seed) for seed in range(1, seeds + 1)] for method, n in runs]
    found = np.vstack([front for own in fronts for front in own if front is not None])
    best = found[thin(found, len(found))]
    reference = best.max(axis=0) + 0.1 * np.ptp(best, axis=0)
    volumes = [[0 if f is None else hypervolume(f, reference) for f in own] for own in fronts]
    return np.mean(volumes, axis=1) / hypervolume(best, reference)


def ours_on(problem, evaluations, seed):
    objective = Batch(lambda x: Score(*problem.evaluate(x, return_values_of=["F", "G"])))
    genome = Real(np.column_stack([problem.xl, problem.xu]))
    result = minimize(
        objective, genome, objectives=problem.n_obj, evaluations=evaluations, seed=seed
    )
    return result.front.values if result.feasible else None


def pymoo_on(problem, evaluations, seed):
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.optimize import minimize

    return minimize(problem, NSGA2(), ("n_eval", evaluations), seed=seed).F


def compare(names, runs, seeds):
    print("shares of the hypervolume:", *(f"{method.__name__} {n}" for method, n in runs), sep="  ")
    rows = []
    for name in names:
        rows.append(shares(name, runs, seeds))
        print(f"{name:12}", *(f"{share:.2f}" for share in rows[-1]), flush=True)
    print(f"{'mean':12}", *(f"{share:.2f}" for share in np.mean(rows, axis=0)))


def constrained(seeds):
    names = [f"mw{k}" for k in (1, 2, 3, 5, 6, 7, 9, 10, 11, 12, 13)] + ["osy", "welded_beam"]
    compare(names, [(ours_on, 5000), (ours_on, 10_000), (pymoo_on, 10_000)], seeds)


def small(seeds):
    names = ["zdt1", "zdt2", "zdt3", "zdt4", "zdt6", "welded_beam", "truss2d", "osy", "carside"]
    compare(names, [(ours_on, 300), (pymoo_on, 600), (pymoo_on, 3000)], seeds)


def memory(_):
    for name, problem in {"ZDT1": zdt(1), "DTLZ2": dtlz(2)}.items():
        began = time.process_time()
        problem.solve(nsga2(100_000, [SBX(), Polynomial()]), generations=1, seed=1)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        print(f"NSGA-II of 100,000 on {name}: {time.process_time() - began:.1f} s, {peak:.0f} MB")


if __name__ == "__main__":
    sections = {
        section.__name__: section for section in (memory, book, quality, constrained, small)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=list(sections))
    parser.add_argument("--seeds", type=int, default=11)
    options = parser.parse_args()
    for name in options.sections:
        sections[name](options.seeds)
