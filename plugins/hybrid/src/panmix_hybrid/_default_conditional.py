"""The default for conditional variables: Bayesian optimisation if the budget is small."""

from __future__ import annotations

from typing import ClassVar

from attrs import frozen

from panmix import Algorithm, Context, Genome, Nested, Population, Steps
from panmix.cube import UnitCube
from panmix.defaults import Plan
from panmix.protocols import provides
from panmix.traits import Mixed, traits_of
from panmix_hybrid import _default, _default_composite
from panmix_hybrid._bayesian import Bayesian
from panmix_real import Composite

_MOST_EVALUATIONS, _MOST_VARIABLES = 300, 100
_MOST_RANDOM = 30


def algorithm(genome: Composite, plan: Plan) -> Algorithm:
    """Composite genomes and large budgets get what they would without a `Branch`."""
    if "mixed" not in traits_of(genome) or not provides(genome, Mixed):
        return _default_composite.algorithm(genome, plan)
    usual = _default.algorithm(genome, plan)
    small = plan.evaluations and plan.workers < plan.evaluations <= _MOST_EVALUATIONS
    if small and UnitCube(genome, categories=True).size <= _MOST_VARIABLES:
        size = min(max((plan.evaluations or 0) // 3, 1), _MOST_RANDOM)
        return UnlessEqualities(Bayesian(size, plan.workers), usual)
    return usual


@frozen
class UnlessEqualities:
    """Runs one algorithm, and hands its best to another if the scores prove to have equalities."""

    multiobjective: ClassVar = False
    algorithm: Algorithm
    otherwise: Algorithm

    def start(self, ctx: Context[Genome]) -> Steps:
        return Nested(self.algorithm, ctx.child("algorithm")).start()

    def step(self, population: Population, ctx: Context[Genome]) -> Steps:
        if not ctx.layout.equalities:
            return Nested(self.algorithm, ctx.child("algorithm")).step(population)
        other = Nested(self.otherwise, ctx.child("otherwise"))
        if ctx.state.get("handed over"):
            return other.step(population)
        ctx.state["handed over"] = True
        ctx.starts.extend(population.genes)
        return other.start()
