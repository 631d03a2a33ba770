import io
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from panmix import Mutation, Run, Score, Snapshot, describe, minimize
from panmix_binary import Bits
from panmix_operators import Window
from small_runs import ga, outcome, weighted


def limited(x):
    return Score(weighted(x), [3 - x.sum()]) if x[:3].any() else np.nan


def play(run, calls=10**9, seed=0):
    """Answer in shuffled parts, with some candidates always out."""
    rng, out = np.random.default_rng(seed), []
    while calls and not run.done:
        out += zip(*run.ask(int(rng.integers(1, 9))), strict=True)
        number, x = out.pop(rng.integers(len(out)))
        run.tell(number, limited(x))
        calls -= 1
    return run


def start(**options):
    return Run(Bits(12), ga(size=7, fitness=Window()), **{"evaluations": 66, "seed": 1} | options)


@given(st.integers(0, 100))
def test_answers_in_parts_and_any_order_equal_minimize(seed):
    whole = minimize(limited, Bits(12), ga(size=7, fitness=Window()), evaluations=66, seed=1)
    assert outcome(play(start(), seed=seed).result()) == outcome(whole)


@given(st.integers(0, 66), st.integers(0, 30))
def test_a_snapshot_at_any_moment_resumes_exactly(first, second):
    run = play(start(), first)
    for calls in (0, second, 10**9):
        run = play(start(seed=None, resume=Snapshot.from_bytes(run.snapshot().to_bytes())), calls)
    assert outcome(run.result()) == outcome(play(start()).result())


def test_a_larger_budget_continues():
    longer = play(start(evaluations=100, resume=play(start()).snapshot()))
    assert outcome(longer.result()) == outcome(play(start(evaluations=100)).result())


def test_ten_generations_equal_four_a_new_process_and_six_more(tmp_path):
    play(start(evaluations=None, generations=4)).snapshot().save(path := tmp_path / "run.npz")
    script = (
        f"import sys; sys.path[:0] = {[str(p) for p in Path(__file__).parents[:2]]}\n"
        "from test_ask_tell import *\n"
        "run = start(evaluations=None, generations=10, resume=Snapshot.load(sys.argv[1]))\n"
        "print(outcome(play(run).result()))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, path], text=True)
    assert printed.strip() == str(outcome(play(start(evaluations=None, generations=10)).result()))


def test_candidates_that_were_out_can_be_told_after_a_resume():
    ids, x = (run := start()).ask(3)
    resumed = start(resume=run.snapshot())
    resumed.tell(ids, list(map(limited, x)))
    assert resumed.ask()[0].tolist() == [3, 4, 5, 6]


def test_scores_stay_with_their_candidates_when_an_operator_has_changed():
    def begin(rate, **options):
        flips = Mutation(lambda x, rng: x ^ (rng.random(len(x)) < rate))
        return Run(Bits(30), ga(operators=flips), generations=1, seed=1, **options)

    run = begin(0.1)
    for count in (20, 8):
        ids, x = run.ask(count)
        run.tell(ids, list(map(weighted, x)))
    out, x = run.ask(5)
    for rate in (0.3, 0.5):
        run = begin(rate, resume=run.snapshot())
        assert not run.done
    run.tell(out, list(map(weighted, x)))
    ids, x = run.ask()
    run.tell(ids, list(map(weighted, x)))
    last = run.result().population
    assert (run.generations, last.values.tolist()) == (1, list(map(weighted, last.x)))


class Refilling:
    """Asks for two batches in a generation, from one array."""

    def __init__(self, size):
        self.genes = np.empty((size, 12), bool)

    def start(self, ctx):
        for _ in range(2):
            self.genes[:] = ctx.genome.sample(len(self.genes), ctx.rng)
            scored = yield self.genes
        return scored.best(len(scored))

    def step(self, population, ctx):
        return self.start(ctx)


def refilling(size, **options):
    return Run(Bits(12), Refilling(size), evaluations=10, seed=1, **options)


def test_an_algorithm_that_refills_its_array_resumes_exactly():
    resumed = refilling(5, resume=play(refilling(5), 7).snapshot())
    assert outcome(play(resumed).result()) == outcome(play(refilling(5)).result())


def test_a_replay_with_other_batches_loses_nothing_and_says_so(caplog):
    before = play(refilling(5), 7)
    other = refilling(4, resume=before.snapshot())
    assert (other.done, other.evaluations) == (False, 7)
    assert other.result().value == before.result().value
    assert "takes another course" in caplog.text
    assert play(other).result().evaluations == 10


def test_no_more_is_handed_out_than_the_budget_allows():
    run = start(evaluations=5)
    assert [len(run.ask(2)[0]) for _ in range(4)] == [2, 2, 1, 0]
    run.tell(range(5), [1, 2, 3, 4, 5])
    assert (run.done, run.ask()[1].shape, run.result().value) == (True, (0, 12), 1)


def test_the_result_can_be_read_in_the_middle_of_a_generation():
    run = start()
    with pytest.raises(ValueError, match="no result yet"):
        run.result()
    run.tell(run.ask(2)[0], [4, 2])
    assert (run.result().value, run.result().evaluations, run.result().stop_reason) == (2, 2, None)


@pytest.mark.parametrize(
    ("ids", "scores"),
    [([0], [1]), ([1, 1], [1, 1]), ([7], [1]), ([-1], [1]), ([1.0], [1]), ([1, 2], [1])],
)
def test_a_bad_tell_is_refused_and_changes_nothing(ids, scores):
    run = start()
    run.ask()
    run.tell(0, 5.0)
    with pytest.raises(ValueError, match=r"ids|must return"):
        run.tell(ids, scores)
    assert (run.evaluations, run.trials.missing) == (1, 6)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda s: start(seed=2, resume=s), "seed=1"),
        (lambda s: start(maximize=True, resume=s), "to minimize"),
        (lambda s: Run(Bits(13), ga(), resume=s), r"Bits\(length=12\)"),
        (lambda s: Run(Bits(12), ga(), resume=s), "size=7"),
    ],
)
def test_a_snapshot_of_another_run_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make(play(start(), 10).snapshot())


