import numpy as np
import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from panmix import Batch, Context, Population, minimize
from panmix_permutation import Permutation
from panmix_tsp import (
    EAX,
    Cities,
    GreedyCrossover,
    ModifiedGreedyCrossover,
    OrOpt,
    Tour,
    TwoOpt,
    eax_ga,
)

KINDS = ["plane", "coinciding", "clustered", "directed", "directed with ties"]


def cities_of(kind, n, seed=1):
    rng = np.random.default_rng(seed)
    if kind.startswith("directed"):
        return Cities(matrix=rng.integers(3 if "ties" in kind else 1000, size=(n, n)))
    if kind == "clustered":
        return Cities(rng.random((n, 2)) + 100 * rng.random((3, 2))[np.arange(n) % 3])
    return Cities(rng.integers(2, size=(n, 2)) if kind == "coinciding" else rng.random((n, 2)))


def brood(operator, cities, pairs=6, seed=1, greedy=False):
    ctx = Context(Tour(cities, greedy=greedy), seed=seed)
    parents = ctx.genome.sample(2 * pairs, ctx.rng)
    children = operator.vary(parents.reshape(pairs, 2, -1).copy(), ctx)
    return parents, children.reshape(parents.shape)


def improved(improver, cities, size=3, seed=1, generation=0, sign=-1):
    def scored(genes):
        return Population(genes, sign * cities.lengths(genes)[:, None], np.zeros(len(genes)))

    ctx = Context(Tour(cities), seed=seed)
    ctx.generation, before = generation, scored(ctx.genome.sample(size, ctx.rng))
    steps, reply = improver.improve(before, ctx), None
    while True:
        try:
            reply = scored(steps.send(reply))
        except StopIteration as end:
            return before.genes, end.value.genes


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n", [1, 2, 3, 4, 5, 9, 130])
def test_every_operator_keeps_tours_valid(kind, n):
    cities = cities_of(kind, n)
    crossovers = EAX(), GreedyCrossover(1), ModifiedGreedyCrossover(1)
    made = [brood(each, cities, greedy=greedy) for each in crossovers for greedy in (False, True)]
    made += [improved(each, cities) for each in [OrOpt(), *[TwoOpt()] * cities.symmetric]]
    assert (np.sort(np.vstack([np.vstack(pair) for pair in made])) == np.arange(n)).all()


@pytest.mark.parametrize("kind", KINDS)
@given(n=st.integers(3, 60), seed=st.integers(0, 1000), greedy=st.booleans())
def test_eax_and_or_opt_never_lengthen_a_tour(kind, n, seed, greedy):
    cities = cities_of(kind, n, seed)
    parents, children = brood(EAX(), cities, seed=seed, greedy=greedy)
    changed = (parents != children).any(axis=1)
    assert (cities.lengths(children) < cities.lengths(parents))[changed].all()
    ctx = Context(Tour(cities))
    flat = Population(parents, np.zeros((len(parents), 1)), np.zeros(len(parents)))
    assert cities.lengths(next(OrOpt().improve(flat, ctx), parents)).max() <= max(
        cities.lengths(parents)
    )


@pytest.mark.parametrize("kind", ["plane", "directed"])
def test_eax_shortens_nearly_every_random_tour(kind):
    cities = cities_of(kind, 100)
    parents, children = brood(EAX(), cities, pairs=20)
    assert (cities.lengths(children) < cities.lengths(parents)).mean() > 0.7


def test_greedy_crossover_shortens_tours_and_the_modified_one_more():
    cities = cities_of("plane", 100)
    parents, greedy = brood(GreedyCrossover(1), cities)
    _, modified = brood(ModifiedGreedyCrossover(1), cities)
    first, second, third = (cities.lengths(tours).mean() for tours in (parents, greedy, modified))
    assert third < 0.95 * second < 0.9 * first


@pytest.mark.parametrize("improver", [TwoOpt(), OrOpt()], ids=str)
@pytest.mark.parametrize("kind", ["plane", "clustered", "coinciding"])
def test_no_reversal_at_all_shortens_an_improved_tour(improver, kind):
    cities = cities_of(kind, 200)
    for tour in improved(improver, cities)[1]:
        here = cities.coordinates[tour] @ [1, 1j]
        onward = np.roll(here, -1)
        removed = abs(onward - here) + abs(onward - here)[:, None]
        added = abs(here - here[:, None]) + abs(onward - onward[:, None])
        assert np.triu(removed - added, 1).max() < 1e-9


def test_or_opt_finds_more_than_two_opt():
    cities = cities_of("plane", 200)
    two, both = (cities.lengths(improved(each, cities, 10)[1]) for each in (TwoOpt(), OrOpt()))
    assert both.mean() < 0.98 * two.mean()


def test_after_the_first_population_only_the_best_are_improved():
    cities = cities_of("plane", 30)
    before, after = improved(TwoOpt(best=2), cities, size=8, generation=1)
    changed = np.flatnonzero((before != after).any(axis=1))
    assert set(changed) == set(cities.lengths(before).argsort()[:2])


def test_a_shorter_tour_that_the_objective_likes_less_is_dropped():
    before, after = improved(TwoOpt(), cities_of("plane", 30), sign=1)
    assert (before == after).all()


def test_what_does_not_suit_is_refused():
    cities = cities_of("directed", 9)
    with pytest.raises(ValueError, match=r"TwoOpt needs symmetric.*OrOpt"):
        minimize(Batch(cities.lengths), Tour(cities), evolve(eax_ga(), improver=TwoOpt()))
    with pytest.raises(ValueError, match="EAX does not suit Permutation"):
        minimize(Batch(cities.lengths), Permutation(9), eax_ga())
    with pytest.raises(ValueError, match="once each"):
        EAX().vary(np.zeros((1, 2, 9), int), Context(Tour(cities)))


def test_of_equally_near_cities_the_first_are_neighbours():
    near = Cities(matrix=np.ones((300, 300)))._graph[3]
    assert near[5].tolist() == [city for city in range(33) if city != 5]
