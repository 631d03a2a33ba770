import csv

import numpy as np
import pytest

from panmix_tsp import read_tour, read_tsplib, write_tour

POINTS = """NAME : triangle
TYPE : TSP
DIMENSION : 3
EDGE_WEIGHT_TYPE : EUC_2D
NODE_COORD_SECTION
1 0 0
2 2.5 0
3 2.5 4.2
EOF
"""
MATRIX = [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]
EXPLICIT = (
    "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {}\nEDGE_WEIGHT_SECTION\n{}"
)


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "cities.tsp").write_bytes(text.encode(encoding))
        return read_tsplib(tmp_path / "cities.tsp")

    return read


def test_published_tours_have_their_published_lengths(data):
    folder = data / "tsplib"
    optima = dict(csv.reader((folder / "optima.csv").read_text().splitlines()))
    tours = {path.name.partition(".")[0]: path for path in folder.glob("*.opt.tour")}
    tours["oliver30"] = folder / "oliver30.tsp"
    lengths = {
        name: read_tsplib(folder / f"{name}.tsp").length(read_tour(path))
        for name, path in tours.items()
    }
    assert len(lengths) >= 22
    assert lengths == {name: int(optima[name]) for name in tours}


def test_every_public_instance_is_read(data):
    paths = list((data / "tsplib").glob("*.*tsp"))
    assert len(paths) > 30
    for path in paths:
        assert read_tsplib(path).symmetric == (path.suffix == ".tsp")


@pytest.mark.parametrize(
    ("name", "length"), [("pcb442", 221_440), ("gr666", 423_710), ("att532", 309_636)]
)
def test_the_lengths_that_tsplib_gives_for_checking(data, name, length):
    cities = read_tsplib(data / "tsplib" / f"{name}.tsp")
    assert cities.length(range(len(cities))) == length


@pytest.mark.parametrize(("metric", "length"), [("EUC_2D", 12), ("CEIL_2D", 13), ("ATT", 5)])
def test_rounding(read, metric, length):
    assert read(POINTS.replace("EUC_2D", metric)).length([0, 1, 2]) == length


@pytest.mark.parametrize(
    ("layout", "weights"),
    [
        ("FULL_MATRIX", "9 1 2 3 1 9 4 5\n2 4 9 6 3 5 6 9"),
        ("UPPER_ROW", "1 2 3\n4 5\n6"),
        ("LOWER_COL", "1 2 3 4 5 6"),
        ("LOWER_ROW", "1 2 4 3 5 6"),
        ("UPPER_COL", "1 2 4 3 5 6"),
        ("UPPER_DIAG_ROW", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_COL", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_ROW", "0 1 0 2 4 0 3 5 6 0"),
        ("UPPER_DIAG_COL", "0 1 0 2 4 0 3 5 6 0"),
    ],
)
def test_every_matrix_format(read, layout, weights):
    assert read(EXPLICIT.format(layout, weights)).matrix.tolist() == MATRIX


@pytest.mark.parametrize(
    "text",
    [
        POINTS.replace(" :", ":"),
        POINTS.replace(" :", ""),
        POINTS.replace(": TSP", ": TSP (a remark)"),
        POINTS.replace("EOF\n", ""),
        POINTS.replace("EOF", "TOUR_SECTION\n1 2 3\n-1\nEOF\nmore text"),
        POINTS.replace("\n", "\r\n\r\n"),
        POINTS.replace(" ", "\t "),
        POINTS.replace("1 0 0\n2 2.5 0", "2 2.5e0 0\n001 0 0"),
        POINTS.lower(),
        "\ufeff" + POINTS,
        "My cities\nCOMMENT: one\nCOMMENT: two\n" + POINTS,
    ],
)
def test_spellings_give_the_same_cities(read, text):
    assert read(text).coordinates.tolist() == [[0, 0], [2.5, 0], [2.5, 4.2]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "has no EDGE_WEIGHT_TYPE"),
        (POINTS.replace(": TSP", ": CVRP"), "line 2: TYPE 'CVRP' is not supported"),
        (POINTS.replace("EUC_2D", "XRAY1"), "line 4: .*'XRAY1' is not supported"),
        (POINTS.replace(": 3", ": 4"), "line 5: DIMENSION is 4.* has 3"),
        (POINTS.replace(": 3", ": 2"), "DIMENSION is 2.* has more"),
        (EXPLICIT.format("UPPER_ROW", "1 " * 7), "needs 6 weights, got more"),
        (POINTS.replace(": 3", ": 99999999999"), "line 3: DIMENSION must be"),
        (POINTS.replace(": 3", ": 3\nDIMENSION: 3"), "line 4: DIMENSION comes a second time"),
        (POINTS.replace("4.2", "4,2"), "line 8: '4,2'.*decimal point"),
        (POINTS.replace("4.2", "nan"), "line 8: 'nan'"),
        (POINTS.replace(" 4.2", ""), "line 8: expected .* 2 coordinates"),
        (POINTS.replace("3 2.5", "2 2.5"), "line 8: .*once each"),
        (POINTS.replace("EOF", "FIXED_EDGES_SECTION\n1 2\n-1"), "line 9: fixed edges"),
        (POINTS.partition("NODE")[0], "has no NODE_COORD_SECTION"),
        (EXPLICIT.format("UPPER_ROW", "1 2 3"), "needs 6 weights, got 3"),
        (EXPLICIT.format("UPPER_ROW", "1 2 3\n4 x 6"), "line 6: 'x'"),
        (EXPLICIT.format("UPPER_ROW", "1 2 3 4 5 -6"), "-6 is below 0"),
        (EXPLICIT.format("UPPER_ROW", "1").replace("4", "50000"), "1 to 10,000"),
    ],
)
def test_a_damaged_file_names_the_line_or_the_cause(read, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


def test_files_of_the_wrong_kind_or_size_are_refused(read, tmp_path):
    with pytest.raises(ValueError, match="not UTF-8"):
        read(POINTS, "utf-16")
    with open(tmp_path / "huge.tsp", "wb") as file:
        file.truncate(1 << 28)
    with pytest.raises(ValueError, match="over the limit"):
        read_tsplib(tmp_path / "huge.tsp")


def test_a_tour_is_written_counting_from_one(tmp_path):
    write_tour(path := tmp_path / "a.tour", np.array([2, 0, 1]))
    assert path.read_text().endswith("DIMENSION : 3\nTOUR_SECTION\n3\n1\n2\n-1\nEOF\n")
    path.write_text(path.read_text().replace("\n2\n", "\n1\n"))
    with pytest.raises(ValueError, match=r"line 4: .*1 to 3 once each"):
        read_tour(path)
