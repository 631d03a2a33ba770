"""The book's reported findings, each over seeds and beside its control.

Usage: python tests/benchmarks/book.py [SECTION ...]
Sections: crowding, oscillating, applications, pipelines, detectors, hexapawn, inversion,
timetables, hollstien, noise, networks. A figure after ± is the standard error of a mean.
"""

import sys

import numpy as np
from attrs import define, field

import panmix
from panmix import GA, Batch, hookimpl, registry
from panmix_binary import BitFlip, Bits, FixedPoint, Gray
from panmix_diploid import AlleleMutation, Meiosis, Triallelic
from panmix_niching import FamilyBreeding, Inbreeding, LineBreeding
from panmix_operators import Generational, OnePoint, Uniform
from panmix_parallel import Community, Grid, Pollination
from panmix_problems import dejong
from panmix_problems import detectors as cavicchio
from panmix_problems import hexapawn as bagley
from panmix_problems import timetable_heuristics as hyper
from panmix_problems.oscillating import oscillating_knapsack
from panmix_problems.pipeline import pipeline
from panmix_problems.timetable import School, timetable
from panmix_problems.transient_pipeline import transient_pipeline
from panmix_problems.transportation import transportation
from panmix_recipes import r5


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def mean(values, digits=3):
    return f"{np.mean(values):.{digits}f} ± {np.std(values) / np.sqrt(len(values) - 1):.{digits}f}"


class RandomSearch:
    def start(self, ctx):
        return panmix.populate(50, ctx)

    def step(self, population, ctx):
        return self.start(ctx)


@define(eq=False)
class Each:
    """Keeps what a function says of each generation."""

    measure: object
    values: list = field(factory=list)

    @hookimpl
    def generation_ended(self, run):
        self.values.append(self.measure(run))


def crowding():
    row("Crowding factor", "Off-line on F5", "Runs in the deepest hole")
    for factor in 1, 2, 3:
        runs = [dejong.f5().solve(r5(factor=factor), evaluations=6000, seed=s) for s in range(100)]
        offline = [run.history.offline[-1] for run in runs]
        row(factor, mean(offline, 1), sum(run.value < 1.5 for run in runs))


def oscillating():
    """The best feasible value as a share of the optimum, in generations 105 to 404."""

    def shares(problem, seed):
        def share(run):
            last, sack = run.population, problem.objective
            best = last.scores[last.violation == 0].max(initial=0)
            return best / sack.optima[sack.phase(run.generations)]

        problem.solve(generations=405, seed=seed, plugins=[each := Each(share)])
        return np.reshape(each.values[105:405], (20, 15))

    row("Capacities", "Dominance", "All generations", "Ends of periods")
    for capacities in (100, 60), (100, 40), (100, 20):
        for dominance in "none", "fixed", "triallelic":
            problem = oscillating_knapsack(dominance, capacities=capacities)
            runs = np.array([shares(problem, seed) for seed in range(30)])
            row(capacities, dominance, mean(runs.mean((1, 2))), mean(runs[..., -1].mean(1)))


def applications():
    """The median and the range of what each problem's own search finds, over five seeds."""
    row("Problem", "Median", "Least", "Most")
    names = "dilemma", "transportation", "matrix-inversion", "timetable", "test-data", "meta-ga"
    problems = {name: registry.load("problems", name)() for name in names}
    problems |= {f"transportation, power {p}": transportation(power=p) for p in (2, 0.5)}
    for name, problem in problems.items():
        answers = [problem.answer(problem.solve(seed=seed)) for seed in range(5)]
        values = [answer.get("on_fresh_seeds", answer["value"]) for answer in answers]
        row(name, *(f"{value:.6g}" for value in np.percentile(values, [50, 0, 100])))


