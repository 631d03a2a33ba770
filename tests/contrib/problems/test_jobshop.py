import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from panmix._command import main
from panmix_problems._gantt import gantt
from panmix_problems.jobshop import JobShop, jobshop, read_jobshop

PAIRS = "# two jobs\n2 3\n0 3 1 2 2 2\n1 4 2 1 0 5\n"
BLOCKS = "Nb of jobs, Nb of Machines\n2 3 77 88\nTimes\n3 2 2\n4 1 5\nMachines\n1 2 3\n2 3 1\n"


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "shop").write_text(text)
        return tmp_path / "shop"

    return write


@given(st.integers(1, 5), st.integers(1, 4), st.integers(0, 999))
def test_each_step_starts_at_the_first_free_hour(jobs, steps, seed):
    rng = np.random.default_rng(seed)
    shop = JobShop(rng.integers(3, size=(jobs, steps)), rng.integers(1, 6, (jobs, steps)) * 1.0)
    order = rng.permutation(np.arange(jobs).repeat(steps))
    busy, ready, starts = np.zeros((3, 200), bool), [0] * jobs, [[] for _ in range(jobs)]
    for job in order:
        at = job, len(starts[job])
        hours, time = busy[shop.machines[at]], int(shop.times[at])
        start = next(t for t in range(ready[job], 200) if not hours[t : t + time].any())
        hours[start : start + time], ready[job] = True, start + time
        starts[job].append(start)
    assert shop.starts(order[None]).tolist() == [starts]
    assert shop.makespans(order[None]).tolist() == [max(ready)]
    assert shop.lower_bound <= max(ready)


@pytest.mark.parametrize("text", [PAIRS, BLOCKS, "2 3\n1 3 2 2 3 2\n2 4 3 1 1 5", BLOCKS + PAIRS])
def test_layouts(file, text):
    shop = read_jobshop(file(text))
    assert shop.machines.tolist() == [[0, 1, 2], [1, 2, 0]]
    assert shop.times.tolist() == [[3, 2, 2], [4, 1, 5]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PAIRS.replace("0 5", "3 5"), "line 4: each job must visit"),
        (PAIRS.replace("0 3 1 2 2 2", "3 0 2 1 2 2"), "line 3: each job must visit"),
        (PAIRS.replace(" ", ","), "line 2: '2,3' is not a number.*put spaces between"),
        (PAIRS.replace(" 0 5", ""), "line 4: expected 6 numbers"),
        (BLOCKS.partition("Machines\n1")[0], "0 of its 2 jobs' machines"),
    ],
)
def test_damage_is_named(file, text, cause):
    with pytest.raises(ValueError, match=cause):
        read_jobshop(file(text))


def test_an_order_must_hold_every_step(file):
    with pytest.raises(ValueError, match="each of the 2 jobs 3 times"):
        read_jobshop(file(PAIRS)).starts(np.array([[0, 0, 0, 0, 1, 1]]))


def test_the_command_solves_and_draws(file, tmp_path, capsys):
    plot = tmp_path / "gantt.svg"
    main(["run", "jobshop", str(file(PAIRS)), "--evaluations=99", "--json", f"--plot={plot}"])
    answer = json.loads(capsys.readouterr().out)
    assert (answer["objectives"], answer["value"]) == (["makespan"], 10)
    assert answer["starts"] == [[0, 4, 6], [0, 4, 5]]
    assert answer["lower_bound"] == 10 <= answer["random_orders"]
    assert "Makespan 10" in plot.read_text()


def test_each_bar_lies_where_its_step_runs():
    [ax] = gantt(np.array([[1, 0]]), np.array([[0.0, 4.0]]), np.array([[3.0, 2.0]])).axes
    boxes = [bar.get_extents() for bar in ax.collections[0].get_paths()]
    assert [(b.x0, b.x1, round(b.intervaly.mean())) for b in boxes] == [(0, 3, 1), (4, 6, 0)]


def test_the_default_comes_close_on_a_public_instance(data):
    problem = jobshop(data / "jobshop" / "ft06")
    assert 55 <= problem.solve(evaluations=3000, target=57, seed=1).value <= 57
    assert problem.shop.lower_bound == 52
