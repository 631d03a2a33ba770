import panmix_multiobjective as mo
from panmix_binary import BitFlip, Bits
from panmix_hybrid import QuasiNewton
from panmix_operators import Uniform
from panmix_real import SBX, Polynomial, Real
from specimens import Specimen

OPERATORS = [Uniform(), BitFlip()]
ON_REALS = mo.nsga2(20, [SBX(), Polynomial()])


def on_reals(algorithm):
    return lambda n: Specimen(algorithm, Real([(-1, 1)] * n), 2)


SPECIMENS = {
    "algorithms/equality-repair": on_reals(mo.EqualityRepair(ON_REALS)),
    "algorithms/polished-ends": on_reals(mo.PolishedEnds(ON_REALS, QuasiNewton(evaluations=30))),
    "algorithms/surrogate-assisted": on_reals(mo.SurrogateAssisted(ON_REALS, 50, generations=2)),
    "fitnesses/infeasibility-driven": lambda n: Specimen(mo.InfeasibilityDriven(), Bits(n), 2),
    "matings/neighbour-mating": lambda n: Specimen(mo.NeighbourMating(), Bits(n), 2),
    "algorithms/archived": lambda n: Specimen(mo.Archived(mo.vega(20, OPERATORS), 10), Bits(n), 2),
    "algorithms/nsga2": lambda n: Specimen(mo.nsga2(20, OPERATORS), Bits(n), 2),
    "algorithms/nsga3": lambda n: Specimen(mo.nsga3(20, OPERATORS), Bits(n), 4),
    "algorithms/vega": lambda n: Specimen(mo.vega(20, OPERATORS), Bits(n), 2),
    "fitnesses/crowded-rank": lambda n: Specimen(mo.CrowdedRank(), Bits(n), 2),
    "fitnesses/directed-rank": lambda n: Specimen(mo.DirectedRank(), Bits(n), 4),
    "fitnesses/goal-distance": lambda n: Specimen(mo.GoalDistance([-3, -3]), Bits(n), 2),
    "fitnesses/pareto-rank": lambda n: Specimen(mo.ParetoRank(), Bits(n), 2),
    "fitnesses/weighted-sum": lambda n: Specimen(mo.WeightedSum([1, 2]), Bits(n), 2),
    "selections/vector-selection": lambda n: Specimen(mo.VectorSelection(), Bits(n), 2),
}