def test_damaged_newer_and_pickled_snapshots_are_refused():
    def archive(version, *arrays):
        header = json.dumps({"format": version, "tree": {}}).encode()
        np.savez(file := io.BytesIO(), *arrays, json=np.frombuffer(header, np.uint8))
        return file.getvalue()

    sound = play(start(), 10).snapshot().to_bytes()
    for data in (b"", b"text", sound[:-40], archive(1, np.array([{}]))):
        with pytest.raises(ValueError, match="not a panmix snapshot, or it is damaged"):
            Snapshot.from_bytes(data)
    with pytest.raises(ValueError, match="newer format 3"):
        Snapshot.from_bytes(archive(3))


def test_a_snapshot_with_any_byte_changed_is_refused_or_unharmed():
    rng, snapshot = np.random.default_rng(1), play(start(), 10).snapshot()
    sound = snapshot.to_bytes()
    for place in rng.integers(len(sound), size=int(os.environ.get("PANMIX_DRAWS", "150"))):
        damaged = bytearray(sound)
        damaged[place] ^= int(rng.integers(1, 256))
        try:
            read = Snapshot.from_bytes(bytes(damaged))
        except ValueError as error:
            assert "damaged" in str(error)
        else:
            assert describe(read) == describe(snapshot)


def test_threads_can_share_a_run():
    run = Run(Bits(30), ga(), evaluations=3000, seed=1)

    def work(_):
        while not run.done:
            ids, x = run.ask(1)
            run.tell(ids, list(map(weighted, x))) if len(ids) else time.sleep(1e-4)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(work, range(4)))
    finally:
        sys.setswitchinterval(interval)
    assert outcome(run.result()) == outcome(
        minimize(weighted, Bits(30), ga(), evaluations=3000, seed=1)
    )
