import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from panmix_problems.knapsack import Knapsack, knapsack, read_knapsack

CLEAN = "3 10\n6 5\n7.5 6\n4 4\n"


def read(tmp_path, content):
    (path := tmp_path / "sack.txt").write_bytes(
        content.encode() if isinstance(content, str) else content
    )
    return read_knapsack(path)


@given(
    items=st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20), st.booleans()), min_size=1),
    capacity=st.integers(0, 60),
)
def test_repair_equals_packing_by_hand(items, capacity):
    values, weights, wanted = np.array(items, float).T
    order = np.argsort(-values / np.maximum(weights, 1e-200), kind="stable")
    expected, room = np.zeros(len(items), bool), capacity
    for item in [*order[wanted[order] > 0], *order]:
        if not expected[item] and weights[item] <= room:
            expected[item], room = True, room - weights[item]
    packed = Knapsack(values, weights, capacity).repair(np.array([wanted > 0, wanted == 0]))
    assert packed[0].tolist() == expected.tolist()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(" ", "\t").replace("\n", " \n\n"),
        CLEAN.replace(" ", ";"),
        CLEAN.replace(" ", ", "),
        "\ufeffMy knapsack, 2nd try\nItems Capacity\n" + CLEAN.strip(),
        CLEAN + "0 1 1\n",
        CLEAN.replace("3 10", "3 \n10"),
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    sack = read(tmp_path, content)
    assert (sack.values.tolist(), sack.weights.tolist(), sack.capacity) == (
        [6, 7.5, 4],
        [5, 6, 4],
        10,
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "ends before `items capacity`"),
        (CLEAN[:-4], "ends before `value weight` of item 3 of 3"),
        (CLEAN[:-3], "line 4: expected `value weight`"),
        (CLEAN + "9 9\n", "line 5: more follows"),
        (CLEAN.replace("7.5", "7,5"), "line 3: '7,5' is not a number.*decimal point"),
        (CLEAN.replace("7.5", "nan"), "line 3: 'nan' is not a number"),
        (CLEAN.replace("7.5", "-1"), "line 3: .* 0 or more"),
        ("999999999999 10\n1 1\n", "line 1: expected 1 to 1,000,000 items"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_damage_is_named(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, content)


def test_an_absurdly_large_file_is_refused(tmp_path):
    with (path := tmp_path / "huge").open("wb") as file:
        file.truncate(10**10)
    with pytest.raises(ValueError, match="over the limit of 32 MiB"):
        read_knapsack(path)


@pytest.mark.parametrize(
    ("name", "optimum"),
    [("1_100", 9147), ("2_100", 1514), ("3_100", 2397), ("1_1000", 54503), ("3_1000", 14390)],
)
def test_published_optima(data, name, optimum):
    problem = knapsack(data / "knapsack" / "large_scale" / f"knapPI_{name}_1000_1")
    result = problem.solve(seed=1, target=optimum)
    sack = problem.genome.knapsack
    assert result.value == sack.values[result.x].sum() == optimum
    assert sack.weights[result.x].sum() <= sack.capacity


@pytest.mark.parametrize("below", [False, True])
@pytest.mark.parametrize(
    ("heading", "weights"),
    [
        ("value weight", [5, 6, 4]),
        ("# maximise the value within a weight", [5, 6, 4]),
        ("Items by weight and value\nprofit size", [5, 6, 4]),
        ("weight value", [6, 7.5, 4]),
        ("# Weights, Profits", [6, 7.5, 4]),
        ('"Item weight (kg)";"Item value [$]"', [6, 7.5, 4]),
        ("item_weight itemValue", [6, 7.5, 4]),
        ("n capacity\nw_i\tp_i", [6, 7.5, 4]),
    ],
)
def test_a_heading_says_which_column_is_which(tmp_path, heading, weights, below):
    text = CLEAN.replace("\n", f"\n{heading}\n", 1) if below else f"{heading}\n{CLEAN}"
    assert read(tmp_path, text).weights.tolist() == weights


@pytest.mark.parametrize("heading", ["cost value", "weight score", "# rows hold weight then value"])
def test_a_doubtful_heading_is_refused(tmp_path, heading):
    with pytest.raises(ValueError, match=r"line 1: .* order of the columns"):
        read(tmp_path, f"{heading}\n{CLEAN}")
