import csv
import gzip

import numpy as np
import pytest

from panmix_problems.flowshop import flowshop, read_flowshop
from panmix_problems.qap import Assignment, qap, read_qap
from panmix_problems.tsp import tsp
from panmix_tsp import eax_ga

SQUARE = "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 5 5\n3 0 5\n4 5 0\n"
QAP = "2\n\n0 1\n0 0\n\n0 2\n7 0\n"
SHOP = "jobs, machines:\r\n3 2 873654221 0 0\r\nprocessing times :\r\n1 4 2\r\n5 1 2\r\n"


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "instance").write_bytes(text.encode())
        return tmp_path / "instance"

    return write


@pytest.mark.parametrize(
    ("name", "text", "value"), [("tsp", SQUARE, 20), ("qap", QAP, 2), ("flowshop", SHOP, 9)]
)
def test_the_command(answer, file, name, text, value):
    found = answer(name, file(text), "--evaluations", 400, "--seed", 1)
    assert found["value"] == value
    assert sorted(found["x"]) == list(range(len(found["x"])))


def test_the_salesman_takes_another_algorithm_and_has_coordinates(file):
    problem = tsp(file(SQUARE))
    assert problem.solve(eax_ga(size=4), evaluations=30, seed=1).algorithm.size == 4
    assert problem.coordinates.tolist() == [[0, 0], [5, 5], [0, 5], [5, 0]]


def test_published_assignments_have_their_published_costs(data):
    solutions = list((data / "qap").glob("*.sln"))
    assert solutions
    for path in solutions:
        _, cost, *places = map(int, path.read_text().split())
        assert read_qap(path.with_suffix(".dat")).costs(np.array([places]) - 1) == [cost]


def test_makespans_agree_with_a_plain_schedule(data):
    rows = list(csv.DictReader((data / "flowshop" / "best_known.csv").read_text().splitlines()))
    assert rows
    for row in rows:
        shop = read_flowshop(data / "flowshop" / row["file"])
        assert shop.times.shape == (int(row["jobs"]), int(row["machines"]))
        order = np.random.default_rng(1).permutation(len(shop.times))
        done = np.zeros(np.add(shop.times.shape, 1))
        for (i, j), time in np.ndenumerate(shop.times[order]):
            done[i + 1, j + 1] = max(done[i, j + 1], done[i + 1, j]) + time
        assert shop.makespans(order[None]) == [done[-1, -1]]


def test_the_default_comes_close_on_small_instances(data):
    shop = flowshop(data / "flowshop" / "tai20_10_0.fsp")
    for problem, near in (qap(data / "qap" / "had20.dat"), 1.01 * 6922), (shop, 1.02 * 1582):
        assert problem.solve(evaluations=10_000, target=near, seed=1).value < near


@pytest.mark.parametrize("text", ["A title\n" + QAP, QAP.replace("\n", " "), "2 2" + QAP[1:]])
def test_layouts_of_an_assignment(file, text):
    assert read_qap(file(text)).distances.tolist() == [[0, 2], [7, 0]]


@pytest.mark.parametrize("text", [SHOP, "3 2\n0 1 1 5\n0 4 1 1\n0 2 1 2\n"])
def test_layouts_of_a_flow_shop(file, text):
    assert read_flowshop(file(text)).times.tolist() == [[1, 5], [4, 1], [2, 2]]


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (read_qap, "", "number of facilities"),
        (read_qap, QAP[:-4], "8 numbers, got 6"),
        (read_qap, QAP.replace("7", "x"), "line 7: 'x'"),
        (read_qap, "1e9" + QAP[1:], "line 1: expected 1 to 1,000"),
        (read_flowshop, "times", "jobs and machines"),
        (read_flowshop, "1e9 5", "line 1: .*million"),
        (read_flowshop, SHOP.replace("5 1 2", "5 1"), "line 5: expected 3 numbers"),
        (read_flowshop, SHOP.replace("5 1 2", "5 -1 2"), "line 5: .*0 or more"),
        (read_flowshop, SHOP.replace("5 1 2", ""), "1 of its 2 machines"),
        (read_flowshop, SHOP + "5 1 2", "more follows instance 1, so line 6"),
        (read_flowshop, "machines jobs\n2 2\n1 2\n3 4", "line 1: .*jobs first"),
    ],
)
def test_a_damaged_file_names_the_line_or_the_cause(file, read, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(file(text))


def test_an_assignment_takes_narrow_integers_and_only_whole_orders():
    task = Assignment(*np.random.default_rng(1).integers(9, size=(2, 200, 200)))
    assert task.costs(np.arange(200, dtype=np.int16)[None]) == (task.flows * task.distances).sum()
    for places in (np.arange(3), np.zeros(200, int)):
        with pytest.raises(ValueError, match=r"200 places|once each"):
            task.costs(places[None])


def test_a_file_of_ten_flow_shops_gives_the_first_or_the_one_asked_for(file):
    path = file("".join(SHOP.replace("5 1 2", f"5 1 {k}") for k in range(1, 11)))
    assert [read_flowshop(path, k).times[2, 1] for k in (1, 7, 10)] == [1, 7, 10]
    problem = flowshop(path)
    answer = problem.answer(problem.solve(evaluations=50, seed=1))
    assert (answer["instance"], answer["value"]) == ("1 of 10", 8)
    with pytest.raises(ValueError, match="instance must be from 1 to 10"):
        read_flowshop(path, 0)


def test_a_tsplib_file_opens_as_it_is_distributed(tmp_path):
    (path := tmp_path / "square.tsp.gz").write_bytes(gzip.compress(SQUARE.encode()))
    cities = tsp(path).cities
    assert (cities.name, cities.length([0, 2, 1, 3])) == ("square", 20)
