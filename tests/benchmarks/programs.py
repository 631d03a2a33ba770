"""Genetic programming: `python tests/benchmarks/programs.py SECTION [OPTIONS]`.

The sections are the functions under `SECTIONS`. `parity` and `ant` need DEAP, and `regression` and
`--peer` pyoperon. `equations` reads feynman/equations.csv in the folder that PANMIX_DATA names.
"""

import argparse
import csv
import operator
import os
import random
import resource
import time
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

import panmix
from panmix_programs import Primitive, Tree

BUDGET = 30_000
# The Santa Fe trail (Koza, 1992), as in DEAP's example: each row's columns with food.
TRAIL = {
    0: [1, 2, 3], 1: [3], 2: [3, 25, 26, 27], 3: [3, 24, 29], 4: [3, 24, 29],
    5: [3, 4, 5, 6, 8, 9, 10, 11, 12, 21, 22], 6: [12, 29], 7: [12, 20], 8: [12, 20, 29],
    9: [12, 20], 10: [20], 11: [12, 29], 12: [12], 13: [12, 20, 26, 27, 28], 14: [12, 20, 23],
    15: [17], 17: [12, 24], 18: [12, 16, 27], 19: [12, 16], 20: [12, 16], 21: [12, 16, 26],
    22: [12, 23], 23: [12], 24: [3, 4, 7, 8, 9, 10, 11, 16], 25: [1, 16], 26: [1, 16],
    27: [1, 8, 9, 10, 11, 12, 13, 14], 28: [1, 7], 29: [7], 30: [2, 3, 4, 5],
}  # fmt: skip
FOOD = frozenset((row, column) for row, columns in TRAIL.items() for column in columns)
MOVES = 600


class Ant:
    def __init__(self):
        self.reset()

    def reset(self):
        self.food, self.place, self.heading, self.moves = set(FOOD), (0, 0), (0, 1), 0

    def ahead(self):
        return (self.place[0] + self.heading[0]) % 32, (self.place[1] + self.heading[1]) % 32

    def left(self):
        self.moves, self.heading = self.moves + 1, (-self.heading[1], self.heading[0])

    def right(self):
        self.moves, self.heading = self.moves + 1, (self.heading[1], -self.heading[0])

    def move(self):
        if self.moves < MOVES:
            self.moves, self.place = self.moves + 1, self.ahead()
            self.food.discard(self.place)

    def if_food(self, yes, no):
        yes() if self.ahead() in self.food else no()

    def eaten(self, routine):
        self.reset()
        while self.moves < MOVES:
            routine()
        return len(FOOD) - len(self.food)


def in_turn(*actions):
    for action in actions:
        action()


def ant_panmix(seed):
    ant = Ant()
    tree = Tree([
        Primitive(Ant.if_food, lazy=True, state=True),
        Primitive(in_turn, 2, name="two", lazy=True),
        Primitive(in_turn, 3, name="three", lazy=True),
        *(Primitive(action, state=True) for action in (Ant.move, Ant.left, Ant.right)),
    ])  # fmt: skip
    return solve(lambda p: ant.eaten(partial(p, state=ant)), tree, len(FOOD), seed)


def ant_deap(seed):
    from deap import gp

    ant, pset = Ant(), gp.PrimitiveSet("main", 0)
    pset.addPrimitive(lambda *branches: partial(ant.if_food, *branches), 2, "if_food")
    pset.addPrimitive(lambda *actions: partial(in_turn, *actions), 2, "two")
    pset.addPrimitive(lambda *actions: partial(in_turn, *actions), 3, "three")
    for action in (ant.move, ant.left, ant.right):
        pset.addTerminal(action)
    return deap(ant.eaten, pset, len(FOOD), seed, first=(1, 2), tournament=7, new=gp.genFull)


CASES = [(bits, 1 - sum(bits) % 2) for bits in product((0, 1), repeat=5)]
GATES = [operator.and_, operator.or_, operator.xor, operator.not_]


def hits(function):
    return sum(function(*bits) == wanted for bits, wanted in CASES)


def parity_panmix(seed):
    return solve(hits, Tree(GATES, list("abcde"), [0, 1]), len(CASES), seed)


def parity_deap(seed):
    from deap import gp

    pset = gp.PrimitiveSet("main", 5)
    for gate in GATES:
        pset.addPrimitive(gate, 1 if gate is operator.not_ else 2)
    pset.addTerminal(0)
    pset.addTerminal(1)
    return deap(hits, pset, len(CASES), seed, first=(3, 5), tournament=3, new=gp.genGrow)


def solve(objective, tree, target, seed):
    result = panmix.maximize(objective, tree, evaluations=BUDGET, target=target, seed=seed)
    return result.value == target, result.evaluations


def deap(objective, pset, target, seed, first, tournament, new):
    """The settings of DEAP's own examples, with Koza's limit on depth."""
    from deap import algorithms, base, gp, tools

    class Fitness(base.Fitness):
        weights = (1.0,)

    class Individual(gp.PrimitiveTree):
        def __init__(self, content):
            super().__init__(content)
            self.fitness = Fitness()

    random.seed(seed)
    box, limit = base.Toolbox(), gp.staticLimit(operator.attrgetter("height"), 17)
    box.mate = limit(gp.cxOnePoint)
    box.mutate = limit(lambda one: gp.mutUniform(one, partial(new, min_=0, max_=2), pset))
    population, spent = [Individual(gp.genFull(pset, *first)) for _ in range(300)], 0
    while spent < BUDGET:
        for one in population:
            if not one.fitness.valid:
                one.fitness.values, spent = (objective(gp.compile(one, pset)),), spent + 1
                if one.fitness.values[0] == target:
                    return True, spent
        parents = tools.selTournament(population, len(population), tournament)
        population = algorithms.varAnd(parents, box, 0.5, 0.2)
    return False, spent


