import numpy as np
import pytest

import panmix
from panmix import Batch, Chain, Context, Crossover, Mutation, OneOf, Run, Score
from panmix.defaults import Plan
from panmix_binary import Bits, Letters
from panmix_operators import Annealer, Creep, Exchange, Reassign, annealer_for, moves_for
from panmix_operators._move_memory import move_keys
from panmix_real import Choice, Float, Int, Integers, Real, Space
from small_runs import Counted

COSTS = np.random.default_rng(1).integers(0, 20, (40, 4))


def assignment(unit=1):
    """Forty tasks for four workers, who can take ten each."""

    def f(x):
        loads = (x[..., None] == np.arange(4)).sum(axis=1)
        return Score(COSTS[np.arange(40), x].sum(axis=1) / unit, (loads - 10) * unit)

    return Batch(f)


def annealed(f, genome, evaluations, seed=1, workers=1, **options):
    annealer = annealer_for(genome, Plan(1, evaluations, workers))
    return panmix.minimize(f, genome, annealer, evaluations=evaluations, seed=seed, **options)


@pytest.mark.slow
def test_a_tight_assignment_is_solved_with_no_penalty_weights():
    from scipy.optimize import linear_sum_assignment

    places = COSTS.repeat(10, axis=1)
    result = annealed(assignment(), Letters(40, 4), 6000)
    assert result.feasible
    assert result.value <= 1.03 * places[linear_sum_assignment(places)].sum()


def test_the_course_does_not_depend_on_units():
    first, second = (annealed(assignment(unit), Letters(40, 4), 300) for unit in (1, 2**30))
    assert first.x.tolist() == second.x.tolist()


@pytest.mark.slow
def test_heat_finds_a_lower_ground_state_than_climbing():
    couplings = np.triu(np.random.default_rng(1).normal(size=(40, 40)), 1)
    energy = Batch(lambda x: (((2 * x - 1) @ couplings) * (2 * x - 1)).sum(axis=1))

    def mean(heat):
        annealer = Annealer(Reassign(), batch=16, heat=heat, combine=True)
        runs = (
            panmix.minimize(energy, Bits(40), annealer, evaluations=3000, seed=s) for s in range(4)
        )
        return np.mean([run.value for run in runs])

    assert mean(0.5) < mean(0) - 2


def test_on_a_plateau_ties_do_not_crowd_out_the_steps_uphill():
    f = Counted(lambda x: x[0])  # The other 19 bits make no difference.
    annealer = Annealer(Reassign(), batch=20, heat=1)
    panmix.minimize(f, Bits(20), annealer, evaluations=2000, seed=1)
    assert np.mean([x[0] for x in f.x[500:1500]]) > 0.09  # One flip in 20 tries it.


def test_real_steps_that_begin_at_whole_numbers_are_polished():
    def step(x, rng):  # The first ones overshoot to the bounds.
        return x + (np.arange(3) == rng.integers(3)) * rng.normal() * 10 ** rng.uniform(-3, 2)

    f, annealer = Batch(lambda x: ((x - 4.3) ** 2).sum(axis=1)), Annealer(Mutation(step))
    box, start = Real([(0, 9)] * 3), [[0, 0, 0]] * 10
    assert panmix.minimize(f, box, annealer, start=start, evaluations=2500, seed=1).value < 1e-6


def test_combining_moves_makes_wide_batches_efficient():
    goal = np.random.default_rng(1).integers(0, 21, 100)
    f, genome = Batch(lambda x: ((x - goal) ** 2).sum(axis=1)), Integers([(0, 20)] * 100)
    assert annealed(f, genome, 4000, workers=32).value <= 2
    alone = Annealer(moves_for(genome).moves, batch=32)
    assert panmix.minimize(f, genome, alone, evaluations=4000, seed=1).value > 20


def test_the_move_that_pays_gets_most_of_the_tries():
    f = Counted(lambda x: 100 * (x[1] - 0.5) ** 2 - x[0])
    useful = Mutation(lambda x, rng: x + np.array([rng.random(), 0]))
    harmful = Mutation(lambda x, rng: np.array([x[0], rng.choice([0, 1]) + rng.random() * 1e-3]))
    box, annealer = Real([(0, 1e4), (0, 1.1)]), Annealer([harmful, useful], batch=2)
    panmix.minimize(f, box, annealer, start=[[0, 0.5]] * 10, evaluations=600, seed=1)
    assert np.mean([x[1] == 0.5 for x in f.x]) == pytest.approx(0.9, abs=0.06)


def test_it_seldom_retries_a_move_that_lost_much():
    worth = np.r_[np.full(100, 1e6), np.random.default_rng(1).random(100) - 0.5]
    f = Counted(lambda x: x @ worth)
    panmix.minimize(f, Bits(200), Annealer(Reassign()), start=[0] * 200, evaluations=1500, seed=1)
    assert np.mean(np.array(f.values[500:]) > 1e5) < 0.25  # Half the flips are ruinous.


@pytest.mark.parametrize("workers", [8, 64])
def test_batches_are_full_of_different_points(workers):
    sizes = []
    f = Batch(lambda x: sizes.append(len(np.unique(x, axis=0))) or x.sum(axis=1))
    annealed(f, Letters(12, 3), 30 * workers, workers=workers, noisy=False)
    assert max(sizes) == max(workers, 10)
    assert np.mean(sizes) > 0.95 * workers


