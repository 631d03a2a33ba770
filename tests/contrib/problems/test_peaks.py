import csv

import numpy as np
import pytest

from benchmarks.niching import CENTRES, censuses, simple_ga
from panmix_niching import NearMating, Sharing, find_optima
from panmix_problems.cec2013 import cec2013
from panmix_problems.peaks import decreasing_peaks, equal_peaks

SHARING = simple_ga(fitness=Sharing(0.1))


def test_the_heights_of_the_peaks():
    assert equal_peaks().objective.function(CENTRES) == pytest.approx([1] * 5)
    heights = decreasing_peaks().objective.function(CENTRES)
    assert heights == pytest.approx([1, 0.917, 0.707, 0.459, 0.25], abs=1e-3)


def test_sharing_holds_the_five_equal_peaks_where_the_plain_ga_drifts():
    assert censuses(equal_peaks(), SHARING, 5)[0].min() >= 10
    assert not censuses(equal_peaks(), simple_ga(), 5)[0].all(axis=1).any()


def test_subpopulations_follow_the_heights():
    counts = censuses(decreasing_peaks(), SHARING, 5)[0].sum(axis=0)
    assert counts / counts.sum() == pytest.approx([0.3, 0.275, 0.212, 0.138, 0.075], abs=0.04)


@pytest.mark.slow
def test_mating_restriction_cuts_the_lethal_children_and_keeps_the_peaks():
    restricted = simple_ga(fitness=Sharing(0.1), mating=NearMating(0.1))
    counts, lethals = censuses(decreasing_peaks(), restricted, 5)
    assert counts.all() and lethals < censuses(decreasing_peaks(), SHARING, 5)[1] / 2


@pytest.mark.parametrize("number", range(1, 11))
def test_cec2013_agrees_with_the_published_constants_and_optima(number, data):
    with (data / "niching" / "functions.csv").open() as file:
        row = list(csv.DictReader(file))[number - 1]
    problem, optima = cec2013(number), np.loadtxt(data / "niching" / row["optima_file"], ndmin=2)
    ours = problem.height, problem.radius, problem.peaks, problem.evaluations
    names = "peak_height", "niche_radius", "global_optima", "max_evaluations"
    assert ours == tuple(float(row[name]) for name in names)
    ends = np.array([row["lower"].split(), row["upper"].split()], float)
    assert np.array_equal(problem.genome.bounds, ends.T)
    assert problem.peak_ratio(optima, problem.objective.function(optima), 1e-5) == 1


def test_a_peak_counts_once_and_only_within_the_accuracy():
    x = np.array([[0.1], [0.1001], [0.3], [0.51]])
    assert cec2013(2).peak_ratio(x, cec2013(2).objective.function(x)) == 0.4


@pytest.mark.parametrize("number", [1, 3, 4])
@pytest.mark.slow
def test_find_optima_needs_a_fraction_of_the_budget(number):
    problem = cec2013(number)
    budget = problem.evaluations // 10
    found = find_optima(
        problem.objective, problem.genome, maximize=True, evaluations=budget, seed=1
    )
    assert problem.peak_ratio(found.x, found.values) == 1


def test_the_command_reports_the_peak_ratio(answer):
    assert answer("cec2013(function=2)", "--evaluations", 3000, "--seed", 1)["peak_ratio"] == 1
    with pytest.raises(ValueError, match="from 1 to 10, got 11"):
        cec2013(11)
