import pytest

from panmix._command import main
from panmix_store import read_store


def test_a_named_algorithm_gives_one_answer_for_any_number_of_workers_with_fresh_noise(answer):
    options = "f4", "--algorithm", "sga", "--evaluations", 60, "--seed", 1
    assert answer(*options, "--workers", 1) == answer(*options, "--workers", 3, "--store", "f4.db")
    stored = read_store("f4.db").arrays()
    noise = stored["values"] - (stored["x"] ** 4 * range(1, 31)).sum(axis=1)
    assert len(set(noise.round(9))) == 60


def test_workers_give_a_named_algorithm_the_answer_of_one_process(answer):
    options = "schaffer", "--algorithm", "nsga2", "--evaluations", 150, "--seed", 1
    assert answer(*options, "--workers", 2) == answer(*options)


@pytest.mark.slow
def test_a_seed_fixes_the_defaults_answer_for_a_given_number_of_workers(answer):
    options = "truss", "--evaluations", 150, "--seed", 1, "--workers", 2
    assert answer(*options) == answer(*options)


def test_the_help_says_what_the_number_of_workers_changes(capsys):
    with pytest.raises(SystemExit):
        main(["run", "--help"])
    assert "a seed repeats its answer only for the same N" in " ".join(
        capsys.readouterr().out.split()
    )


@pytest.mark.parametrize(("parts", "workers"), [([], ["--workers", 2]), (["--size", 20], [])])
def test_a_store_goes_on_without_a_seed_and_with_workers(answer, parts, workers):
    first = answer("f1", "--evaluations", 300, "--store", "f1.db", *parts)
    assert answer("f1", "--evaluations", 300, "--store", "f1.db", *parts) == first
    more = answer("f1", "--evaluations", 900, "--store", "f1.db", *workers, *parts)
    assert (more["seed"], more["evaluations"]) == (first["seed"], 900)
    assert more["value"] == read_store("f1.db").value <= first["value"]
    assert read_store("f1.db").evaluations == 900


def test_a_store_of_another_instance_is_refused(answer, tmp_path):
    (sack := tmp_path / "sack.txt").write_text("3 10\n6 5\n7 6\n4 4\n")
    answer("knapsack", sack, "--evaluations", 20, "--store", "sack.db")
    sack.write_text("3 10\n6 5\n9 6\n4 4\n")
    with pytest.raises(ValueError, match=r"cannot resume|has changed"):
        answer("knapsack", sack, "--evaluations", 40, "--store", "sack.db")


@pytest.mark.parametrize("option", [["--workers", 2], ["--store", "a.db"], ["--plot", "a.png"]])
def test_a_problem_with_its_own_method_refuses(answer, option, tmp_path):
    with pytest.raises(ValueError, match=f"multiplexer has its own method.*no {option[0]}"):
        answer("multiplexer", *option)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("problem", ["dilemma(coevolve=True)", "oscillating-knapsack"])
def test_scores_that_depend_on_others_refuse_workers(answer, problem):
    with pytest.raises(ValueError, match="takes no --workers"):
        answer(problem, "--workers", 2)


def test_a_plot_is_saved(answer, tmp_path):
    pytest.importorskip("matplotlib")
    answer("f1", "--evaluations", 200, "--plot", "f1.svg")
    assert "<svg" in (tmp_path / "f1.svg").read_text()


def test_a_bad_plot_is_refused_before_the_run(answer, tmp_path):
    with pytest.raises(ValueError, match="must end in"):
        answer("f1", "--plot", "f1.txt", "--store", "f1.db")
    assert not (tmp_path / "f1.db").exists()


@pytest.mark.parametrize("parts", [["--algorithm", "nsga2"], ["--size", 20]])
def test_several_objectives_get_operators_that_suit(answer, parts):
    front = answer("schaffer", "--evaluations", 1000, "--seed", 1, *parts)["value"]
    assert len(front) > 15
    assert all(a**0.5 + b**0.5 < 2.5 for a, b in front)
