"""The applications that evolve rules, rivals or settings, each against an independent answer."""

import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

import panmix
from panmix_problems import bug_hunt, dejong, meta
from panmix_problems.dilemma import OPPONENTS, dilemma, play
from panmix_problems.timetable import School, timetable

seeds = st.integers(0, 1000)

RIVALS = {  # Each is given all the moves so far, as C and D.
    "tit for tat": lambda own, other: other.endswith("D"),
    "tit for two tats": lambda own, other: other.endswith("DD"),
    "two tits for tat": lambda own, other: "D" in other[-2:],
    "suspicious tit for tat": lambda own, other: not other.endswith("C"),
    "grudger": lambda own, other: "D" in other,
    "win stay, lose shift": lambda own, other: own[-1:] != other[-1:],
    "alternator": lambda own, other: len(own) % 2 == 1,
    "defector": lambda own, other: True,
}


def referee(bits, rival):
    """The mean payoff of a game, played move by move in the book's notation."""
    rounds = "".join(str(2 * int(bits[i]) + int(bits[i + 1])) for i in (64, 66, 68))
    own, other, total = "", "", 0
    for _ in range(151):
        pair = "CD"[int(bits[int(rounds[-3:], 4)])] + "CD"[rival(other, own)]
        own, other = own + pair[0], other + pair[1]
        rounds += str(["CC", "DC", "CD", "DD"].index(pair))
        total += {"CC": 3, "DC": 5, "CD": 0, "DD": 1}[pair]
    return total / 151


@given(seeds)
def test_games_are_those_of_a_referee(seed):
    bits = np.random.default_rng(seed).random(70) < 0.5
    expected = [referee(bits, RIVALS[name]) for name in OPPONENTS]
    assert play(bits[None], np.array(list(OPPONENTS.values())))[0].tolist() == expected


def test_an_evolved_strategy_outscores_tit_for_tat():
    evolved, tit_for_tat = (
        np.mean([referee(bits, rival) for rival in RIVALS.values()])
        for bits in (dilemma().solve(seed=1, generations=100).x, OPPONENTS["tit for tat"])
    )
    assert evolved > tit_for_tat + 0.05


@pytest.mark.slow
def test_coevolving_players_first_defect_and_then_cooperate():
    results = [dilemma(coevolve=True).solve(seed=seed, generations=70) for seed in range(3)]
    means = np.array([result.history.mean for result in results])
    assert np.median(means[:, 1:30].min(axis=1) - means[:, 0]) < -0.1
    assert np.median(means[:, -20:]) > 2.75
    assert all(result.value == result.population.values.max() for result in results)


def inspect(school, slots, rooms):
    """The faults and the clashes of a timetable, counted student by student."""
    assert all(school.suits[event, room] for event, room in enumerate(rooms))
    assert (school.attends.sum(axis=1) <= school.seats[rooms]).all()
    faults, clashes = 0, len(slots) - len(set(zip(slots, rooms, strict=True)))
    for events in school.attends.T:
        busy = set(slots[events].tolist())
        clashes += events.sum() - len(busy)
        faults += sum(slot % 5 == 4 for slot in busy)
        faults += sum(slot % 5 > 1 and {slot - 1, slot - 2} <= busy for slot in busy)
        faults += list(Counter(slot // 5 for slot in busy).values()).count(1)
    return faults, clashes


@given(st.integers(10, 60), seeds)
def test_the_builder_counts_as_an_inspector_does(events, seed):
    school = School(events, seed)
    assert inspect(school, *school.planted) == (0, 0)
    slots, rooms, score = school.build(
        np.random.default_rng(seed).integers(3, size=(2, 3 * events))
    )
    assert inspect(school, slots[1], rooms[1]) == (score.objectives[1], score.constraints[1])


@pytest.mark.slow
def test_evolved_rules_build_a_faultless_timetable_and_no_fixed_rules_do():
    school, problem = School(), timetable()
    answer = problem.answer(problem.solve(seed=1, target=0))
    assert inspect(school, 5 * answer["days"] + answer["periods"], answer["rooms"]) == (0, 0)
    fixed = np.tile(list(itertools.product(range(3), repeat=3)), school.events)
    assert school.build(fixed)[2].objectives.min() > 20


# A program's error is linear in the signs of a test, so its worst is the sum of these terms' sizes.
HEIGHTS = 0.25 * np.maximum(np.subtract.outer(range(11), range(11)) + 1, 0)
READINGS = np.hstack([HEIGHTS, np.eye(11)])
TERMS = (np.delete(READINGS, 5, 0) - READINGS[5]).T
TRUTH = np.r_[(HEIGHTS[6] - HEIGHTS[4]) / 2, np.zeros(11)]


@pytest.mark.slow
def test_coevolved_tests_find_the_worst_error_and_random_ones_miss_it():
    limits = np.block([[TERMS, -np.eye(22)], [-TERMS, -np.eye(22)]])
    least = linprog([0] * 10 + [1] * 22, limits, np.r_[TRUTH, -TRUTH], bounds=(None, None)).fun
    problems = bug_hunt.hunt(), bug_hunt.hunt(coevolve=False)
    errors = []
    for problem, seed in itertools.product(problems, range(3)):
        answer = problem.answer(problem.solve(seed=seed, evaluations=25_000))
        assert answer["its_error"] == pytest.approx(np.abs(TERMS @ answer["x"] - TRUTH).sum())
        errors.append([answer["value"] / answer["its_error"], answer["its_error"]])
    (bred_shown, bred), (drawn_shown, drawn) = np.median(np.reshape(errors, (2, 3, 2)), axis=1)
    assert bred_shown > 0.99 and drawn_shown < 0.85
    assert least <= bred < min(1.2 * least, drawn)


@pytest.mark.slow
def test_tuned_settings_match_a_grid_search_and_beat_de_jongs_on_other_seeds():
    def online(settings, seeds=range(3)):
        runs = [dejong.f1().solve(meta.tuned(*settings), evaluations=400, seed=s) for s in seeds]
        return np.mean([run.history.online[-1] for run in runs])

    grid = itertools.product([12, 40, 150], [0.8], [0.0003, 0.003, 0.03], [1], [1])
    near, others = 1.25 * min(map(online, grid)), range(100, 106)
    result = meta.meta_ga(budget=400).solve(target=near, seed=1)
    assert online(result.x.values()) == result.value < near
    assert online(result.x.values(), others) < 0.5 * online(meta.DE_JONG.values(), others)


def test_ctrl_c_in_an_inner_run_ends_the_outer(monkeypatch):
    batches = itertools.count()

    def interrupt(x):
        if next(batches) == 10:  # An evaluation is three runs of three batches.
            raise KeyboardInterrupt
        return x[:, 0]

    genome = dejong.f1().genome
    problem = dejong.Problem(objective=panmix.Batch(interrupt), genome=genome)
    monkeypatch.setattr(dejong, "f1", lambda: problem)
    result = meta.meta_ga(budget=100).solve(start=[meta.DE_JONG] * 2, seed=1)
    assert (result.stop_reason, result.evaluations) == ("interrupted", 1)
