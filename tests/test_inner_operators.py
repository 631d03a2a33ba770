"""An operator inside another sees the population in the genes of its own genome."""

import numpy as np
import pytest

from panmix import GA, Context, Population, maximize
from panmix_binary import BitFlip, Bits, Letters
from panmix_diploid import Meiosis, Triallelic
from panmix_hybrid import Rated, SelfAdaptive
from panmix_linkage import OnAlleles, Tagged
from panmix_permutation import Adjacency, Ordinal, Recoded
from panmix_problems.tagged_diploid import TaggedDiploid, TaggedMeiosis
from panmix_real import Float, OnPart, Space

SIZE = 6
WRAPPED = {
    "ordinal": (Ordinal(7), Recoded),
    "adjacency": (Adjacency(7), Recoded),
    "tagged": (Tagged(Bits(12)), OnAlleles),
    "part": (Space(a=Float(0, 1), b=Bits(12)), lambda inner: OnPart("b", inner)),
    "diploid": (Triallelic(Bits(12)), Meiosis),
    "tagged-diploid": (TaggedDiploid(Letters(6, 3)), TaggedMeiosis),
    "rated": (Rated(Bits(12)), lambda inner: SelfAdaptive([inner, BitFlip()])),
}


class Watching:
    arity = 2

    def __init__(self):
        self.seen = []

    def vary(self, families, ctx):
        self.seen.append((families.copy(), ctx.population, ctx.fitness(ctx.population)))
        return families


class Learning(Watching):
    def learn(self, population, children, parents, ctx):
        self.taught = population.genes[parents[:, 0]], children.genes


class PlusWidth:
    """A fitness that tells which genes it was given."""

    def transform(self, fitness, population, ctx):
        return fitness + population.genes[0].size


def run(name, inner):
    genome, wrap = WRAPPED[name]
    ga = GA(size=SIZE, operators=wrap(inner), fitness=PlusWidth())
    maximize(lambda x: float(len(str(x))), genome, ga, generations=3, seed=1)
    return genome


@pytest.mark.parametrize("name", WRAPPED)
def test_the_parents_are_among_the_population_which_has_the_fitness_of_the_ga(name):
    width = run(name, inner := Watching()).sample(1, np.random.default_rng(1)).size
    assert len(inner.seen) == 3
    for families, population, fitness in inner.seen:
        everyone = population.genes.tolist()
        assert all(parent in everyone for family in families.tolist() for parent in family)
        assert len(everyone) == SIZE * (2 if "diploid" in name else 1)
        assert fitness.tolist() == (population.scores[:, 0] + width).tolist()


@pytest.mark.parametrize("name", ["ordinal", "adjacency", "tagged", "part"])
def test_it_learns_from_the_genes_that_it_varied(name):
    run(name, inner := Learning())
    families = inner.seen[-1][0]
    for genes in inner.taught:
        assert genes.tolist() == families.reshape(genes.shape).tolist()


@pytest.mark.parametrize("genome", [Ordinal(7), Adjacency(7)], ids=str)
def test_inside_recoded_the_ga_rates_any_orders_by_their_codes(genome):
    class ThirdGene:
        def transform(self, fitness, population, ctx):
            return population.genes[:, 2].astype(float)

    class Rating(Watching):
        def learn(self, population, children, parents, ctx):
            self.rated = children.genes, ctx.fitness(children)

    ga = GA(size=SIZE, operators=Recoded(inner := Rating()), fitness=ThirdGene())
    maximize(sum, genome, ga, generations=1, seed=1)
    orders, fitness = inner.rated
    assert fitness.tolist() == genome.from_orders(orders)[:, 2].tolist()


def test_a_population_is_converted_once_and_only_when_it_is_read():
    ctx, calls = Context(Bits(2)), []

    def negated(genes):
        calls.append(len(genes))
        return ~genes

    ctx.population = Population(np.eye(2, dtype=bool), np.zeros((2, 1)), np.zeros(2))
    inner = ctx.child("inner", Bits(2), negated).child("deeper")
    assert calls == []
    assert inner.population is inner.population
    assert inner.population.genes.tolist() == [[False, True], [True, False]]
    ctx.population = ctx.population.take([1])
    assert inner.population.genes.tolist() == [[True, False]]
    assert calls == [2, 1]


def test_genes_that_do_not_divide_among_the_individuals_are_refused():
    two = Population(np.eye(2), np.zeros((2, 1)), np.zeros(2))
    with pytest.raises(
        ValueError, match="each of 2 individuals needs as many rows of genes, got 3"
    ):
        two.with_genes(np.eye(3))