def pipelines():
    row("Problem", "Search", "Median of the feasible", "Worst", "Feasible runs of 10")
    for make in pipeline, transient_pipeline:
        searches = {
            "default": (False, None),
            "book": (True, None),
            "random": (True, RandomSearch()),
        }
        for name, (book, algorithm) in searches.items():
            runs = [make(book=book).solve(algorithm, seed=seed) for seed in range(10)]
            values = [run.value for run in runs if run.feasible] or [np.nan]
            feasible = sum(run.feasible for run in runs)
            row(make.__name__, name, f"{np.median(values):.1f}", f"{max(values):.1f}", feasible)


def detectors():
    """Each seed has its own letters."""
    row("Search", "On the fitness images", "On new images")
    climber = GA(size=1, operators=cavicchio.REDRAW)
    for name, algorithm in ("GA", None), ("climber", climber), ("random", RandomSearch()):
        problems = [cavicchio.detectors(instance=seed) for seed in range(8)]
        runs = [problem.solve(algorithm, seed=seed) for seed, problem in enumerate(problems)]
        tests = [p.objective.test(run.x) for p, run in zip(problems, runs, strict=True)]
        row(name, mean([run.value for run in runs]), mean(tests))


def correlation_learner(opponent, terms, seed):
    """Each round tries 50 changes, and moves each weight by its correlation with the wins."""
    rng, weights, used = np.random.default_rng(seed), np.zeros(45), np.arange(45) < terms
    for tried in range(50, 5001, 50):
        changes = rng.normal(size=(50, 45)) * used
        wins = opponent.shares_won(weights + changes)
        if wins.max() == 1:
            return tried
        weights += (wins - wins.mean()) @ changes / (50 * wins.std() or 1)
    return np.inf


def cell(counts):
    return f"{np.median(counts):.0f} ({np.isfinite(counts).sum()})"


def effort(problem, algorithm=None):
    runs = [problem.solve(algorithm, target=1, seed=seed) for seed in range(30)]
    return cell([run.evaluations if run.value == 1 else np.inf for run in runs])


