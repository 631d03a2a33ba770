import numpy as np
import pytest

from panmix import Context, maximize
from panmix_binary import Bits
from panmix_operators import Generational, GenerationGap, SteadyState, Truncation
from small_runs import ga, scored, weighted


@pytest.mark.parametrize(
    ("replacement", "children", "expected"),
    [
        (Generational(0), [0, 1, 2, 3], [0, 1, 2, 3]),
        (Generational(2), [0, 1], [0, 1, 7, 9]),
        (SteadyState(1), [0], [0, 5, 7, 9]),
        (Truncation(), [8, 1, 6, 3], [6, 7, 8, 9]),
    ],
)
def test_who_survives(replacement, children, expected):
    old, new = scored([5, 9, 4, 7]), scored(children)
    keep = replacement.replace(old, new, None, Context(None))
    assert replacement.offspring(4) == len(children)
    assert sorted((old + new).scores[keep, 0]) == expected


@pytest.mark.parametrize(("elites", "expected"), [(1, [2]), (2, [2, 0])])
def test_of_equal_elites_the_later_stays(elites, expected):
    keep = Generational(elites).replace(scored([9, 5, 9, 7]), scored([0]), None, Context(None))
    assert keep.tolist() == [*expected, 4]


def test_the_generation_gap_replaces_at_random():
    old, new, ctx = scored([5, 9, 4, 7]), scored([0]), Context(None, seed=1)
    kept = [GenerationGap(0.25).replace(old, new, None, ctx) for _ in range(2000)]
    assert np.bincount(np.ravel(kept)) / 2000 == pytest.approx([0.75] * 4 + [1], abs=0.03)


@pytest.mark.parametrize("size", [2, 3, 7, 25])
@pytest.mark.parametrize("replacement", [Generational(), SteadyState(), Truncation(5)], ids=repr)
def test_elitist_replacements_keep_their_size_and_their_best(replacement, size):
    result = maximize(weighted, Bits(20), ga(size=size, replacement=replacement), generations=20)
    assert (len(result.population), result.population.values.max()) == (size, result.value)