def tally(name, run, seeds):
    """Evaluations and CPU seconds for each solution: those of all runs, over the successes."""
    began = time.process_time()
    solved, spent = np.sum([run(seed) for seed in range(seeds)], axis=0)
    seconds, each = time.process_time() - began, max(solved, 1)
    print(f"{name}: {solved} of {seeds} solved, {spent / each:,.0f} evaluations", end="")
    print(f" and {seconds / each:.2f} CPU seconds a solution", flush=True)


def versus(runs, options):
    parity_panmix(0)  # Loads the kernels.
    for run in runs:
        tally(run.__name__, run, options.seeds)


def cramer(options):
    from panmix_problems.programs import multiplication

    def run(problem, seed):
        result = problem.solve(seed=seed, evaluations=5000)
        return result.value == 1, result.evaluations

    for credit in (True, False):
        problem = multiplication(options.language, credit)
        tally(f"partial credit {credit}", partial(run, problem), options.seeds)


def regressor(peer, seconds, seed):
    if not peer:
        from panmix_sklearn import SymbolicRegressor

        return SymbolicRegressor(seconds, seed)
    from pyoperon.sklearn import SymbolicRegressor as Operon

    return Operon(
        allowed_symbols="add,sub,mul,div,constant,variable,sin,cos,exp,log,sqrt,square",
        objectives=["r2", "length"], optimizer_iterations=5, max_length=40, population_size=500,
        model_selection_criterion="mean_squared_error", max_time=int(seconds),
        max_evaluations=10**9, generations=10**6, n_threads=1, random_state=seed,
    )  # fmt: skip


def observations(equation, rows, rng):
    ranges = [word.split(":") for word in equation["variables"].split()]
    columns = {name: rng.uniform(float(low), float(high), rows) for name, low, high in ranges}
    return np.column_stack([*columns.values()]), eval(equation["formula"], dict(vars(np)), columns)


def equations(options):
    """Each fit sees 500 rows, and is scored on 2,000 others without noise."""
    text, fits = Path(os.environ["PANMIX_DATA"], "feynman/equations.csv").read_text(), []
    regressor(False, 0.1, 0).fit(np.eye(3), [1, 2, 4])  # Loads the kernels.
    for seed, equation in enumerate(csv.DictReader(text.splitlines())):
        rng = np.random.default_rng(seed)
        (x, y), (x_test, y_test) = (observations(equation, rows, rng) for rows in (500, 2000))
        model, began = regressor(options.peer, options.seconds, seed), time.process_time()
        model.fit(x, y + options.noise * y.std() * rng.normal(size=len(y)))
        seconds = time.process_time() - began
        if options.peer:
            work = model.stats_["model_length"], 500 * (1 + model.stats_["generations"])
        else:
            work = model.size_, model.evaluations_
        fits.append((np.mean((model.predict(x_test) - y_test) ** 2) / y_test.var(), seconds, *work))
    error, seconds, size, trees = np.array(fits).T
    print(f"accurate {np.mean(error < 1e-3):.2f}, exact {np.mean(error < 1e-10):.2f}", end=", ")
    print(f"{seconds.mean():.2f} s, {np.median(size):.0f} nodes", end=", ")
    print(f"{trees.sum() / seconds.sum():,.0f} trees a second")


def regression(options):
    from sklearn.datasets import load_diabetes, make_friedman1
    from sklearn.model_selection import train_test_split

    data = {
        "diabetes": load_diabetes(return_X_y=True),
        "Friedman 1": make_friedman1(1000, noise=1.0, random_state=0),
    }
    for (name, (x, y)), peer in product(data.items(), (False, True)):
        scores = []
        for seed in range(options.seeds):
            x_fit, x_test, y_fit, y_test = train_test_split(x, y, random_state=seed)
            model = regressor(peer, options.seconds, seed)
            scores.append(model.fit(x_fit, y_fit).score(x_test, y_test))
        who = "Operon" if peer else "panmix"
        print(f"{name}, {who}: median test R² {np.median(scores):.3f}", np.round(scores, 3))


def million(options):
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 3, (1_000_000, 10))
    y = x[:, 0] * np.sin(x[:, 1]) / x[:, 2] + 0.05 * rng.normal(size=len(x))
    regressor(False, 0.1, 0).fit(x[:9], y[:9])  # Loads the kernels.
    began, cpu = time.perf_counter(), time.process_time()
    model = regressor(False, options.seconds, 0).fit(x, y)
    seconds, rate = time.perf_counter() - began, model.evaluations_ / (time.process_time() - cpu)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{seconds:.2f} s, {peak:.0f} MB, {rate:,.0f} trees a CPU second: {model.formula_}")


SECTIONS = {section.__name__: section for section in (cramer, equations, regression, million)}
SECTIONS["parity"] = partial(versus, [parity_panmix, parity_deap])
SECTIONS["ant"] = partial(versus, [ant_panmix, ant_deap])

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("section", choices=SECTIONS)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--language", choices=["tb", "jb"], default="tb")
    parser.add_argument("--seconds", type=float, default=5.0, help="for each regression")
    parser.add_argument("--noise", type=float, default=0.0, help="as a share of the deviation of y")
    parser.add_argument("--peer", action="store_true", help="run Operon on the equations")
    options = parser.parse_args()
    SECTIONS[options.section](options)
