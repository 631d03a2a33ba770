import numpy as np
import pytest

from damaged_text import survivors
from panmix_tsp import read_tour, read_tsplib

POINTS = "1 0 0\n2 5.5 5\n3 0 5\n"
EXPLICIT = "DIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: "


@pytest.mark.parametrize(
    "text",
    [
        f"NAME: a\nTYPE: TSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n{POINTS}EOF",
        f"{EXPLICIT}FULL_MATRIX\nEDGE_WEIGHT_SECTION\n0 1 2\n3 0 4\n5 6 0\n",
        f"{EXPLICIT}UPPER_ROW\nEDGE_WEIGHT_SECTION\n1 2\n3\nDISPLAY_DATA_SECTION\n{POINTS}",
    ],
)
def test_a_damaged_instance_is_refused_or_can_be_travelled(tmp_path, text):
    for cities in survivors(read_tsplib, text, tmp_path / "file"):
        assert 0 <= cities.length(range(len(cities))) < np.inf


def test_a_damaged_tour_is_refused_or_whole(tmp_path):
    text = "TYPE: TOUR\nDIMENSION: 3\nTOUR_SECTION\n1\n3\n2\n-1\nEOF\n"
    for tour in survivors(read_tour, text, tmp_path / "file"):
        assert sorted(tour) == list(range(len(tour)))
