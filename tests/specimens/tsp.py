import numpy as np

import panmix_tsp as tsp
from specimens import Specimen


def _tour(n):
    return tsp.Tour(tsp.Cities(np.random.default_rng(1).random((n, 2))))


SPECIMENS = {
    "algorithms/eax-ga": lambda n: Specimen(tsp.eax_ga(size=20), _tour(n)),
    "genomes/tour": lambda n: Specimen(_tour(n)),
    "improvers/or-opt": lambda n: Specimen(tsp.OrOpt(), _tour(n)),
    "improvers/two-opt": lambda n: Specimen(tsp.TwoOpt(), _tour(n)),
    "operators/eax": lambda n: Specimen(tsp.EAX(), _tour(n)),
    "operators/greedy-crossover": lambda n: Specimen(tsp.GreedyCrossover(), _tour(n)),
    "operators/modified-greedy-crossover": lambda n: Specimen(
        tsp.ModifiedGreedyCrossover(), _tour(n)
    ),
}
