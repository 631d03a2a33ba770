import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from panmix import Batch, Context, Crossover, Mutation, ObjectiveError, Run, maximize
from panmix_binary import BitFlip, Bits
from panmix_operators import Adaptive, Truncation, Uniform
from panmix_parallel import Futures, Grid, Islands, Processes, SharedPopulation
from panmix_parallel._grid import neighbours
from panmix_parallel._islands import migrate
from panmix_real import SBX, Real
from small_runs import Counted, ga, scored, weighted
from specimens.parallel import semi_synchronous


def test_routes():
    assert Islands([ga()] * 3, "full").routes == ((0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1))
    assert Islands([ga()] * 3, [[0, 2]]).routes == ((0, 2),)
    assert Islands(ga()).routes == ()


@pytest.mark.parametrize("links", ["star", [(0, 2)], [(1, 1)], [0, 1], [(0, 1.0)], [(0, 1, 0)]])
def test_bad_links_are_refused(links):
    with pytest.raises(ValueError, match="links must be"):
        Islands([ga()] * 2, links)


def test_an_island_that_does_not_suit_is_refused():
    with pytest.raises(ValueError, match="SBX does not suit Bits"):
        Run(Bits(8), Islands([ga(), ga(operators=SBX())]))


def migrated(values, routes, rate):
    islands = [scored(island) for island in values]
    after = migrate(islands, [island.order() for island in islands], routes, rate)
    return [island.scores.ravel().tolist() for island in after]


def test_the_best_replace_the_worst_in_place():
    after = migrated([[1, 4, 2, 3], [8, 5, 7, 6]], [(0, 1), (1, 0)], 0.25)
    assert after == [[8, 4, 2, 3], [8, 4, 7, 6]]


def test_migrants_replace_at_most_half():
    after = migrated([[1, 2, 3, 4], [5, 6], [7, 8]], [(1, 0), (2, 0)], 1)
    assert after == [[8, 7, 3, 4], [5, 6], [7, 8]]


@pytest.mark.parametrize(("generations", "reached"), [(2, 1), (3, 2), (5, 2), (6, 3)])
def test_the_best_moves_one_link_for_each_interval(generations, reached):
    islands = Islands([ga(size=4, operators=[], replacement=Truncation())] * 4, interval=3)
    best = np.ones(30, bool)
    result = maximize(weighted, Bits(30), islands, start=best, generations=generations, seed=1)
    holds = result.population.x.all(axis=1).reshape(4, 4).any(axis=1)
    assert holds.tolist() == [island < reached for island in range(4)]


def test_different_islands_share_their_batches():
    sizes = []
    islands = Islands([ga(size=6), ga(size=10), Grid(rows=2, columns=2, operators=Uniform())])
    maximize(Batch(lambda x: sizes.append(len(x)) or x.sum(1)), Bits(9), islands, generations=2)
    assert sizes == [20, 24, 24]


def test_the_neighbours_are_the_square_around_a_cell():
    around = neighbours(5, 6, 1, np.arange(8)[:, None])
    assert around[:, 14].tolist() == [7, 8, 9, 13, 15, 19, 20, 21]
    assert sorted(around[:, 0]) == [1, 5, 6, 7, 11, 24, 25, 29]


def mates(**options):
    """For each cell of a 50 by 50 grid with fitness rising by cell, the cell of its mate."""
    swap = Crossover(lambda a, b, rng: (b, a))
    grid = Grid(rows=50, columns=50, operators=swap, **options)
    return next(grid.step(scored(range(2500)), Context(None, seed=1)))[::2, 0]


def test_mates_are_the_fitter_of_two_neighbours():
    steps = (mates() - np.arange(2500)).reshape(50, 50)[1:-1, 1:-1].ravel()
    assert set(steps) == {-51, -50, -49, -1, 1, 49, 50, 51}
    assert np.mean(steps > 0) == pytest.approx(0.75, abs=0.03)


def test_pollen_arrives_with_its_probability():
    assert np.mean(mates(pollination=0.3) != np.arange(2500)) == pytest.approx(0.3, abs=0.03)


def test_a_cell_never_gets_worse_and_the_grid_solves_one_max():
    grid = Grid(rows=6, columns=6, operators=[Uniform(), BitFlip()])
    early, late, last = (
        maximize(np.sum, Bits(40), grid, generations=n, seed=1).population.values
        for n in (2, 3, 40)
    )
    assert (late >= early).all()
    assert last.max() == 40


def test_semi_synchronous_solves_one_max_within_its_budget():
    result = maximize(
        counted := Counted(np.sum), Bits(24), semi_synchronous(), evaluations=700, seed=1
    )
    assert (result.value, len(counted), len(result.population)) == (24, 700, 20)


def test_no_worker_waits_for_the_slowest():
    """The first call returns only after the other 199, which a whole generation never would."""
    calls, others_done = [], threading.Event()
    tickets = iter(range(1000))

    def simulator(x):
        calls.append(x.tobytes())
        if (ticket := next(tickets)) == 199:
            others_done.set()
        return x.sum() if ticket or others_done.wait(60) else np.nan

    nudge = Mutation(lambda x, rng: rng.random(len(x)))
    algorithm = semi_synchronous(None, operators=nudge)
    with ThreadPoolExecutor(3) as threads:
        result = maximize(
            Futures(simulator, threads), Real([(0, 1)] * 2), algorithm, evaluations=200
        )
    assert (result.evaluations, result.failures) == (200, 0)
    assert list(Counter(calls).values()) == [1] * 200


@pytest.mark.parametrize("model", [semi_synchronous, SharedPopulation])
def test_operators_adapt_without_generations(model):
    """Equal shares would make half of the steps upwards."""
    steps = []

    def move(step):
        return Mutation(lambda x, rng: steps.append(step) or x + step * rng.random())

    algorithm = model(size=20, operators=Adaptive([move(-1), move(1)]))
    with ThreadPoolExecutor(3) as threads:
        evaluator = Futures(sum, threads) if model is semi_synchronous else sum
        maximize(evaluator, Real([(0, 1e6)]), algorithm, evaluations=300, seed=1)
    assert steps.count(1) > 0.8 * len(steps)


def test_equal_candidates_in_flight_each_get_their_call(tmp_path):
    def logged(x):
        with open(tmp_path / "calls", "a") as calls:
            calls.write("+")
        return weighted(x)

    result = maximize(Processes(logged, 4), Bits(2), semi_synchronous(), evaluations=150)
    assert len((tmp_path / "calls").read_text()) == result.evaluations == 150
    assert result.population.values.tolist() == list(map(weighted, result.population.x))


def test_an_exception_stops_a_semi_synchronous_run():
    tickets = iter(range(1000))
    with ThreadPoolExecutor(4) as threads, pytest.raises(ObjectiveError, match="ZeroDivision"):
        fragile = Futures(lambda x: 1 / (next(tickets) - 50), threads)
        maximize(fragile, Bits(9), semi_synchronous(), evaluations=500)


def test_semi_synchronous_evaluates_every_starting_point():
    start = np.eye(9, dtype=bool)
    result = maximize(weighted, Bits(9), semi_synchronous(2, size=3), start=start, generations=0)
    assert result.population.values.tolist() == [7, 8, 9]
