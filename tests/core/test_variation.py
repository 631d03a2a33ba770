import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import panmix
from panmix import Chain, Context, Crossover, Mutation, OneOf, minimize
from panmix.draws import coins, hits, sites
from panmix_binary import Bits, Letters
from panmix_operators import OnePoint, Uniform
from small_runs import ga, scored, weighted


def add(k):
    return Mutation(lambda x, rng: x + k)


def test_a_lifted_crossover_may_return_its_arguments_swapped():
    children = Crossover(lambda a, b, rng: (b, a)).vary(np.array([[[1], [2]]]), Context(None))
    assert children.tolist() == [[[2], [1]]]


def test_a_lifted_function_runs_at_its_rate():
    changed = Mutation(lambda x, rng: x + 1, rate=0.2).vary(
        np.zeros((5000, 1, 1)), Context(None, 1)
    )
    assert changed.mean() == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize(
    ("function", "genome", "message"),
    [
        (lambda x, rng: None, Bits(4), "got None"),
        (lambda x, rng: x[:2], Bits(4), r"got the shape \(2,\)"),
        (lambda x, rng: x + 0.5, Bits(4), "cannot hold"),
        (lambda x, rng: x + 5, Letters(4, 3), "coded below 3"),
    ],
)
def test_bad_children_are_an_error_that_keeps_the_result(function, genome, message):
    with pytest.raises(ValueError, match=message) as caught:
        minimize(weighted, genome, ga(operators=Mutation(function)))
    assert caught.value.result.evaluations == 20


def test_a_function_without_the_generator_is_refused():
    with pytest.raises(ValueError, match=r"must take \(a, b, rng\)"):
        Crossover(lambda a, b: (a, b))


def test_one_of_chooses_by_weight():
    children = OneOf([add(0), add(1), add(2)], [1, 0, 3]).vary(
        np.zeros((4000, 1, 1), int), Context(None, 1)
    )
    assert np.bincount(children.ravel()) / 4000 == pytest.approx([0.25, 0, 0.75], abs=0.02)


@pytest.mark.parametrize("weights", [[1], [1, -1], [0, 0], [1, np.nan]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="weight"):
        OneOf([add(0), add(1)], weights)


def test_an_operator_learns_of_its_own_children_and_their_parents():
    lessons = []

    class Learner:
        arity = 2

        def vary(self, families, ctx):
            ctx.state["given"] = families.copy()
            return families

        def learn(self, population, children, parents, ctx):
            given = ctx.state["given"]
            assert (children.genes == given.reshape(-1, 30)[: len(children)]).all()
            assert (children.genes == population.genes[parents[:, 0]]).all()
            mates = given[:, ::-1].reshape(-1, 30)[: len(children)]
            assert (mates == population.genes[parents[:, 1]]).all()
            lessons.append(len(children))

    operator = Chain([OneOf([Learner(), Learner()])])
    minimize(weighted, Bits(30), ga(size=9, operators=operator), generations=4, seed=1)
    assert sum(lessons) == 36


def test_mating_and_improver_take_part():
    class Selfing:
        def pair(self, pool, population, arity, ctx):
            return pool[::arity, None].repeat(arity, axis=1)

    class Zeroing:
        def improve(self, population, ctx):
            return (yield np.zeros_like(population.genes))

    pure = Crossover(lambda a, b, rng: (a ^ b, a ^ b))
    selfed = minimize(weighted, Bits(30), ga(mating=Selfing(), operators=pure), generations=1)
    improved = minimize(weighted, Bits(30), ga(improver=Zeroing()), generations=1)
    assert not selfed.population.x.any()
    assert (improved.evaluations, improved.population.x.any()) == (80, False)


def test_an_eager_algorithm_is_sent_each_score_as_it_comes():
    class Eager:
        eager = True

        def start(self, ctx):
            return (yield ctx.genome.sample(5, ctx.rng))

        def step(self, population, ctx):
            return population + (yield from self.start(ctx))

    assert len(panmix.minimize(weighted, Bits(9), Eager(), generations=3).population) == 4


@pytest.mark.parametrize("rate", [0, 1e-200, 1e-12, 0.01, 0.2, 0.6, 1])
def test_the_mutation_clock_hits_each_site_equally_and_independently(rate):
    rng, hits = np.random.default_rng(1), np.zeros((4000, 12))
    for row in hits:
        row[sites(rng, 12, rate)] += 1
    variance = rate * (1 - rate)
    assert hits.mean(axis=0) == pytest.approx(rate, abs=4 * (variance / 4000) ** 0.5 + 1e-9)
    assert hits.sum(axis=1).var() == pytest.approx(12 * variance, rel=0.2, abs=1e-9)


def test_coins_are_fair():
    assert coins(np.random.default_rng(1), 4000, 13).mean(axis=0) == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("kind", [OnePoint, Uniform])
def test_a_new_rate_holds_at_once_in_the_same_slot(kind):
    ctx, parents = Context(None, seed=1), np.resize([[False] * 9, [True] * 9], (5, 2, 9))
    for rate in (1, 1, 1, 0, 0, 1):
        assert (kind(rate=rate).vary(parents.copy(), ctx) != parents).any() == rate


@pytest.mark.parametrize("rate", [0, 0.01, 0.25, 0.6, 1])
def test_each_position_is_hit_with_the_given_probability(rate):
    hit = np.zeros(200_000, bool)
    hit[hits(np.random.default_rng(1), len(hit), rate)] = True
    assert hit.reshape(2, -1).mean(axis=1) == pytest.approx([rate] * 2, abs=0.005)
    assert (hit[1:] & hit[:-1]).mean() == pytest.approx(rate**2, abs=0.005)


@given(st.lists(st.integers(0, 6), max_size=9), st.sampled_from([1, 1 << 15]))
def test_taking_from_two_populations_equals_joining_them(rows, width):
    genes = np.arange(7.0)[:, None].repeat(width, axis=1)
    old, new = scored(range(4), genes[:4]), scored(range(4, 7), genes[4:])
    taken = old.take_with(new, np.array(rows, np.intp))
    assert taken.genes[:, -1].tolist() == taken.scores[:, 0].tolist() == rows
