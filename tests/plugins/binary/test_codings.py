import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from panmix_binary import Bits, FixedPoint, Gray, Letters, Unsigned

WIDTHS = st.lists(st.integers(1, 53), min_size=1, max_size=6) | st.lists(
    st.integers(1, 25), min_size=1, max_size=9
)


def spelt(genes):
    return ["".join("01"[bit] for bit in row) for row in genes.astype(int)]


def test_the_books_precision():
    genome = FixedPoint([(5, 150), (0, 1.2e6), (-0.1, 1)], precision=[0.5, 1e4, 0.001])
    assert genome.widths.tolist() == [9, 7, 11]
    assert [FixedPoint([(0, top)], precision=1).length for top in (0, 1, 7, 8)] == [1, 1, 3, 4]


def test_the_books_gray_code():
    codes = Gray([(0, 7)], bits=3).encode(np.arange(8)[:, None])
    assert " ".join(spelt(codes)) == "000 001 011 010 110 111 101 100"


@given(WIDTHS, st.integers(0, 99))
def test_fields_are_read_as_python_reads_them(widths, seed):
    genes = Unsigned(widths).sample(3, np.random.default_rng(seed))
    ends = np.cumsum(widths)
    expected = [
        [int(s[e - w : e], 2) for w, e in zip(widths, ends, strict=True)] for s in spelt(genes)
    ]
    assert Unsigned(widths).decode(genes).tolist() == expected
    assert Unsigned(widths).decode(np.asfortranarray(genes)).tolist() == expected
    assert Unsigned(widths).decode(genes[:0]).shape == (0, len(widths))
    assert (Unsigned(widths).encode(expected) == genes).all()
    gray = Gray([(0, 1)] * len(widths), widths)
    assert gray.to_levels(gray.from_levels(np.array(expected))).tolist() == expected


@pytest.mark.parametrize("widths", [[7, 25, 1], [53, 2], [3] * 20_000])
@pytest.mark.parametrize("fields", [1, 5_000, 100_000])
def test_a_batch_of_any_size_is_read_back(widths, fields):
    genome, rows = Gray([(0, 1)] * len(widths), widths), fields // len(widths) + 1
    levels = np.random.default_rng(1).integers(1 << np.array(widths), size=(rows, len(widths)))
    assert np.array_equal(genome.to_levels(genome.from_levels(levels)), levels)


@pytest.mark.parametrize("kind", [FixedPoint, Gray])
@given(
    low=st.floats(-1e6, 1e6), span=st.floats(0, 1e6), bits=st.integers(1, 53), share=st.floats(0, 1)
)
def test_values_stay_within_bounds_and_encode_to_the_nearest(kind, low, span, bits, share):
    high = low + span
    genome = kind([(low, high)], bits)
    x = np.array([[low], [high], [min(low + share * span, high)]])
    again = genome.decode(genome.encode(x))
    assert ((low <= again) & (again <= high)).all()
    assert again == pytest.approx(x, rel=0, abs=span / (2**bits - 1) / 2 + 1e-9)


def test_a_fixed_parameter_keeps_its_value():
    genome = Gray([(1, 1), (0, 1)])
    assert (genome.decode(genome.sample(9, np.random.default_rng(1)))[:, 0] == 1).all()


def test_letters_of_any_kind():
    assert Letters(2, 300).decode(Letters(2, 300).encode([[299, 0]])).dtype == np.intp
    mixed = Letters(2, [None, (1, 2), "a"])
    assert mixed.decode(mixed.encode([[(1, 2), None]])).tolist() == [[(1, 2), None]]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Bits(0), "length must be"),
        (lambda: Bits(10**12), "length must be"),
        (lambda: Letters(3, "aab"), "distinct"),
        (lambda: Letters(3, {"a", "b"}), "sort the set"),
        (lambda: Letters(3, "ab").encode(["abc"]), "'c' is not in the alphabet"),
        (lambda: Unsigned(3).encode([[8]]), "8 is not a whole number that"),
        (lambda: Unsigned(3).decode(np.ones((2, 4), bool)), r"rows of 3 bits, got \(2, 4\)"),
        (lambda: Unsigned(3).decode(np.ones(3, bool)), r"rows of 3 bits, got \(3,\)"),
        (lambda: Gray((0, 1)), "pair for each variable"),
        (lambda: Gray([]), "pair for each variable"),
        (lambda: Gray([(0, 1), (2,)]), "pair for each variable"),
        (lambda: Gray([(0, 1), (2, 1)]), r"bounds\[1\]"),
        (lambda: Gray([(0, np.inf)]), "finite"),
        (lambda: Gray([(0, np.nan)]), "finite"),
        (lambda: Gray([(0, 1)], bits=54), "from 1 to 53"),
        (lambda: Gray([(0, 1)], bits=[3, 4]), "one for each"),
        (lambda: Gray([(0, 1)], bits=3, precision=0.1), "not both"),
        (lambda: Gray([(0, 1)], precision=1e-30), "larger step"),
        (lambda: Gray([(0, 1)]).encode([[1.5]]), "outside the bounds"),
    ],
)
def test_bad_input_is_explained(make, message):
    with pytest.raises(ValueError, match=message):
        make()
