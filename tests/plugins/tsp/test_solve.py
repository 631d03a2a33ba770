import tracemalloc
from itertools import permutations

import numpy as np
import pytest

from panmix import Context, hookimpl
from panmix_tsp import EAX, Cities, GreedyCrossover, Tour, eax_ga, solve

POINTS = np.random.default_rng(1).random((60, 2))


@pytest.mark.parametrize(
    ("name", "optimum"),
    [
        ("berlin52.tsp", 7542),
        ("gr96.tsp", 55209),
        ("gr120.tsp", 6942),
        ("a280.tsp", 2579),
        ("ry48p.atsp", 14422),
        ("kro124p.atsp", 36230),
    ],
)
def test_public_instances_are_solved(data, name, optimum):
    result = solve(data / "tsplib" / name, seed=1)
    assert (result.value, result.stop_reason) == (optimum, "converged")


@pytest.mark.parametrize("n", range(1, 9))
@pytest.mark.parametrize("symmetric", [True, False])
def test_small_matrices_agree_with_trying_every_tour(n, symmetric):
    matrix = np.random.default_rng(n).integers(50, size=(n, n)) * (1 - np.eye(n))
    matrix += matrix.T * symmetric
    tours = np.array([[0, *rest] for rest in permutations(range(1, n))])
    result = solve(matrix, seed=1)
    assert result.value == matrix[tours, np.roll(tours, -1, axis=1)].sum(axis=1).min()
    assert result.value == matrix[result.x, np.roll(result.x, -1)].sum()


def test_coordinates_and_their_matrix_give_the_same_length():
    matrix = np.linalg.norm(POINTS - POINTS[:, None], axis=2)
    assert solve(POINTS, seed=1).value == pytest.approx(solve(matrix, seed=2).value)


def test_three_points_in_space_are_not_taken_for_a_matrix():
    assert solve([(1, 0, 0), (1, 3, 0), (1, 3, 4)]).value == 12


def test_cities_that_all_coincide():
    assert solve(np.ones((100, 2))).value == 0


def test_a_seed_repeats():
    first, second = (solve(POINTS, seed=3, seconds=1000) for _ in range(2))
    assert (first.population.genes == second.population.genes).all()
    assert first.evaluations == second.evaluations


def test_the_options_of_minimize_apply():
    assert solve(POINTS, evaluations=25).evaluations == 25
    assert solve(POINTS, evaluations=1, start=range(60)).x.tolist() == list(range(60))
    assert solve(POINTS, algorithm=eax_ga(size=6), generations=2).population.x.shape == (6, 60)


def test_with_no_time_there_is_still_a_tour():
    result = solve(POINTS, seconds=1e-6)
    assert result.stop_reason == "seconds"
    assert sorted(result.x) == list(range(60))


def test_no_generation_begins_after_the_deadline():
    class TimeIsUp:
        @hookimpl
        def generation_ended(self, run):
            if run.generations == 1:
                run.context.deadline = 0.0

    result = solve(POINTS, seed=1, seconds=1000, plugins=[TimeIsUp()])
    assert (result.generations, result.stop_reason) == (1, "seconds")


def test_coordinates_need_no_matrix():
    solve(POINTS, generations=1)
    n = 5000
    tracemalloc.start()
    solve(np.random.default_rng(1).random((n, 2)), algorithm=eax_ga(size=2), generations=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < n * n


def test_rounding_errors_do_not_make_a_matrix_asymmetric():
    assert Cities(matrix=[[0, 0.1 + 0.2], [0.3, 0]]).symmetric
    assert not Cities(matrix=[[0, 0.31], [0.3, 0]]).symmetric


@pytest.mark.parametrize(
    ("instance", "cause"),
    [
        ([], "shape"),
        (None, "shape"),
        (np.zeros((9, 5)), "2 or 3 numbers"),
        (np.zeros((300_000, 2)), "200,000"),
        ([(0, 0), (1,)], "table of numbers"),
        ([(0, 0), (1, np.nan), (2, 2)], "city 1"),
        ([[0, np.inf], [1, 0]], "inf from city 0 to city 1"),
        ([[0, 1], [-1, 0]], "-1.0 from city 1 to city 0"),
    ],
)
def test_bad_instances_are_refused(instance, cause):
    with pytest.raises(ValueError, match=cause):
        solve(instance)


@pytest.mark.parametrize("seconds", [0, -1, np.nan, "5"])
def test_bad_seconds_are_refused(seconds):
    with pytest.raises(ValueError, match="seconds"):
        solve(POINTS, seconds=seconds)


@pytest.mark.parametrize("tour", [[0, 1], [1, 2, 3], [0, 1, 1]])
def test_only_a_whole_tour_has_a_length(tour):
    with pytest.raises(ValueError, match=r"3 cities|0 to 2 once each"):
        Cities(POINTS[:3]).length(tour)


def test_many_cities_at_each_of_a_few_places():
    crowded = solve(np.repeat(POINTS[:8], 50, axis=0), seed=1)
    assert crowded.value == pytest.approx(solve(POINTS[:8], seed=1).value)


def test_checked_distances_cannot_be_edited():
    for table in (Cities(POINTS).coordinates, Cities(matrix=np.ones((3, 3))).matrix):
        with pytest.raises(ValueError, match="read-only"):
            table[0, 1] = np.nan
    assert POINTS.flags.writeable


@pytest.mark.parametrize("operator", [EAX(), GreedyCrossover()], ids=str)
def test_a_family_of_one_never_reaches_a_kernel(operator):
    with pytest.raises(ValueError, match=r"\(pairs, 2, n\)"):
        operator.vary(np.array([[[0, 1, 2]]]), Context(Tour(Cities(POINTS[:3]))))
