import numpy as np
import pytest

from benchmarks.fronts import book_plans, book_problems, cases, coverage, our_front
from panmix_multiobjective import igd
from panmix_problems.fronts import dtlz, kursawe, schaffer, zdt


def values(problem, x):
    return problem.objective.function(np.array(x, float))


def test_worked_values():
    assert values(schaffer(), [[3]]).tolist() == [[9, 1]]
    assert values(kursawe(), [[0, 0, 0]]).tolist() == [[-20, 0]]
    assert values(zdt(1, variables=2), [[0.4, 1]])[0] == pytest.approx([0.4, 8])
    assert values(dtlz(1, variables=3), [[0.2, 0.25, 0.5]])[0] == pytest.approx([0.025, 0.075, 0.4])


@pytest.mark.parametrize(
    "name", [f"zdt{k}" for k in (1, 2, 3, 4, 6)] + [f"dtlz{k}" for k in range(1, 8)]
)
def test_the_functions_agree_with_another_implementation(name):
    problems, number = pytest.importorskip("pymoo.problems"), int(name[-1])
    ours = zdt(number) if name.startswith("zdt") else dtlz(number, objectives=4)
    sizes = {"n_var": len(ours.genome.bounds), "n_obj": 4} if name.startswith("dtlz") else {}
    theirs, x = problems.get_problem(name, **sizes), ours.genome.sample(9, np.random.default_rng(1))
    assert values(ours, x) == pytest.approx(theirs.evaluate(x))
    assert np.array_equal(ours.genome.bounds, np.transpose(theirs.bounds()))


@pytest.mark.parametrize(
    ("name", "most"),
    [("ZDT3", 0.006), ("Kursawe", 0.041), ("DTLZ2.3D", 0.067)],
)
def test_the_default_reaches_the_published_fronts(name, most, data):
    problem, true = next(case[1:] for case in cases() if case[0] == name)
    assert igd(our_front(problem, 12_500, seed=1), true) < most


@pytest.mark.parametrize(("title", "plan"), [("hollow F2", "VEGA"), ("F2", "VEGA by tournaments")])
@pytest.mark.slow
def test_vega_neglects_the_middle_where_ranking_does_not(title, plan):
    problem, plans = book_problems()[title], book_plans()
    assert coverage(problem, plans[plan], 4)[0] < 0.15
    middle, tenths = coverage(problem, plans["ranking with sharing"], 4)
    assert middle > 0.35 and tenths == 10


def test_the_command_prints_the_front(answer):
    front = answer("schaffer", "--evaluations", 1100, "--seed", 1)
    assert len(front["x"]) > 50 and np.allclose(values(schaffer(), front["x"]), front["value"])


@pytest.mark.parametrize(
    "make", [lambda: zdt(5), lambda: zdt(1, 1), lambda: dtlz(8), lambda: dtlz(2, 5, variables=4)]
)
def test_bad_arguments_are_refused(make):
    with pytest.raises(ValueError, match="must be"):
        make()
