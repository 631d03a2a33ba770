"""Names, directions and extras in each kind of report, and genomes from elsewhere."""

import csv
import io

import numpy as np
import pytest
from matplotlib.figure import Figure

import panmix
import panmix_report as report
from panmix import Score
from panmix_binary import Bits
from panmix_real import Choice, Float, Int, Space
from panmix_report._status import status_line

ODD = "=$\\bad$\x1b[2J[red]"
SPACE = Space(ribs=Int(1, 4), alloy=Choice(["@tin", "steel;-1+1"]))
GOALS = {ODD: "min", "life": "max"}


def design(p):
    extras = {"+note": "=1+1", "modes": np.arange(2000) * p["ribs"]}
    return Score({ODD: p["ribs"], "life": 10 * p["ribs"]}, {"sag": -1}, {"fit": 0}, extras)


def search(*plugins):
    return panmix.minimize(design, SPACE, objectives=GOALS, generations=1, seed=1, plugins=plugins)


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_the_progress_bar_names_the_first_objective_in_its_own_sign(monkeypatch):
    monkeypatch.setenv("COLUMNS", "140")
    run = panmix.Run(SPACE, objectives=GOALS, evaluations=9)
    run.tell(run.ask(2)[0], [[7, 1], [3, 2]])
    assert r"best =$\bad$\x1b[2J[red] 3 " in status_line(run, io.StringIO())


def test_the_population_report_has_a_column_for_each_name():
    search(report.PopulationReport(file=(file := io.StringIO())))
    headings, first = (line.split("|")[0].split() for line in file.getvalue().splitlines()[1:3])
    assert headings[3:] == [r"=$\bad$\x1b[2J[red]", "life", "sag", "fit", "+note", "modes"]
    ribs = int(first[3].removeprefix("ribs="))
    assert first[5:10] == [str(ribs), str(10 * ribs), "-1", "0", "=1+1"]
    assert "\x1b" not in file.getvalue()


def test_csv_has_names_and_whole_arrays_and_no_formula(tmp_path):
    report.write_history(result := search(), path := tmp_path / "out.csv")
    row = list(csv.DictReader(path.read_text().splitlines()))[-1]
    assert (row[r"best_=$\bad$\x1b[2J[red]"], row["best_life"]) == ("1.0", "40.0")
    report.write_solutions(result.population, path)
    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert {row["alloy"] for row in rows} == {"'@tin", "steel;'-1+1"}
    assert (rows[0]["'+note"], rows[0]["sag"], rows[0]["fit"]) == ("'=1+1", "-1.0", "0.0")
    assert rows[0]["modes"].count(",") == 1999
    assert "\x1b" not in path.read_text()


def test_plots_take_their_labels_from_the_names(ax):
    label = r"=\$\bad\$\x1b[2J[red]"
    report.plot_front(search(), ax=ax)
    assert (ax.get_xlabel(), ax.get_ylabel()) == (label, "life")
    assert sorted(ax.lines[0].get_xydata().tolist()) == [[k, 10 * k] for k in (1, 2, 3, 4)]
    single = panmix.maximize(lambda p: {ODD: p["ribs"]}, SPACE, evaluations=5)
    assert report.plot_convergence([single], ax=ax).get_ylabel() == f"{label}, best so far"
    ax.figure.draw_without_rendering()


def test_fronts_whose_objectives_differ_in_order_are_not_overlaid(ax):
    other = panmix.minimize(design, SPACE, objectives=["life", ODD], evaluations=9)
    with pytest.raises(ValueError, match="different objectives"):
        report.plot_front({"a": search(), "b": other}, ax=ax)


@pytest.mark.parametrize(("maximize", "best"), [(False, 1), (True, 3)])
def test_a_comparison_over_mixed_directions_goes_by_maximize(maximize, best):
    options = {"objectives": GOALS, "maximize": maximize, "measure": lambda result: result.seed}
    comparison = report.compare(
        design, SPACE, {"a": panmix.GA(size=4)}, evaluations=9, seeds=3, **options
    )
    assert comparison.standings[0].best == best


class Point:
    def __init__(self, east, north):
        self.east, self.north = east, north


class Field:
    traits, bounds = ("reals",), ((0.0, 1.0), (10.0, 20.0))

    def sample(self, n, rng):
        return rng.uniform(*np.transpose(self.bounds), (n, 2))

    def decode(self, genes):
        return [Point(*row) for row in genes.tolist()]

    def encode(self, x):
        return np.array([[point.east, point.north] for point in x])


def test_a_genome_of_objects_has_a_landscape_and_a_report(ax):
    def height(point):
        return point.east

    plugins = [report.PopulationReport(file=(file := io.StringIO()))]
    result = panmix.minimize(height, Field(), panmix.GA(size=4), generations=1, plugins=plugins)
    report.plot_landscape(height, Field.bounds, result, samples=100, ax=ax)
    assert np.array_equal(ax.lines[0].get_xydata(), result.population.genes)
    lowest = ax.collections[0].get_paths()[0].get_extents()
    assert (lowest.x0, lowest.y0, lowest.y1) == (0, 10, 20) and lowest.x1 < 0.1
    assert "Point(east=0." in file.getvalue()


def test_a_space_has_a_landscape_in_its_own_units(ax):
    space, point = Space(rate=Float(1, 100, log=True), ribs=Int(1, 4)), {"rate": 10.0, "ribs": 2}
    report.plot_landscape(lambda p: p["rate"] * p["ribs"], space, [point], samples=100, ax=ax)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("rate", "ribs")
    assert ax.lines[0].get_xydata()[0] == pytest.approx([10, 2])
    assert ax.get_xlim() == pytest.approx((1, 100))


@pytest.mark.parametrize("shape", [(), (2, 3)])
def test_each_bit_of_any_shape_is_a_locus(shape):
    class Pixels(Field):
        traits = ()

        def sample(self, n, rng):
            return rng.random((n, *shape)) < 0.5

        def decode(self, genes):
            return genes

    plugins, ga = [report.AlleleFrequencies()], panmix.GA(size=8, operators=[])
    result = panmix.maximize(np.sum, Pixels(), ga, generations=0, plugins=plugins)
    assert np.array_equal(plugins[0].shares[0], result.population.genes.mean(axis=0).ravel())


def test_a_dominance_map_holds_no_alleles():
    diploid = pytest.importorskip("panmix_diploid")
    genome, plugins = diploid.EvolvingDominance(Bits(5)), [report.AlleleFrequencies()]
    result = panmix.maximize(sum, genome, generations=0, seed=1, plugins=plugins)
    assert np.allclose(plugins[0].shares[0], result.population.genes[:, :2].mean(axis=(0, 1)))
