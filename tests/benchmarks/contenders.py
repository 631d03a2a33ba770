"""`contenders.py LIBRARY WORKLOAD SCALE` prints the seconds of one library on one workload.

Each is used at its fastest: a batch objective, no removal of duplicates and no output.
"""

import sys

import numpy as np
from workloads import WORKLOADS, median_seconds, ones_of_one


def genome_and_operators(work):
    from panmix_binary import BitFlip, Bits, Gray
    from panmix_operators import OnePoint

    if work.coding in ("bits", "gray"):
        genome = Bits(work.genes) if work.coding == "bits" else Gray([work.bounds] * 30, bits=20)
        return genome, [OnePoint(0.9), BitFlip()]
    if work.coding == "real":
        from panmix_real import SBX, Polynomial, Real

        return Real([work.bounds] * work.genes), [SBX(0.9, 15), Polynomial(1 / work.genes, 20)]
    from panmix_permutation import OX, PMX, Permutation, Reversal

    return Permutation(work.genes), [{"ox": OX, "pmx": PMX}[work.coding](0.9), Reversal(0.2)]


def panmix(work):
    from panmix import GA, Batch, minimize
    from panmix_operators import Generational, Tournament

    genome, operators = genome_and_operators(work)
    if work.objectives > 1:
        from panmix_multiobjective import nsga2

        algorithm = nsga2(size=work.size, operators=operators)
    else:
        parts = {"selection": Tournament(2), "replacement": Generational(elites=0)}
        algorithm = GA(size=work.size, operators=operators, **parts)
    f = work.objective if work.objective is ones_of_one else Batch(work.objective)
    minimize(f, genome, algorithm, generations=work.generations, objectives=work.objectives)


def objective(work):
    genome = genome_and_operators(work)[0]
    x = genome.decode(genome.sample(work.size, np.random.default_rng(1)))
    for _ in range(work.generations + 1):
        list(map(ones_of_one, x)) if work.objective is ones_of_one else work.objective(x)


def on_genes(work):
    """The objective of a whole table of a peer's genes, with Gray decoding where it is needed."""
    if work.objective is ones_of_one:
        return lambda x: np.fromiter(map(ones_of_one, x), float)
    if work.coding != "gray":
        return work.objective
    weights = np.float32(2) ** np.arange(20, dtype=np.float32)[::-1]

    def decoded(bits):
        levels = (np.float32(bits).reshape(-1, 20) @ weights).astype(np.int32).reshape(-1, 30)
        for power in range(5):
            levels ^= levels >> 2**power
        return work.objective(work.bounds[0] + levels * (np.ptp(work.bounds) / (2**20 - 1)))

    return decoded


def radiate(work):
    import radiate as rd

    table = on_genes(work)
    whole = rd.fitness(batch=True)(lambda rows: table(np.array(rows)).astype(float).tolist())
    (
        rd.Engine.bit(work.genes, use_numpy=True)
        .fitness(ones_of_one if work.objective is ones_of_one else whole)
        .minimizing()
        .size(work.size)
        .age(work.generations + 1)
        .select(rd.Select.tournament(2), rd.Select.tournament(2), frac=1.0)
        .alter(rd.Cross.multipoint(0.9, 1), rd.Mutate.bit_flip(1 / work.genes))
        .limit(rd.Limit.generations(work.generations))
        .run()
    )


def pymoors(work):
    import pymoors as pm

    rate, f = 1 / work.genes, on_genes(work)
    shared = {
        "fitness_fn": lambda x: f(x).astype(float),
        "num_vars": work.genes,
        "population_size": work.size,
        "num_offsprings": work.size,
        "num_iterations": work.generations,
        "crossover_rate": 0.9,
        "mutation_rate": 1.0,
        "keep_infeasible": False,
        "verbose": False,
    }
    if work.coding == "bits":
        pm.GeneticAlgorithmSOO(
            sampler=pm.RandomSamplingBinary(),
            crossover=pm.SinglePointBinaryCrossover(),
            mutation=pm.BitFlipMutation(gene_mutation_rate=rate),
            **shared,
        ).run()
    else:
        pm.Nsga2(
            sampler=pm.RandomSamplingFloat(min=0.0, max=1.0),
            crossover=pm.SimulatedBinaryCrossover(distribution_index=15),
            mutation=pm.GaussianMutation(gene_mutation_rate=rate, sigma=0.05),
            constraints_fn=pm.Constraints(lower_bound=0.0, upper_bound=1.0),
            **shared,
        ).run()


def geatpy(work):
    import geatpy as ea

    n, real = work.genes, work.coding == "real"
    coding, limits = ("RI", work.bounds) if real else ("P", (0, n - 1))
    lows, highs = ([limit] * n for limit in limits)
    senses, whole = [1] * work.objectives, [int(not real)] * n
    problem = ea.Problem(
        "", work.objectives, senses, n, whole, lows, highs, evalVars=work.objective
    )
    crossover = {"real": ea.Recsbx, "ox": ea.Xovox, "pmx": ea.Xovpmx}[work.coding](XOVR=0.9)
    mutation = ea.Mutpolyn(Pm=1 / n, DisI=20) if real else ea.Mutinv(Pm=0.2)
    field = ea.crtfld(coding, problem.varTypes, problem.ranges, problem.borders)
    if work.objectives == 1:  # Its bare operators are faster than its template.
        x = ea.crtpc(coding, work.size, field)
        for _ in range(work.generations):
            pool = ea.selecting("tour", -work.objective(x).reshape(-1, 1), work.size)
            x = mutation.do(coding, crossover.do(x[pool]), field)
        work.objective(x)
    else:
        quiet = {"logTras": 0, "verbose": False, "drawing": 0}
        first = ea.Population(coding, field, work.size)
        template = ea.moea_NSGA2_templet(problem, first, MAXGEN=work.generations + 1, **quiet)
        template.recOper, template.mutOper = crossover, mutation
        template.run()


def pymoo(work):
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.problem import Problem
    from pymoo.operators.crossover import ox, pntx
    from pymoo.operators.mutation import bitflip, inversion
    from pymoo.operators.sampling import rnd
    from pymoo.optimize import minimize

    parts, (low, high) = (), work.bounds
    if work.coding in ("bits", "gray"):
        parts = rnd.BinaryRandomSampling(), pntx.SinglePointCrossover(), bitflip.BitflipMutation()
    elif work.coding != "real":  # It has no PMX, so OX serves for both.
        reversal, high = inversion.InversionMutation(prob=0.2), work.genes - 1
        parts = rnd.PermutationRandomSampling(), ox.OrderCrossover(), reversal
    problem, f = Problem(n_var=work.genes, n_obj=work.objectives, xl=low, xu=high), on_genes(work)
    problem._evaluate = lambda x, out, *_, **__: out.update(F=f(x))
    named = dict(zip(("sampling", "crossover", "mutation"), parts, strict=False))
    kind = GA if work.objectives == 1 else NSGA2
    algorithm = kind(pop_size=work.size, eliminate_duplicates=False, **named)
    minimize(problem, algorithm, ("n_gen", work.generations + 1), copy_algorithm=False)


if __name__ == "__main__":
    library, name, scale = sys.argv[1:]
    print(median_seconds(globals()[library], WORKLOADS[name].scaled(float(scale))))
