"""Anything composes with anything: a draw from the registry is refused clearly, or it works.

PANMIX_DRAWS sets how many are tried.
"""

import contextlib
import os
import random
from functools import cache, partial

import attrs
import numpy as np
import pytest

from covering import EXHAUSTIVE, place, some
from panmix import GA, Context, Run, Score, Snapshot, check_fit, describe, minimize
from panmix_parallel import Processes
from panmix_permutation import Permutation
from panmix_real import Branch, Int, Integers, Real, Repeated, Space
from panmix_store import Cache, Store
from specimens import components, label, specimen

DRAWS = int(os.environ.get("PANMIX_DRAWS", 150 if EXHAUSTIVE else 60))
BUDGET = 200 if EXHAUSTIVE else 60
GENOMES = [entry for entry in components() if entry.kind == "genomes"]


@cache
def examples(kind):
    return [specimen(entry) for entry in components() if entry.kind == kind]


def suits(component, genome, objectives):
    with contextlib.suppress(ValueError):
        check_fit(component, Context(genome, 0, objectives))
        return True
    return False


def composite(rng, depth=2):
    """Registered genomes, nested in spaces, branches and lists."""
    if not depth:
        return specimen(rng.choice(GENOMES), 6).component
    a, b = (composite(rng, rng.randrange(depth)) for _ in range(2))
    return rng.choice([
        Space(a=Space(inner=a), b=b, n=Int(1, 9, log=True)),
        Space(kind=Branch(left=Space(inner=Space(a=a)), right=Space(other=Space(b=b)), none=None)),
        Repeated(a, length=(0, 3)),
    ])  # fmt: skip


def compose(rng, genome, objectives):
    """Mostly from parts that each accept the run, since those are the draws that can go wrong."""

    def one(kind):
        parts = [example.component for example in examples(kind)]
        rng.shuffle(parts)
        fitting = (part for part in parts if suits(part, genome, objectives))
        return next(fitting, parts[0]) if rng.random() < 0.97 else parts[0]

    if rng.random() < 0.15:
        return one("algorithms")
    fitness = [one("fitnesses") for _ in range(rng.choice([0, 0, 1, 1, 2]))]
    if objectives > 1:
        rankers = [e.component for e in examples("fitnesses") if e.objectives > 1]
        fitness = [rng.choice(rankers), *fitness[:1]]
    return GA(
        size=rng.choice([2, 3, 7, 12, 25]),
        fitness=fitness,
        selection=one("selections"),
        mating=one("matings") if rng.random() < 0.4 else None,
        operators=[one("operators") for _ in range(rng.choice([1, 2, 3]))],
        improver=one("improvers") if rng.random() < 0.3 else None,
        replacement=one("replacements"),
        reevaluate=rng.random() < 0.1,
    )


class Problem:
    def __init__(self, objectives, constrained, sign):
        self.objectives, self.constrained, self.sign = objectives, constrained, sign

    def costs(self, genes):
        flat = genes.reshape(len(genes), -1).astype(float)
        waves = np.cos(flat * np.arange(1, flat.shape[1] + 1))
        costs = np.column_stack([((waves - k / 2) ** 2).sum(1) - 4 for k in range(self.objectives)])
        return costs, waves[:, :2] - 0.9 if self.constrained else np.empty((len(genes), 0))

    def play(self, run, until=10**9):
        """Returns each evaluation's violation and first cost."""
        seen = []
        while run.evaluations < until and not run.done:
            ids, _ = run.ask(min(until - run.evaluations, 40))
            costs, limits = self.costs(run.trials.genes[ids - run.trials.first])
            seen += zip(limits.clip(0).sum(axis=1), costs[:, 0], strict=True)
            run.tell(ids, Score(-self.sign * costs, limits))
        return seen


def fingerprint(run):
    result = run.result()
    values = result.sign * result.population.values
    return describe([run.best.genes, result.population.genes, values + 0.0, result.evaluations])