def hexapawn():
    """The median evaluations to a perfect player, and the runs of 30 that found one in 5,000."""

    row("Depth", "GA", "Random", "Correlation, squares", "Correlation, pairs")
    for depth in 0, 2, 4, 7:
        problem, opponent = bagley.hexapawn(depth), bagley.Opponent(depth)
        learners = [[correlation_learner(opponent, n, s) for s in range(30)] for n in (9, 45)]
        row(depth, effort(problem), effort(problem, RandomSearch()), *map(cell, learners))

    def fixed(run):
        return (np.ptp(run.population.genes // 5, axis=(0, 1)) == 0).mean()

    watchers = [Each(fixed) for _ in range(10)]
    for seed, each in enumerate(watchers):
        bagley.hexapawn().solve(generations=200, seed=seed, plugins=[each])
    for generation in 25, 50, 100, 200:
        row(
            "Loci with one dominance value",
            generation,
            mean([e.values[generation] for e in watchers]),
        )


def inversion():
    """As for `hexapawn`, on diploids whose genes name their loci."""
    row("Depth", "No inversion", "Inversion at 0.1", "At 0.5")
    for depth in 0, 2, 7:
        row(depth, *(effort(bagley.hexapawn(depth, rate)) for rate in (0, 0.1, 0.5)))


def timetables():
    row("Events", "Three rows", "Two rows", "Two rows at random", "Best fixed pair of rules")
    for events in 20, 30:
        two = hyper.timetable_heuristics(events)
        searches = (timetable(events), None), (two, None), (two, RandomSearch())
        medians = [np.median([p.solve(a, seed=s).value for s in range(5)]) for p, a in searches]
        fixed = np.indices((len(hyper.EVENT_RULES), len(hyper.PLACE_RULES))).reshape(2, -1, 1)
        score = hyper.build(School(events), *fixed.repeat(events, axis=2))[2]
        row(events, *medians, score.objectives[score.constraints == 0].min())


SELECTIONS = {
    "individual": {},
    "family": {"within": 0},
    "within-family": {"between": 0},
    "combined": {"within": 0.5},
    "progeny": {"progeny": 4},
}
MATINGS = {
    "inbreeding": {"mating": "inbreeding"},
    "selfing": {"mating": "selfing"},
    "cloning": {"mating": "cloning"},
    "line": {"mating": LineBreeding()},
    "recurrent": {"mating": ["inbreeding"] * 3 + ["random"]},
    "recurrent, within-family": {"mating": ["inbreeding"] * 3 + ["random"], "between": 0},
    "clans": {"mating": Inbreeding(4)},
}


def hollstien():
    """16 diploids of two 8-bit variables. The median rank of the best among the 65,536 points."""
    grid = np.indices((256, 256)).reshape(2, -1).T / 255 * 2 - 1
    functions = {
        "F1": (lambda x: (x**2).sum(axis=1), 5.12),
        "F2": (dejong.f2().objective.function, 2.048),
        "F5": (dejong.f5().objective.function, 65.536),
    }
    row("Scheme", *(f"{name}, {code}" for name in functions for code in ("binary", "Gray")))
    for name, options in (SELECTIONS | MATINGS).items():
        scheme, cells = (
            FamilyBreeding(operators=[Meiosis(OnePoint()), AlleleMutation()], **options),
            [],
        )
        for function, reach in functions.values():
            levels = np.sort(function(grid * reach))
            for code in FixedPoint, Gray:
                genome, f = Triallelic(code([(-reach, reach)] * 2, bits=8)), Batch(function)
                runs = [
                    panmix.minimize(f, genome, scheme, evaluations=640, seed=s) for s in range(30)
                ]
                ranks = 1 + levels.searchsorted([run.value - 1e-12 for run in runs])
                cells.append(f"{np.median(ranks):.0f}")
        row(name, *cells)


def noise():
    """The last population's mean of 100 bits, in 16 families of 8, after 6,400 evaluations."""
    row("Selection", "No noise", "σ = 10", "σ = 30")
    for name, options in SELECTIONS.items():
        operators = [Uniform(), BitFlip(rate=0.002)]
        scheme, cells = FamilyBreeding(operators=operators, families=16, siblings=8, **options), []
        for sigma in 0, 10, 30:
            rng = np.random.default_rng(sigma)
            f = Batch(lambda x, sigma=sigma, rng=rng: rng.normal(x.sum(axis=1), sigma))
            runs = [
                panmix.maximize(f, Bits(100), scheme, evaluations=6400, seed=s) for s in range(30)
            ]
            cells.append(mean([run.population.x.sum(axis=1).mean() for run in runs], 1))
        row(name, *cells)


def networks():
    """Ten traps of four bits, at most 40, after 20,000 evaluations of 160 individuals."""
    operators = [OnePoint(), BitFlip(rate=0.005)]
    ring = [(node, (node + step) % 160, 0.5) for node in range(160) for step in (-2, -1, 1, 2)]
    models = {
        "One population": GA(size=160, operators=operators, replacement=Generational(elites=0)),
        "Community": Community(operators=operators),
        "Community, unlinked": Community(operators=operators, links=[]),
        "Grid": Grid(rows=10, columns=16, operators=operators),
        "Pollination on a ring": Pollination(links=ring, operators=operators),
    }
    traps = Batch(lambda x: np.take([3, 2, 1, 0, 4], x.reshape(-1, 10, 4).sum(2)).sum(axis=1))
    for name, model in models.items():
        runs = [
            panmix.maximize(traps, Bits(40), model, evaluations=20_000, seed=s) for s in range(30)
        ]
        row(name, mean([run.value for run in runs], 1))


if __name__ == "__main__":
    sections = [crowding, oscillating, applications, pipelines, detectors, hexapawn, inversion]
    sections += [timetables, hollstien, noise, networks]
    for name in sys.argv[1:] or [f.__name__ for f in sections]:
        print(f"\n{name}")
        globals()[name]()
