"""The findings of chapter 7 of Goldberg (1989), over seeds, each with the book's control.

Name sections to run only those. Each figure is a median, with the lowest and the highest.
"""

import sys
from itertools import combinations, product

import numpy as np

import panmix
from panmix_classifier import (
    ANIMAT,
    BOOLE,
    AlignedCrossover,
    EntropyControl,
    Maze,
    Multiplexer,
    RuleInversion,
    RuleMutation,
    RuleSets,
    Woods,
)
from panmix_operators import OnePoint
from panmix_problems import cards
from panmix_problems.creature import creature
from panmix_problems.cs1 import Forager
from panmix_problems.eye_eye import eye_eye
from panmix_problems.patterns import search_patterns
from panmix_problems.pipeline_operations import pipeline_operations
from panmix_problems.poker import poker


def row(label, rows):
    columns = np.array(list(rows), float).T
    cells = (f"{np.median(c):.2f} ({c.min():.2f}–{c.max():.2f})" for c in columns)
    print(f"| {label} | {' | '.join(cells)} |", flush=True)


def seeds(n):
    return range(100, 100 + n)


def facts(course, names, n):
    return ([answer[name] for name in names] for answer in (course.solve(seed=s) for s in seeds(n)))


def pipeline():
    for system, ga in product(["boole", "scs", "productions"], [True, False]):
        names = ["value", "leaks_alarmed", "false_alarms"]
        row(
            f"{system}, GA {ga}",
            facts(pipeline_operations(system, ga), names, 3 if system == "productions" else 5),
        )


def cs1():
    def trips(forager, n):
        forager.train(n)
        return np.mean(forager.trips[-min(n, 750) :], axis=0)

    trained = {ga: [Forager(7, ga, seed) for seed in seeds(10)] for ga in (True, False)}
    for ga, foragers in trained.items():
        row(f"7 nodes, GA {ga}", (trips(forager, 3000) for forager in foragers))
    row("7 nodes, drain 1", (trips(Forager(seed=seed, drain=1), 3000) for seed in seeds(10)))
    for forager in trained[True]:
        forager.nodes = 13
    row("13 nodes, experienced", (trips(forager, 100) for forager in trained[True]))
    row("13 nodes, naive", (trips(Forager(13, seed=seed), 100) for seed in seeds(10)))


def booker():
    planted = ["11111111########", "00000000########", "########10101010"]
    for niches in (True, False):
        runs = (search_patterns(planted, niches=niches, seed=seed) for seed in seeds(10))
        row(f"niches {niches}", ([score, len({*t.ranked()} & {*planted})] for t, score in runs))
    for period in (None, 3, 20, 30):
        row(f"creature, period {period}", facts(creature(period), ["value"], 3))


def eye():
    for ga in (True, False):
        row(f"GA {ga}", facts(eye_eye(ga), ["value", "share_centred"], 10))


def entropy():
    """Shares of right answers early and late, and the share of rules that are in the solution."""
    task = Multiplexer(11)
    solution = set(task.solution())

    def run(crossover, seed):
        system = BOOLE(operators=[crossover, RuleMutation(0.002)], seed=seed)
        curve = system.train(task, 60_000, every=5000).performance
        return curve[2], curve[-1], np.mean([rule in solution for rule in system.rules])

    for crossover in (OnePoint(0.5), OnePoint(0.12), EntropyControl()):
        row(crossover, (run(crossover, seed) for seed in seeds(10)))


def wilson():
    woods, task = Woods.scattered(7, spacing=4), Multiplexer(6)
    for place in (woods, Woods.scattered(7)):
        following = place.table(1, np.random.default_rng()).following
        moves = np.eye(len(following) + 1)[following].mean(axis=1)[:, :-1]
        walk = np.linalg.solve(np.eye(len(moves)) - moves, np.ones(len(moves))).mean()
        print(f"woods: random walk {walk:.1f}, fewest {place.best:.2f}")
    for name, animat, boole in (("default", ANIMAT, BOOLE), ("book", ANIMAT.book, BOOLE.book)):
        curves = (animat(seed=s).train(woods, 8000, steps=200, every=1000) for s in seeds(5))
        row(f"ANIMAT, {name}", (curve.steps[-1:] for curve in curves))
        curves = (boole(seed=s).train(task, 15_000, every=1000) for s in seeds(5))
        row(f"BOOLE, {name}", (curve.performance[-1:] for curve in curves))


def inversion():
    """Off-line performance: the best chance so far of going straight to the water, on average."""
    nodes = Maze(13).table(1, np.random.default_rng()).messages[5:]

    def run(rate, seed):
        rng, scores = np.random.default_rng(seed), []

        def chance(rules):
            right = rules.predict(nodes.repeat(20, axis=0), rng).reshape(-1, 20) == 1
            scores.append(right.mean(axis=1).prod())
            return scores[-1]

        operators = [AlignedCrossover(overlap=True), RuleInversion(rate), RuleMutation()]
        ga = panmix.GA(size=30, operators=operators)
        panmix.maximize(chance, RuleSets(8), ga, evaluations=600, seed=seed)
        return [np.maximum.accumulate(scores).mean()]

    for rate in (0, 0.5):
        row(f"inversion {rate}", (run(rate, seed) for seed in seeds(30)))


def ls1():
    names = ["value", "threshold_player", "always_calling", "random_play"]
    problems = {seed: poker(seed=seed) for seed in seeds(3)}
    answers = (problem.answer(problem.solve(seed=seed)) for seed, problem in problems.items())
    row("poker", ([answer[name] for name in names] for answer in answers))


def hands():
    every = np.fromiter(combinations(range(52), 5), (np.int8, 5))
    values = np.concatenate([cards.hand_values(part) for part in np.array_split(every, 50)])
    print(dict(zip(cards.KINDS, np.bincount(values // cards.PLACES).tolist(), strict=True)))


if __name__ == "__main__":
    sections = [pipeline, cs1, booker, eye, entropy, wilson, inversion, ls1, hands]
    for section in sections:
        if section.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            print(section.__name__)
            section()
