import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import panmix
from panmix import GA, Batch, Context, Population
from panmix_niching import Crowding, DeterministicCrowding, Preselection, RestrictedTournament
from panmix_operators import Everyone, Truncation
from panmix_real import SBX, Polynomial, Real

LINE = Real([(0, 10)])
SIBLINGS = np.array([[0, 1], [1, 0]])


def at(x, scores):
    return Population(
        np.array(x, float)[:, None], np.array(scores, float)[:, None], np.zeros(len(x))
    )


def replace(replacement, adults, children, parents=SIBLINGS, seed=1):
    return replacement.replace(adults, children, parents, Context(LINE, seed)).tolist()


def victims(crowding, adults, child):
    ctx = Context(LINE, seed=1)
    places = [crowding.replace(adults, child, None, ctx).argmax() for _ in range(1500)]
    return np.bincount(places, minlength=len(adults)) / 1500


def test_crowding_takes_the_most_similar_of_its_factor_however_good():
    shares = victims(Crowding(factor=2), at([0, 5, 9], [9, 1, 1]), at([1], [0]))
    assert shares == pytest.approx([5 / 9, 3 / 9, 1 / 9], abs=0.04)


def test_worst_of_n_spares_the_strong():
    shares = victims(Crowding(factor=1, worst_of=3), at([0, 5, 9], [3, 2, 1]), at([1], [0]))
    assert shares == pytest.approx([1 / 27, 7 / 27, 19 / 27], abs=0.04)


@given(st.integers(1, 30), st.floats(0, 1), st.integers(1, 5))
def test_crowding_finds_a_place_for_every_child(size, gap, factor):
    crowding = Crowding(factor, gap)
    brood = crowding.offspring(size)
    survivors = replace(crowding, at(range(size), range(size)), at([0] * brood, [0] * brood))
    assert len(set(survivors)) == size and set(survivors) >= set(range(size, size + brood))


def test_preselection_gives_the_worse_parents_place_to_the_better_child():
    adults = at([0, 9], [5, 2])
    assert replace(Preselection(), adults, at([1, 8], [3, 4])) == [0, 3]
    assert replace(Preselection(), adults, at([1, 8], [1, 0])) == [0, 1]


def test_deterministic_crowding_matches_by_the_sum_of_distances():
    adults = at([0, 9], [5, 5])
    assert replace(DeterministicCrowding(), adults, at([8, 1], [6, 4])) == [0, 2]
    assert replace(DeterministicCrowding(), adults, at([2, 1], [6, 6])) == [3, 2]


def test_a_restricted_tournament_is_with_the_nearest():
    adults = at([0, 5, 9], [1, 7, 1])
    assert replace(RestrictedTournament(50), adults, at([4, 8], [6, 2])) == [0, 1, 4]


@pytest.mark.parametrize(
    ("replacement", "least", "most"),
    [(DeterministicCrowding(), 4.5, 5), (RestrictedTournament(), 5, 5), (Truncation(), 1, 1)],
)
def test_lower_peaks_are_kept(replacement, least, most):
    ga = GA(size=60, selection=Everyone(), operators=[SBX(), Polynomial()], replacement=replacement)
    waves = Batch(lambda x: x[:, 0] / 50 - np.sin(np.pi * x[:, 0] / 2) ** 2)
    lasts = [
        panmix.minimize(waves, LINE, ga, generations=50, seed=s).population.x for s in range(6)
    ]
    held = [(np.abs(x - [1, 3, 5, 7, 9]).min(axis=0) < 0.1).sum() for x in lasts]
    assert least <= np.mean(held) <= most