def check_run(make, objectives, constrained, sign, budget, mirrors):
    problem = Problem(objectives, constrained, sign)
    run = make(maximize=sign > 0)
    seen = problem.play(run, budget // 2)
    snapshot = Snapshot.from_bytes(run.snapshot().to_bytes())
    seen += problem.play(run)
    result = run.result()
    assert len(seen) == result.evaluations <= budget
    assert result.evaluations == budget or result.stop_reason == "exhausted"

    violation, cost = min(seen)
    assert (-sign * np.ravel(result.value)[0], result.feasible) == (cost, violation == 0)
    assert problem.costs(run.best.genes)[0][0, 0] == cost

    problem.play(resumed := make(maximize=sign > 0, resume=snapshot))
    assert fingerprint(resumed) == fingerprint(run)
    other = -sign if mirrors else sign
    Problem(objectives, constrained, other).play(again := make(maximize=other > 0))
    assert fingerprint(again) == fingerprint(run)


def check_default(genome, objectives, constrained):
    make = partial(Run, genome, evaluations=BUDGET, objectives=objectives, seed=1)
    check_run(make, objectives, constrained, -1, BUDGET, mirrors=True)


def takes_the_users_sign(algorithm):
    """A bound on the objective's value does not stay right when the objective is negated."""
    parts = getattr(algorithm, "fitness", ())
    names = [field.name for part in parts for field in attrs.fields(type(part))]
    return bool({"bound", "goal", "ideal", "target"} & set(names))


@pytest.mark.parametrize("seed", range(DRAWS))
def test_a_drawn_composition_is_refused_or_works(seed):
    rng = random.Random(seed)
    genome = composite(rng) if seed % 4 == 0 else specimen(rng.choice(GENOMES)).component
    objectives, budget = rng.choice([1, 1, 2]), rng.choice([5, 90, 150])
    options = {"evaluations": budget, "objectives": objectives, "seed": seed}
    try:
        algorithm = compose(rng, genome, objectives)
        Run(genome, algorithm, **options)
    except ValueError as error:
        assert len(str(error).split()) > 5
        return
    print(genome, algorithm, options)
    check_run(
        lambda **more: Run(genome, algorithm, **options, **more),
        *(objectives, rng.random() < 0.5, rng.choice([-1, 1]), budget),
        mirrors=not takes_the_users_sign(algorithm),
    )


@pytest.mark.parametrize("entry", GENOMES, ids=label)
def test_every_genome_can_be_a_part(entry):
    genome = Space(n=Int(1, 9), part=specimen(entry).component)
    check_default(genome, objectives=1, constrained=True)


@pytest.mark.parametrize("entry", GENOMES, ids=label)
def test_every_genome_has_a_default_that_works(entry):
    for constrained in some([False, True], place(entry.name)):
        check_default(specimen(entry).component, objectives=1, constrained=constrained)


@pytest.mark.parametrize("entry", GENOMES, ids=label)
def test_every_genome_has_a_default_for_two_objectives(entry):
    check_default(specimen(entry).component, objectives=2, constrained=True)


@pytest.mark.slow
def test_an_ordering_integers_and_reals_work_with_workers_and_the_store(tmp_path):
    space = Space(order=Permutation(4), crew=Integers([(1, 4)] * 2), speed=Real([(0, 2)]))

    def cost(p):
        assert sorted(p["order"]) == [0, 1, 2, 3]
        return p["order"] @ np.arange(4) + abs(p["crew"] - 3).sum() + p["speed"][0]

    for objective, budget in (Processes(cost, 2), 40), (cost, 1200):
        plugins = [Store(tmp_path / "shop.db")]
        result = minimize(
            objective, space, GA(size=20), evaluations=budget, seed=1, plugins=plugins
        )
    assert cost(result.x) == result.value < 4.1


def test_the_cache_takes_two_codings_as_one_point():
    space, seen = Space(kind=Branch(a=Int(1, 3), b=Repeated(Int(0, 1), (0, 1)))), []
    options = {"generations": 20, "seed": 1, "plugins": [Cache()]}
    minimize(lambda p: seen.append(str(p)) or 0, space, GA(size=30), **options)
    assert len(seen) == len(set(seen)) == 6
