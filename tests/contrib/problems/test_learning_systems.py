"""The pipeline operator, CS-1, Booker's creature and EYE-EYE."""

import json

import numpy as np
import pytest

from panmix._command import main
from panmix_classifier import SCS, Maze, RuleString
from panmix_problems import creature, cs1, eye_eye, patterns
from panmix_problems import pipeline_operations as pipeline


@pytest.mark.parametrize("name", ["pipeline-operations", "cs1", "creature", "eye-eye"])
def test_the_command_keeps_its_budget_and_refuses_what_it_cannot_use(name, capsys):
    assert main(["run", name, "--evaluations", "7", "--seed", "1", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer["evaluations"] == 7
    assert {"value", "x"} < answer.keys() and {"random_walk", "random_play"} & answer.keys()
    assert main(["run", name, "--generations", "7"]) == 2
    assert "takes no generations" in capsys.readouterr().err


def points(policy, days=300):
    plant, rng, total = pipeline.Pipeline(), np.random.default_rng(1), 0
    for _ in range(days):
        plant.reset(rng)
        total += sum(plant.step(policy(plant, rng))[1] for _ in range(24))
    return total / days / 24


def test_value_iteration_predicts_random_play_and_bounds_an_expert():
    random = points(lambda plant, rng: int(rng.integers(8)))
    assert random == pytest.approx(pipeline.expected_points(best=False), abs=0.025)
    expert = points(lambda plant, rng: 6 * (pipeline.PRESSURES[plant.level] < 1100) + plant.leaked)
    assert 0.95 < expert <= pipeline.expected_points(best=True) + 1e-12


@pytest.mark.slow
def test_counting_leaks_by_message_gives_the_best_alarms():
    silent = SCS(start=["#" * 16 + ":2"])
    silent.test(pipeline.Pipeline(), 1)
    counted = pipeline.audit(silent, days=60)
    assert (counted["leaks_alarmed"], counted["false_alarms"]) == (0, 0)
    assert counted["alarm_accuracy"] == pytest.approx(0.9, abs=0.03)
    assert counted["best_alarm_accuracy"] > 0.98


@pytest.mark.slow
def test_rules_with_several_conditions_beat_random_play():
    answer = pipeline.pipeline_operations("productions").solve(seed=1, evaluations=60)
    assert answer["value"] > answer["random_play"] + 0.1


@pytest.mark.slow
def test_the_operator_learns_to_alarm_on_leaks():
    answer = pipeline.pipeline_operations().solve(seed=1, evaluations=1000)
    assert answer["value"] > 0.7
    assert answer["leaks_alarmed"] > answer["false_alarms"] + 0.2


@pytest.mark.parametrize(("nodes", "walk"), [(7, 9), (13, 36)])
def test_the_length_of_a_random_walk_in_the_maze(nodes, walk):
    table = Maze(nodes).table(1, np.random.default_rng())
    moves = np.eye(nodes - 1)[table.following].mean(axis=1)[:, :-1]
    steps = np.linalg.solve(np.eye(nodes - 2) - moves, np.ones(nodes - 2))
    facts = cs1.cs1(nodes).solve(seed=1, evaluations=1)
    assert steps[table.starts[0]] == pytest.approx(walk) == facts["random_walk"]
    assert facts["fewest_possible"] == walk**0.5


def test_a_rule_that_predicts_more_than_its_successor_is_paid_less():
    system = cs1.CS1(RuleString(2), resources=2, period=None, seed=1)
    system.genes[:] = [0, 1, 1]
    system.genes[:2], system.predictions[:2] = [[0, 0, 0], [1, 0, 1]], [[8, 0], [2, 0]]
    assert [system.act(np.array(bits), np.ones(2)) for bits in ([0, 0], [0, 1])] == [0, 1]
    system.pay([16, 4])
    assert system.predictions[:2].tolist() == [[(8 + 4) / 2, 0.5], [(2 + 16) / 2, 2]]
    assert system.age[:3].tolist() == [1, 1, 2]


def test_heeding_the_greater_need_fetches_food_twice_as_often(monkeypatch):
    forager, way = cs1.Forager(seed=1, drain=1), [0]

    def act(message, demands):
        way[0] = way[0] if message[:8].any() else int(message[9])
        return way[0]

    monkeypatch.setattr(forager.system, "act", act)
    forager.train(240)
    assert (forager.facts()["value"], forager.facts()["share_to_food"]) == (3, pytest.approx(2 / 3))


@pytest.mark.slow
def test_cs1_beats_a_random_walk_and_seeks_food_more_often_than_water():
    answers = [cs1.cs1().solve(seed=seed, evaluations=700) for seed in range(3)]
    assert np.median([answer["value"] for answer in answers]) < 7.5
    assert np.median([answer["share_to_food"] for answer in answers]) > 0.5


@pytest.mark.slow
def test_sharing_and_restricted_mating_find_planted_schemata():
    planted = ["11111111########", "00000000########"]
    (taxa, shared), (_, plain) = (
        patterns.search_patterns(planted, 3000, n, 1) for n in (True, False)
    )
    assert shared > plain + 1
    assert {condition[:8] for condition in taxa.ranked()} >= {"11111111", "00000000"}


def test_hexagonal_rings_have_six_cells_more_each():
    distances = creature.hex_distance(np.argwhere(np.ones((20, 20))) - 7)
    assert np.bincount(distances)[:6].tolist() == [1, 6, 12, 18, 24, 30]


def test_approaching_and_consuming_earns_what_the_object_is():
    world, meals = creature.World(np.random.default_rng(1)), set()
    for _ in range(60):
        signal = world.sense()
        food, distance = world.food, world.distance
        assert signal[4:8].all() if food else not signal[4:8].any()
        reward = world.act(creature.APPROACH if distance else creature.CONSUME)
        assert (world.distance, reward) == (distance - 1, 0) or not distance
        meals |= set() if distance else {(food, reward)}
    assert meals == {(True, 1), (False, -1)}


@pytest.mark.slow
def test_the_creature_learns_to_make_few_errors():
    runs = (creature.creature().solve(seed=seed, evaluations=6000) for seed in range(4))
    assert any(answer["value"] < 0.35 for answer in runs)


def test_turning_and_doubling_an_image_shift_its_cortex():
    y, x = np.indices((32, 32)) - 15.5
    small, large = ((r <= np.hypot(x, y)) & (np.hypot(x, y) < 2 * r) & (x > 0) for r in (2, 4))
    assert eye_eye.cortex(small).tolist() == [[0] * 4, [1, 0, 0, 1], [0] * 4, [0] * 4]
    assert (eye_eye.cortex(large) == np.roll(eye_eye.cortex(small), 1, axis=0)).all()
    image = np.random.default_rng(1).random((32, 32)) < 0.5
    assert (eye_eye.cortex(np.rot90(image)) == np.roll(eye_eye.cortex(image), -1, axis=1)).all()


def test_the_fewest_moves_are_the_chebyshev_distance_and_are_nearly_learned():
    camera = eye_eye.Camera()
    following, moves = camera.table(1, np.random.default_rng()).following, np.zeros(121)
    for _ in range(10):
        moves[:-1] = 1 + moves[following].min(axis=1)
    assert (moves[:-1] == np.abs(camera.offsets).max(axis=1)).all()
    answer = eye_eye.eye_eye().solve(seed=1)
    assert answer["value"] < 2 * camera.best < answer["random_walk"] / 4
