import numpy as np

import panmix_programs as programs
from specimens import Specimen


def tree(n):
    return programs.Tree(["add", "mul", "sin"], ["x", "y"], programs.Constant(-1, 1), max_size=n)


def on_trees(component):
    return lambda n: Specimen(component, tree(n))


def fit_constants(n):
    x = np.random.default_rng(0).random((10, 2))
    regression = programs.Regression(tree(n), x, np.sin(3 * x[:, 0]))
    return Specimen(programs.FitConstants(regression, rivals=3), tree(n))


SPECIMENS = {
    "fitnesses/parsimony": on_trees(programs.Parsimony()),
    "genomes/automaton": lambda n: Specimen(programs.Automaton(2, 3, max_states=n)),
    "genomes/tree": lambda n: Specimen(tree(n)),
    "improvers/fit-constants": fit_constants,
    "operators/automaton-mutation": lambda n: Specimen(
        programs.AutomatonMutation(), programs.Automaton(2, 3, max_states=n)
    ),
    "operators/hoist-mutation": on_trees(programs.HoistMutation()),
    "operators/insertion-mutation": on_trees(programs.InsertionMutation()),
    "operators/point-mutation": on_trees(programs.PointMutation()),
    "operators/subtree-crossover": on_trees(programs.SubtreeCrossover(join=0.3)),
    "operators/subtree-mutation": on_trees(programs.SubtreeMutation()),
    "replacements/pareto-survival": on_trees(programs.ParetoSurvival(children=10)),
    "selections/lexicase": lambda n: Specimen(programs.Lexicase(cases=None), tree(n), 2),
}
