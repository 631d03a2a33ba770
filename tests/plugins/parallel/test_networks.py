import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import panmix
from panmix import Batch, Mutation
from panmix_binary import Bits, Letters
from panmix_operators import Uniform
from panmix_parallel import Community, Pollination
from panmix_parallel._networks import auction

FIRST = Batch(lambda x: x[:, 0])


def last(model, values, generations, seed=1):
    genome, start = Letters(1, 100), np.array(values)[:, None]
    result = panmix.maximize(FIRST, genome, model, start=start, generations=generations, seed=seed)
    return result.population.x[:, 0]


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 2)), min_size=1))
def test_the_winners_of_an_auction_are_those_of_a_sort(couples):
    bids, towns = np.array(couples).T
    homes = np.array([1, 2, 4])
    housed = auction(bids, towns, homes)
    for town, count in enumerate(homes):
        here = towns == town
        assert sorted(bids[here & housed]) == sorted(bids[here])[-count:]


def test_every_home_has_one_couple_and_unlinked_towns_exchange_no_genes():
    model = Community(homes=[3, 2, 5], links=[], operators=Uniform())
    values = [9] * 12 + [5] * 8 + [1] * 20
    assert last(model, values, 10).tolist() == values


def test_couples_from_a_better_town_move_along_links_only():
    model = Community(homes=[2] * 4, links=[(1, 0), (1, 2)], operators=[])
    values = [9] * 8 + [1] * 24
    assert last(model, values, 1).tolist() == [9] * 16 + [1] * 16
    assert last(model, values, 20).tolist() == [9] * 24 + [1] * 8


def test_pollen_counts_are_binomial():
    links = [(0, node, 0.2 if node % 2 else 0.7) for node in range(1, 2001)]
    model = Pollination(links=links, operators=Uniform(), win=1)
    reached = last(model, [9] + [1] * 2000, 1)[1:] == 9
    assert reached.reshape(-1, 2).mean(axis=0) == pytest.approx([0.2, 0.7], abs=0.05)


def test_pollen_travels_one_way_and_the_fittest_is_taken():
    links = [(0, 1, 1), (2, 1, 1), (1, 3, 1), (4, 0, 0)]
    model = Pollination(links=links, operators=Uniform(), win=1)
    assert last(model, [5, 1, 7, 2, 9], 1).tolist() == [5, 7, 7, 2, 9]
    assert last(model, [5, 1, 7, 2, 9], 9).tolist() == [5, 7, 7, 7, 9]


def test_the_fittest_takes_the_node_by_chance():
    model = Pollination(links=[(0, 1999, 0)], operators=Mutation(lambda x, rng: x + 1), win=0.7)
    assert last(model, [0] * 2000, 1).mean() == pytest.approx(0.7, abs=0.04)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (Community, {"children": 3}, "must be even"),
        (Community, {"homes": [2, 0]}, "homes must be"),
        (Community, {"links": [(0, 4)]}, "two towns from 0 to 3"),
        (Community, {"links": [0, 1]}, "list of tuples"),
        (Pollination, {"links": [(0, 1)]}, "and a probability"),
        (Pollination, {"links": [(0, -1, 0.5)]}, "two nodes"),
        (Pollination, {"links": [(0, 1, 2)]}, "and a probability"),
    ],
)
def test_bad_networks_are_refused(model, options, message):
    with pytest.raises(ValueError, match=message):
        panmix.maximize(sum, Bits(4), model(operators=Uniform(), **options), generations=1)
