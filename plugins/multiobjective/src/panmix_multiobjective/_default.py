"""The default for several objectives, on any genome."""

from __future__ import annotations

import math

from attrs import frozen

from panmix import (
    GA,
    Algorithm,
    Chain,
    Context,
    Genome,
    Nested,
    OneOf,
    Operator,
    Population,
    Steps,
    altered,
    populate,
)
from panmix.cube import NUMBERS, UnitCube
from panmix.defaults import Plan, operators_for
from panmix.protocols import SuggestingOperators, provides
from panmix.traits import Bounded, traits_of
from panmix_hybrid import QuasiNewton
from panmix_multiobjective._archive import Archived
from panmix_multiobjective._crowded import CrowdedRank
from panmix_multiobjective._directed import directions
from panmix_multiobjective._ends import PolishedEnds
from panmix_multiobjective._infeasible import InfeasibilityDriven
from panmix_multiobjective._mating import NeighbourMating
from panmix_multiobjective._part_cube import cube_of_numbers
from panmix_multiobjective._recipes import nsga2, nsga3
from panmix_multiobjective._repair import MOST_VARIABLES, EqualityRepair
from panmix_multiobjective._surrogate import SurrogateAssisted
from panmix_operators import Tournament, Truncation
from panmix_real import SBX, Differential, MultiScale, Polynomial, UniformMutation

_USUAL_BUDGET = 25_000
_SMALL_BUDGET = 1000  # Up to here, evaluations are taken to be costlier than a model of them.
_MOST_MODELLED = 50
_POLISHING = 0.08  # The most of the budget that goes to the ends of the front.
_LEAST_GRADIENTS = 4  # With room for fewer, polishing is of no use.


@frozen
class ByConstraints:
    """One GA or another, since only the first scores tell whether there are constraints."""

    unconstrained: GA
    constrained: GA

    def start(self, ctx: Context) -> Steps:
        return Nested(self.unconstrained, ctx.child("ga")).start()

    def step(self, population: Population, ctx: Context) -> Steps:
        ga = self.constrained if ctx.layout.width else self.unconstrained
        if len(population) < ga.size:
            return population + (yield from populate(ga.size - len(population), ctx))
        return (yield from Nested(ga, ctx.child("ga")).step(population))


def algorithm(genome: Genome, plan: Plan) -> Algorithm:
    """NSGA-II, or NSGA-III for four or more objectives, with an archive that fills the front."""
    budget, traits = plan.evaluations or _USUAL_BUDGET, set(traits_of(genome))
    own = provides(genome, SuggestingOperators)
    numbers = bool({"reals", "mixed"} & traits)
    plain, exploring = _for_numbers(), _for_numbers(UniformMutation())
    if own or not numbers:
        plain = exploring = operators_for(genome)
    root = math.sqrt(budget)
    if plan.objectives > 3:
        size = len(directions(plan.objectives, min(max(round(root), 12), 500)))
        small, large = (nsga3(_filling(size, plan), operators) for operators in (plain, exploring))
    else:
        small = nsga2(_size(root / (4 if numbers else 2.5), plan), plain)
        large = nsga2(_size(root / 2.5, plan), exploring)
    large = altered(large, fitness=InfeasibilityDriven(large.fitness[0]), mating=NeighbourMating())
    search: Algorithm = ByConstraints(small, large)
    if not own and traits & set(NUMBERS) and provides(genome, Bounded):
        variables = UnitCube(genome, categories=True).size
        if numbers and budget <= _SMALL_BUDGET and 0 < variables <= _MOST_MODELLED:
            search = EqualityRepair(_on_a_model(exploring, variables, budget, plan))
        elif variables <= MOST_VARIABLES:
            search = _with_polished_ends(EqualityRepair(search), genome, budget, plan)
    elif not own and (cube := cube_of_numbers(genome)) and cube.size <= MOST_VARIABLES:
        search = EqualityRepair(search)
    return Archived(search, size=max(100, small.size * (1 if plan.objectives > 3 else 2)))


def usual_parts(genome: Genome, plan: Plan) -> Algorithm:
    """What a GA with several objectives takes for the parts that were left out."""
    return GA(fitness=[CrowdedRank()], selection=Tournament(size=2), replacement=Truncation())


def _for_numbers(*mutations: Operator) -> list[Operator]:
    """Mostly gene by gene, with steps both wide and fine, and in part along the population."""
    mutation = OneOf([Polynomial(), MultiScale(least=1e-3), *mutations])
    genewise = Chain([SBX(rate=1.0, eta=20.0), mutation])
    return [OneOf([genewise, Differential(rate=1.0, scale=0.5, greed=1.0)], weights=[3, 1])]


def _on_a_model(operators: list[Operator], variables: int, budget: int, plan: Plan) -> Algorithm:
    sample = max(min(2 * variables + 2, budget // 3), 8)
    batch = _filling(max(4, budget // 60), plan)
    ga = (nsga3 if plan.objectives > 3 else nsga2)(max(60, 2 * batch), operators)
    return SurrogateAssisted(ga, batch, initial=_filling(sample, plan))


def _with_polished_ends(search: Algorithm, genome: Bounded, budget: int, plan: Plan) -> Algorithm:
    reals = UnitCube(genome, integers=False).size
    each = int(_POLISHING * budget / plan.objectives / 2)
    # A line search has one candidate at a time, which would leave workers idle.
    if plan.workers == 1 and reals and each >= _LEAST_GRADIENTS * (reals + 2):
        return PolishedEnds(search, QuasiNewton(evaluations=each))
    return search


def _size(wanted: float, plan: Plan) -> int:
    return _filling(min(max(round(wanted), 12), 200), plan)


def _filling(size: int, plan: Plan) -> int:
    """The nearest size that fills every round of the workers."""
    return max(round(size / plan.workers), 1) * plan.workers
