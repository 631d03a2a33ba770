import numpy as np
import pytest

from panmix import Batch, Failure, Run, Score, Snapshot, maximize, minimize
from panmix_binary import Bits
from panmix_parallel import Islands, Processes
from panmix_real import Choice, Int, Space
from panmix_store import Cache
from small_runs import Counted, ga, outcome, weighted
from specimens.parallel import semi_synchronous


@pytest.mark.parametrize("algorithm", [ga(), semi_synchronous()])
def test_six_bits_are_never_evaluated_twice_and_the_run_ends(algorithm):
    result = maximize(counted := Counted(), Bits(6), algorithm, seed=1, plugins=[Cache()])
    assert len({x.tobytes() for x in counted.x}) == len(counted) == result.evaluations <= 64
    assert (result.stop_reason, result.value) == ("exhausted", 21)


def test_the_search_is_the_same_with_constraints_and_failures():
    def awkward(x):
        return Failure() if x[0] else Score(weighted(x), [x.sum() - 3.0, -1])

    start, counted = [[True] * 6] * 20, Counted(awkward)
    plain, cached = (
        maximize(f, Bits(6), ga(), start=start, generations=30, seed=1, plugins=plugins)
        for f, plugins in ((awkward, []), (counted, [Cache()]))
    )
    assert np.array_equal(cached.history.mean, plain.history.mean, equal_nan=True)
    assert cached.population.feasible.tolist() == plain.population.feasible.tolist()
    assert cached.failures == counted.values.count(Failure()) < plain.failures


def test_options_that_print_alike_are_different_points():
    low, high = (lambda: 0), (lambda: 5)
    space = Space(f=Choice([low, high]), n=Int(1, 3))
    result = maximize(lambda p: p["f"]() + p["n"], space, generations=9, seed=1, plugins=[Cache()])
    assert (result.value, result.evaluations) == (8, 6)


def test_genes_that_decode_alike_are_one_point():
    class Halves(Bits):
        def decode(self, genes):
            return genes[:, :2]

    result = maximize(np.sum, Halves(9), ga(), generations=5, seed=1, plugins=[Cache()])
    assert result.evaluations == 4


@pytest.mark.parametrize("size", [1, 7, 50])
def test_a_full_cache_forgets_and_stays_right(size):
    run = Run(Bits(9), ga(), maximize=True, generations=40, seed=1, plugins=[Cache(size)])
    while not run.done:
        ids, x = run.ask()
        run.tell(ids, list(map(weighted, x)))
    plain = maximize(weighted, Bits(9), ga(), generations=40, seed=1)
    assert run.result().history.mean.tolist() == plain.history.mean.tolist()
    slot = run.context.child("cache")
    assert len(slot.state["keys"]) == len(slot.scratch["index"]) == size < run.evaluations


def test_workers_do_not_change_what_is_forgotten():
    plain, spread = (
        maximize(f, Bits(7), ga(), evaluations=200, seed=1, plugins=[Cache(25)])
        for f in (Batch(lambda x: x @ np.arange(1, 8)), Processes(weighted, 3))
    )
    assert outcome(plain) == outcome(spread)


def test_a_snapshot_carries_the_cache():
    def finish(run, until=150):
        while run.evaluations < until and not run.done:
            ids, x = run.ask(1)
            run.tell(ids, list(map(weighted, x)))
        return run

    def fresh(**options):
        return Run(Bits(10), ga(), evaluations=150, seed=1, plugins=[Cache()], **options)

    saved = Snapshot.from_bytes(finish(fresh(), 93).snapshot().to_bytes())
    assert outcome(finish(fresh(resume=saved)).result()) == outcome(finish(fresh()).result())


@pytest.mark.parametrize("algorithm", [ga(reevaluate=True), Islands([ga(reevaluate=True)])])
def test_it_refuses_to_undo_reevaluation(algorithm):
    with pytest.raises(ValueError, match="undo reevaluate"):
        minimize(weighted, Bits(6), algorithm, plugins=[Cache()])