@pytest.mark.slow
def test_under_light_noise_a_lucky_score_does_not_stall_it():
    genome, rng = Letters(30, 4), np.random.default_rng(1)
    f = Batch(lambda x: (x > 0).sum(axis=1) + rng.normal(0, 0.4, len(x)))
    runs = [annealed(f, genome, 2000, seed, noisy=True) for seed in range(3)]
    assert np.mean([(run.x > 0).sum() for run in runs]) < 1


@pytest.mark.parametrize("scale", [1e-300, 1, 1e307])
def test_failures_and_extreme_scores_are_passed_by(scale):
    f = Batch(lambda x: np.where(x[:, :5].any(axis=1), np.nan, (10 - x.sum(axis=1)) * scale))
    assert annealed(f, Bits(20), 300).x.tolist() == [False] * 5 + [True] * 15


class Sorted:
    """A third party's genome, whose operators end with a repair."""

    def sample(self, n, rng):
        return np.sort(rng.integers(0, 100, (n, 8)))

    def decode(self, genes):
        return genes

    def encode(self, x):
        return np.array(x)

    def operators(self):
        def nudge(size):
            return Mutation(
                lambda x, rng: x + (np.arange(8) == rng.integers(8)) * rng.integers(-size, size + 1)
            )

        mix = Crossover(lambda a, b, rng: (np.r_[a[:4], b[4:]], np.r_[b[:4], a[4:]]))
        return [mix, OneOf([nudge(2), nudge(30)]), Mutation(lambda x, rng: np.sort(x))]


def test_a_genome_with_only_operators_is_annealed_and_its_repair_is_kept():
    f = Counted(lambda x: abs(x - np.arange(8) ** 2).sum())
    result = panmix.minimize(f, Sorted(), evaluations=1500, target=0, seed=1)
    assert isinstance(result.algorithm.otherwise, Annealer)
    assert result.value == 0
    assert (np.diff(f.x) >= 0).all()


def test_each_alternative_is_a_move_with_the_crossover_and_without():
    a, b, never, repair = (Mutation(lambda x, rng: x) for _ in range(4))
    cross = Crossover(lambda a, b, rng: (b, a))
    moves, _, combine = moves_for(Bits(4), [cross, OneOf([a, never, b], [1, 0, 2]), repair])
    expected = [cross, a, repair], [cross, b, repair], [a, repair], [b, repair]
    assert (moves, combine) == ([Chain(chain) for chain in expected], False)


def test_a_run_resumes_exactly():
    def finish(run, stop=np.inf):
        while not run.done and run.evaluations < stop:
            ids, x = run.ask()
            run.tell(ids, assignment().function(x))
        return run

    arguments = Letters(40, 4), Annealer([Reassign(), Exchange()], combine=True)
    saved = finish(Run(*arguments, evaluations=1200, seed=1), 700).snapshot()
    resumed = finish(Run(*arguments, evaluations=1200, resume=saved)).result()
    whole = finish(Run(*arguments, evaluations=1200, seed=1)).result()
    assert resumed.population.genes.tolist() == whole.population.genes.tolist()


def test_the_key_of_a_move_does_not_depend_on_the_other_genes():
    a, b, c, d = np.array([[[0, 1, 2]], [[3, 1, 2]], [[0, 5, 5]], [[3, 5, 5]]])
    assert move_keys(a, b) == move_keys(c, d) == -move_keys(b, a) != 0
    assert move_keys(a, b) + move_keys(b, d) == move_keys(a, d)
    assert len({*move_keys(a, np.indices((9, 9, 9)).reshape(3, -1).T).tolist()}) == 729


def test_an_exchange_learns_the_distances_that_keep_a_column():
    worth, f = np.random.default_rng(1).random((6, 7)), Counted()
    start = np.arange(6).repeat(7)
    f.function = lambda x: Score(
        x @ worth.ravel(), [(np.sort(x.reshape(6, 7), axis=0).ravel() != start).sum()]
    )
    ga = panmix.GA(size=20, operators=Exchange())
    panmix.maximize(f, Letters(42, 6), ga, start=[start] * 20, generations=25, seed=1)
    kept = [not score.constraints[0] for score in f.values[-200:]]
    assert np.mean(kept) > 0.4  # One blind exchange in eight stays within a column.


@pytest.mark.parametrize(
    ("move", "changed"),
    [
        (Reassign(), {(4,), (5,)}),
        (Exchange(), {(), (0, 1), (4, 5)}),
        (Creep(), {(2,)}),
        (Creep(integers=True), {(0,), (1,), (6,)}),
        (Creep(integers=True, stride=1, paired=True), {(0, 1), (0, 6), (1, 6)}),
    ],
)
def test_each_move_changes_only_its_own_kind_of_variable(move, changed):
    whole, label = Int(0, 4), Choice(list("abcde"))
    space = Space(a=whole, b=whole, c=Float(0, 4), d=Float(1, 1), e=label, f=label, g=Int(0, 9))
    parents = np.tile([1.0, 2, 3, 1, 0, 4, 5], (500, 1, 1))
    children = move.vary(parents.copy(), Context(space, seed=1))[:, 0]
    assert {tuple(np.flatnonzero(row)) for row in children != parents[0]} == changed
    assert (space.confine(children.copy()) == children).all()


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="a weight for each of its 1 moves"):
        Annealer(Reassign(), weights=[1, 2])
    with pytest.raises(ValueError, match="Creep does not suit Bits"):
        Run(Bits(4), Annealer(Creep()))
