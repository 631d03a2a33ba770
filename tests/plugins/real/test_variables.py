import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from panmix import Context, describe, minimize
from panmix.testing import check_component
from panmix_real import Choice, Float, Int, Integers, Polynomial, Simplex, Space


def drawn(genome, n=6000):
    return genome.decode(genome.sample(n, np.random.default_rng(1)))


@pytest.mark.parametrize(
    ("variable", "values"),
    [
        (Float(0.1, 0.7, step=0.1), [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]),
        (Float(-0.3, 0.35, step=0.3), [-0.3, 0, 0.3]),
        (Float(0, 1, step=1 / 3), [0, 1 / 3, 2 / 3, 1]),
        (Float(1e9, 1e9 + 0.02, step=0.01), [1e9, 1e9 + 0.01, 1e9 + 0.02]),
        (Int(-4, 9, step=4), [-4, 0, 4, 8]),
        (Choice([0.2, 0.25, 0.31], ordered=True), [0.2, 0.25, 0.31]),
    ],
)
def test_a_grid_has_exactly_its_values_equally_often(variable, values):
    found, counts = np.unique(drawn(variable), return_counts=True)
    assert found.tolist() == values
    assert counts / 6000 == pytest.approx(1 / len(values), abs=0.02)
    assert variable.decode(variable.encode(values)).tolist() == values
    assert Space(x=variable).integers == (0,)


def test_a_log_integer_gives_each_factor_equal_attention():
    units = drawn(Int(10, 10_000, log=True))
    assert units.dtype == np.int64
    assert np.histogram(units, [10, 100, 1000, 10_000])[0] / 6000 == pytest.approx(1 / 3, abs=0.02)
    assert set(drawn(Int(1, 4, log=True)).tolist()) == {1, 2, 3, 4}


@given(st.integers(1, 10**12))
def test_every_log_integer_comes_back(value):
    variable = Int(1, 10**12, log=True)
    assert variable.decode(variable.encode([value])).tolist() == [value]


def test_an_ordered_choice_mutates_to_its_neighbours():
    def moves(ordered):
        ctx = Context(Choice(range(21), ordered=ordered), seed=1)
        return abs(Polynomial(rate=1).vary(np.full((2000, 1, 1), 10.0), ctx) - 10).mean()

    assert moves(True) < 2 < 5 < moves(False)


def test_shares_are_uniform_on_the_simplex():
    shares = drawn(Simplex(3, total=100))
    assert shares.sum(axis=1) == pytest.approx(100)
    assert (shares > 50).mean(axis=0) == pytest.approx(1 / 4, abs=0.02)
    assert Simplex(4).decode(np.zeros((1, 4))).tolist() == [[0.25] * 4]


@given(
    st.lists(st.tuples(st.integers(-99, 99), st.integers(0, 10**8)), min_size=1, max_size=8),
    st.floats(0, 1),
)
def test_integers_keep_their_total_and_their_bounds(ranges, share):
    low, widths = np.array(ranges).T
    total = int(low.sum() + share * widths.sum())
    genome = Integers(np.c_[low, low + widths], total=max(total, int(low.sum())))
    x = drawn(genome, 20)
    assert (x.sum(axis=1) == genome.total).all()
    assert ((low <= x) & (x <= low + widths)).all()
    assert (genome.decode(genome.encode(x)) == x).all()


@pytest.mark.parametrize(
    ("genome", "best"),
    [
        (Float(0, 9), pytest.approx(3.1, abs=1e-3)),
        (Float(0, 9, step=0.25), 3),
        (Int(1, 900, log=True), 3),
        (Choice([1, 2, 4, 8], ordered=True), 4),
    ],
)
def test_a_variable_works_alone(genome, best):
    check_component(genome)
    assert minimize(lambda x: (x - 3.1) ** 2, genome, evaluations=300, seed=1, start=8).x == best


def test_a_space_of_plain_variables_keeps_its_genes_and_its_description():
    space = Space(a=Float(1, 9, log=True), b=Int(2, 5), c=Choice(["x", "y"]))
    assert space.traits == ("string", "mixed")
    assert space.encode([{"a": 3, "b": 4, "c": "y"}]).tolist() == [[pytest.approx(np.log(3)), 4, 1]]
    assert describe(space) == (
        "Space(variables={'a': Float(low=1, high=9, log=True, step=None), "
        "'b': Int(low=2, high=5, log=False, step=1), "
        "'c': Choice(options=['x', 'y'], ordered=False, copy=None)})"
    )


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Float(1, 9, log=True, step=1), "log or step"),
        (lambda: Float(0, 1, step=0), "above 0"),
        (lambda: Float(0, 1, step=1e-20), "1e-12"),
        (lambda: Int(0, 9, log=True), "above 0"),
        (lambda: Int(1, 10**13, log=True), "at most"),
        (lambda: Integers([(0, 1.5)]), "whole numbers"),
        (lambda: Integers([(0, 2)] * 2, total=5), "from 0 to 4"),
        (lambda: Float(0, 1, step=0.25).encode([0.3]), "multiple of 0.25"),
        (lambda: Int(0, 9, step=3).encode([4]), "multiple of 3"),
        (lambda: Integers([(0, 2)]).encode([[0.5]]), "whole number"),
        (lambda: Integers([(0, 2)] * 2, total=3).encode([[1, 1]]), "sum to 3"),
        (lambda: Simplex(2).encode([[0.5, 0.6]]), "sum to 1"),
        (lambda: Simplex(2).encode([[-0.5, 1.5]]), "0 or more"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()
