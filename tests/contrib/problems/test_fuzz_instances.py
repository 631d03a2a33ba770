import numpy as np
import pytest

from damaged_text import survivors
from panmix_problems.flowshop import flowshop
from panmix_problems.knapsack import knapsack
from panmix_problems.qap import qap


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (qap, "A title\n2\n\n0 1\n0 0\n\n0 2\n7 0\n"),
        (flowshop, "jobs, machines:\n3 2 873654221\ntimes:\n1 4 2\n5 1 2\n"),
        (flowshop, "3 2\n0 1 1 5\n0 4 1 1\n0 2 1 2\n"),
        (knapsack, "3 10\n6 5\n7.5 6\n4 4\n1 0 1\n"),
    ],
)
def test_a_damaged_file_is_refused_or_can_be_scored(tmp_path, read, text):
    rng = np.random.default_rng(1)
    for problem in survivors(read, text, tmp_path / "file"):
        x = problem.genome.decode(problem.genome.sample(2, rng))
        assert np.isfinite(problem.objective.function(x)).all()


@pytest.mark.parametrize("read", [qap, flowshop, knapsack])
@pytest.mark.parametrize(
    ("filler", "times", "cause"),
    [("1", 10**6, "not a number"), ("1 1\n", 10**6, "more"), ("1 ", 3 * 10**6, "limit")],
)
def test_a_flood_is_refused_at_once(tmp_path, read, filler, times, cause):
    (tmp_path / "file").write_text("2 2\n1 " + "1\n" * (cause == "more") + filler * times + "x")
    with pytest.raises(ValueError, match=cause):
        read(tmp_path / "file")
