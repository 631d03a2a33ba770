import json
import math

import pytest

from panmix import Score
from panmix._command import main
from panmix_problems import Problem
from panmix_problems._output import as_json, as_text
from panmix_real import Real


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        try:
            status = main(["run", *arguments])
        except SystemExit as exit:
            status = exit.code
        return status, *capsys.readouterr()

    return call


def test_json_has_the_answer_and_repeats_from_its_seed(run):
    first = json.loads(run("f4", "--evaluations", "333", "--json")[1])
    assert (first["evaluations"], first["feasible"], len(first["x"])) == (333, True, 30)
    assert (
        json.loads(run("f4", "--evaluations=333", "--json", f"--seed={first['seed']}")[1]) == first
    )


def test_a_file_is_solved_and_the_answer_is_readable(command, tmp_path):
    (tmp_path / "sack").write_text("3 10\n6 5\n7.5 6\n4 4\n")
    lines = command("run", "knapsack", "--evaluations", 100, "sack").stdout.splitlines()
    assert {"value 11.5", "items 1 2", "feasible yes"} <= {" ".join(line.split()) for line in lines}


@pytest.mark.parametrize(
    ("arguments", "evaluations"),
    [
        (["--algorithm", "sga"], 90),
        (["--algorithm", "SGA(size=10)", "--selection", "tournament(3)"], 30),
        (["--size", "8", "--operator", "one-of([uniform, bit-flip(rate=0.1)], [1, 2])"], 24),
        (["--algorithm", "ga", "--size", "8", "--replacement", "steady-state"], 12),
        (["--size", "8", "--fitness", "window", "--fitness", "ranking"], 24),
    ],
)
def test_components_are_taken_by_name(run, arguments, evaluations):
    answer = json.loads(run("f1", "--generations", "2", "--json", *arguments)[1])
    assert answer["evaluations"] == evaluations


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["trus"], "Did you mean 'truss'"),
        (["knapsack"], "needs a file"),
        (["knapsack", "absent"], "No such file"),
        (["knapsack", "."], "directory"),
        (["truss", "file"], "reads no file"),
        (["truss", "--evaluations", "0"], "evaluations must be"),
        (["truss", "--evaluations", "many"], "invalid int"),
        (["truss", "--seed", "-1"], "--seed must be"),
        (["truss", "--operator", "bit-flip(rat=1)"], "bit-flip(rate): got an unexpected"),
        (["truss", "--operator", "bit-flip(2)"], "probability"),
        (["truss", "--operator", "bit-flip(0.1"], "cannot read"),
        (["truss", "--operator", "bit-flip(open('x', 'w'))"], "no component is called 'open'"),
        (["truss", "--operator", "bit-flip(().__class__)"], "neither a literal nor a component"),
        (["truss", "--operator", "bit-flip({[1]: 2})"], "neither a literal nor a component"),
        (["truss", "--operator", f"bit-flip({'-' * 9000}1)"], "nested too deeply"),
        (["\x1b[2J"], r"\x1b[2J"),
    ],
)
def test_mistakes_get_one_clear_line(run, arguments, message):
    status, out, err = run(*arguments)
    assert (status, out) == (2, "")
    assert message in err


def test_names_of_objectives_and_constraints_are_printed(run):
    answer = json.loads(run("truss", "--evaluations", "200", "--json")[1])
    assert answer["objectives"] == ["weight"]
    assert answer["constraints"]["stress_10"] == pytest.approx(
        abs(answer["stresses"][9]) / 25e3 - 1
    )
    text = run("timetable", "--evaluations", "20")[1]
    assert "faults" in text and "clashes=" in text


def test_a_named_front_lists_the_constraints_of_each_point():
    def beam(x):
        return Score(
            {"mass\x1b": x[0], "life": x[0]}, {"sag": 0.5 - x[0]}, extras={"odd": math.nan}
        )

    goals = {"mass\x1b": "min", "life": "max"}
    problem = Problem(objective=beam, genome=Real([(0, 1)]), objectives=goals)
    answer = problem.answer(problem.solve(evaluations=100, seed=1))
    assert r"mass\x1b, life" in as_text(answer)
    answer = json.loads(as_json(answer))
    assert [row["sag"] for row in answer["constraints"]] == [0.5 - x for [x] in answer["x"]]
    assert answer["extras"][0] == {"odd": None}
