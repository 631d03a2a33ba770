import csv
import io

import numpy as np
import pytest

import panmix
from panmix import Score
from panmix_binary import BitFlip, Bits, Letters, Unsigned
from panmix_operators import Generational, GenerationGap
from panmix_report import Pedigree, PopulationReport, write_history
from small_runs import ga, outcome, weighted


def report(objective, genome, algorithm, every=1, **options):
    plugins = [PopulationReport(every, file := io.StringIO())]
    panmix.maximize(objective, genome, algorithm, seed=1, plugins=plugins, **options)
    return file.getvalue()


class BookPool:
    def select(self, fitness, n, ctx):
        return np.array([0, 1, 1, 3])


class BookCuts:
    arity = 2

    def vary(self, families, ctx):
        for family, cut in zip(families, (4, 2), strict=True):
            family[:, cut:] = family[::-1, cut:].copy()
        return families


def test_the_books_generation_by_hand():
    replacement = Pedigree(Generational(elites=0))
    by_hand = ga(size=4, selection=BookPool(), operators=BookCuts(), replacement=replacement)
    start = [[13], [24], [8], [19]]
    assert report(lambda x: x[0] ** 2, Unsigned([5]), by_hand, start=start, generations=1) == (
        "Generation 0                 |  Generation 1\n"
        "#  string   x  value         |  #  parents  string   x  value\n"
        "1   01101  13    169         |  1      1 2   01100  12    144\n"
        "2   11000  24    576         |  2      2 1   11001  25    625\n"
        "3   01000   8     64         |  3      2 4   11011  27    729\n"
        "4   10011  19    361         |  4      4 2   10000  16    256\n"
        "max 576  mean 292.5  min 64  |  max 729  mean 438.5  min 144\n\n"
    )


def test_the_books_crossing_sites_are_among_those_shown():
    replacement = Pedigree(Generational(elites=0))
    by_hand = ga(size=4, selection=BookPool(), operators=BookCuts(), replacement=replacement)
    options = {"start": [[13], [24], [8], [19]], "generations": 1}
    plugins = [PopulationReport(file=(file := io.StringIO()), sites=True)]
    panmix.maximize(sum, Unsigned([5]), by_hand, plugins=plugins, **options)
    rows = [line.split("|")[1].split()[3:5] for line in file.getvalue().splitlines()[2:6]]
    assert rows == [["3-4", "0"], ["3-4", "0"], ["2-3", "0"], ["2-3", "0"]]


def test_survivors_and_clones_point_at_the_row_that_has_their_string():
    clones = ga(size=8, operators=BitFlip(rate=0), replacement=Pedigree(GenerationGap(0.5)))
    rows = [
        line.split("|") for line in report(sum, Bits(30), clones, generations=1).split("\n")[2:10]
    ]
    strings = dict(left.split()[:2] for left, _ in rows)
    assert sum("=" in right for _, right in rows) == 4
    assert all(strings[right.split()[-3]] == right.split()[-2] for _, right in rows)


def test_a_pedigree_leaves_the_run_as_it_was():
    plain, noted = (
        panmix.minimize(weighted, Bits(20), ga(replacement=each), generations=5, seed=1)
        for each in (Generational(3), Pedigree(Generational(3)))
    )
    assert outcome(plain) == outcome(noted)


def test_every_third_generation_without_parents():
    text = report(sum, Bits(200), ga(), every=3, generations=7)
    assert [line.split()[-1] for line in text.splitlines() if "Gen" in line] == ["3", "6"]
    assert "parents" not in text and "... " in text


def test_failed_and_infeasible_rows_say_so_and_symbols_stay_text():
    def objective(x):
        return np.nan if x[0] == "a" else Score(1, [float(x[1] == "a")])

    text = report(objective, Letters(2, ["a", "\x1b[2J"]), ga(operators=[]), generations=1)
    assert "failed" in text and "1 (infeasible)" in text
    assert r"\x1b[2J" in text and "\x1b" not in text


def test_a_path_is_not_a_file():
    with pytest.raises(ValueError, match="file must be an open text file, got 'out'"):
        PopulationReport(file="out")


def written(result, folder):
    write_history(result, folder / "history.csv")
    return list(csv.DictReader((folder / "history.csv").read_text().splitlines()))


def test_history_keeps_every_digit(tmp_path):
    result = panmix.minimize(lambda x: weighted(x) / 7, Bits(20), ga(), evaluations=70, seed=1)
    rows = written(result, tmp_path)
    assert [row["generation"] for row in rows] == ["0", "1", "2", "3"]
    for name in ("evaluations", "best", "mean", "online", "offline"):
        assert [float(row[name]) for row in rows] == getattr(result.history, name).tolist()


class Flat:
    multiobjective = True

    def transform(self, fitness, population, ctx):
        return fitness


def test_history_of_two_objectives_with_nothing_feasible(tmp_path):
    options = {"objectives": 2, "generations": 0}
    result = panmix.minimize(lambda x: Score([3, 5], [1]), Bits(4), ga(fitness=Flat()), **options)
    (row,) = written(result, tmp_path)
    assert (row["best_1"], row["mean_1"], row["mean_2"], row["online_2"]) == (
        "",
        "3.0",
        "5.0",
        "5.0",
    )
