import sys

import attrs
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import panmix
import panmix_report as report
from panmix import Batch, History, Score
from panmix_binary import Bits, FixedPoint, Letters
from small_runs import ga, weighted

RESULT = panmix.minimize(weighted, Bits(12), ga(), generations=5, seed=1)
SQUARE = [(0, 0), (1, 0), (1, 1), (0, 1)]


@pytest.fixture
def ax():
    return Figure().add_subplot()


def went(evaluations, best):
    return attrs.evolve(
        RESULT, history=lambda: History(np.array(evaluations), *[np.array(best, float)] * 4)
    )


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def several(count):
    class First:
        multiobjective = True

        def transform(self, fitness, population, ctx):
            return fitness

    def objective(x):
        return [weighted(x), -weighted(x), *x[: count - 2]]

    return panmix.minimize(objective, Bits(8), ga(fitness=First()), objectives=count, generations=1)


def test_one_run_shows_its_best_and_mean_in_a_new_figure():
    ax = report.plot_convergence(RESULT)
    pyplot.close(ax.figure)
    assert legend(ax) == ["best so far", "population mean"]
    assert np.array_equal(ax.lines[1].get_data(), (RESULT.history.evaluations, RESULT.history.mean))


def test_seeds_meet_at_equal_evaluations_and_a_run_without_a_value_counts_as_worst(ax):
    runs = [went([10, 30], [9, 1]), went([20], [5]), went([10, 40], [np.nan, 3])]
    report.plot_convergence(runs, ax=ax)
    np.testing.assert_equal(ax.lines[0].get_data(), ([10, 20, 30, 40], [np.nan, 9, 5, 3]))
    assert len(ax.collections) == 1


@pytest.mark.parametrize(
    ("best", "scale"), [([9, 1], "linear"), ([9, 1e-3], "log"), ([9, -1e-3], "linear")]
)
def test_the_scale_suits_the_values(ax, best, scale):
    assert report.plot_convergence([went([1, 2], best)], ax=ax).get_yscale() == scale


def test_names_are_neither_formulas_nor_hidden(ax):
    report.plot_convergence({r"$\bad$": RESULT, "_x": [RESULT]}, "online", ax=ax)
    ax.figure.draw_without_rendering()
    assert legend(ax) == [r"\$\bad\$", "_x"]


def test_a_front_of_two_is_points(ax):
    result = several(2)
    report.plot_front(result, ["cost", "mass"], ax=ax)
    assert np.array_equal(ax.lines[0].get_xydata(), result.front.values)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("cost", "mass")


def test_many_objectives_each_get_their_own_scale(ax):
    report.plot_front([[0, 10, 7, 1], [2, 30, 7, 0], [1, 15, 7, 0]], ax=ax)
    assert ax.lines[2].get_ydata().tolist() == [0.5, 0.25, 0.5, 0]
    assert [text.get_text() for text in ax.texts[2:4]] == ["10", "30"]


def test_allele_frequencies_are_those_of_the_latest_run(ax):
    alleles = report.AlleleFrequencies()
    for generations in (5, 3):
        result = panmix.maximize(sum, Bits(6), ga(), generations=generations, plugins=[alleles])
    shown = report.plot_alleles(alleles, ax=ax).images[0].get_array()
    assert shown.shape == (6, 4)
    assert np.array_equal(shown[:, -1], result.population.genes.mean(axis=0))
    with pytest.raises(ValueError, match="genes are bits, got Letters"):
        panmix.maximize(sum, Letters(6, 3), ga(operators=[]), plugins=[alleles])


def test_a_population_sits_on_its_curve_and_the_infeasible_part_is_pale(ax):
    report.plot_landscape(lambda x: Score(x[0] ** 2, x[0] - 2), [(0, 3)], [0.5], samples=4, ax=ax)
    whole, feasible, population = (line.get_ydata() for line in ax.lines)
    np.testing.assert_equal(
        [whole, feasible, population], [[0, 1, 4, 9], [0, 1, 4, np.nan], [0.25]]
    )


def test_a_landscape_of_two_variables_keeps_them_on_their_axes(ax):
    bounds, objective = [(0, 1), (10, 20)], Batch(lambda x: x[:, 0])
    result = panmix.minimize(objective, FixedPoint(bounds, bits=4), ga(), generations=1)
    report.plot_landscape(objective, bounds, result, samples=100, ax=ax)
    assert np.array_equal(ax.lines[0].get_xydata(), result.population.x)
    lowest = ax.collections[0].get_paths()[0].get_extents()
    assert (lowest.x0, lowest.y0, lowest.y1) == (0, 10, 20) and lowest.x1 < 0.1


def test_a_tour_is_closed(ax):
    drawn = report.plot_tour([2, 0, 1, 3], SQUARE, ax=ax).lines[0].get_xydata()
    assert drawn.tolist() == [[1, 1], [0, 0], [1, 0], [0, 1], [1, 1]]


def test_learning_is_a_moving_and_a_running_share(ax):
    recent, overall = report.plot_learning([0, 0, 1, 1], window=2, ax=ax).lines
    assert recent.get_xydata().tolist() == [[2, 0], [3, 0.5], [4, 1]]
    assert overall.get_ydata().tolist() == [0, 1 / 3, 0.5]


@pytest.mark.parametrize(
    ("result", "coordinates", "text"),
    [
        (RESULT, None, "population mean"),
        (several(3), None, "f3"),
        (several(5), None, "f5"),
        (attrs.evolve(RESULT, x=np.arange(4), value=4.0), SQUARE, "4 cities, length 4"),
    ],
)
def test_save_plot_picks_the_picture(tmp_path, result, coordinates, text):
    report.save_plot(result, tmp_path / "run.SVG", coordinates)
    assert text in (tmp_path / "run.SVG").read_text()
    assert not pyplot.get_fignums()


def test_check_plot_gives_advice(tmp_path, monkeypatch):
    (tmp_path / "folder.png").mkdir()
    for name, advice in ("a", "must end in"), ("no/a.png", "create it"), ("folder.png", "another"):
        with pytest.raises(ValueError, match=advice):
            report.check_plot(tmp_path / name)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match="pip install matplotlib"):
        report.check_plot(tmp_path / "a.png")


@pytest.mark.parametrize(
    ("plot", "arguments", "message"),
    [
        (report.plot_convergence, [several(2)], "use plot_front"),
        (report.plot_convergence, [RESULT, "worst"], "measure must be one of"),
        (report.plot_convergence, [{}], "nothing to plot"),
        (report.plot_front, [RESULT], "use plot_convergence"),
        (report.plot_front, [SQUARE, ["one"]], "labels must name each of the 2"),
        (report.plot_alleles, [report.AlleleFrequencies()], "among a run's plugins"),
        (report.plot_landscape, [sum, [(0, 1)] * 3], "one or two free variables"),
        (report.plot_landscape, [sum, [(0, 1)], SQUARE], "rows of 1 numbers"),
        (report.plot_tour, [[1, 2, 3, 4], SQUARE], "each of 0 to 3 once"),
        (report.plot_learning, [[]], "one outcome for each trial"),
        (report.plot_learning, [[1], 0], "window must be"),
    ],
)
def test_bad_input_leaves_no_figure_open(plot, arguments, message):
    with pytest.raises(ValueError, match=message):
        plot(*arguments)
    assert not pyplot.get_fignums()
