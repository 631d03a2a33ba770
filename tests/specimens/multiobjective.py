import panmix_multiobjective as mo
from panmix_binary import BitFlip, Bits
from panmix_operators import Uniform
from specimens import Specimen

OPERATORS = [Uniform(), BitFlip()]

SPECIMENS = {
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
