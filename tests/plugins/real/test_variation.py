import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import panmix_real as real
from panmix import Batch, Context, Population, minimize
from panmix_binary import Bits
from panmix_operators import Everyone, OnePoint, Truncation
from small_runs import Counted, ga

WIDE = real.Real([(-100, 100)] * 4)
MUTATIONS = [
    real.Polynomial, real.Gaussian, real.MultiScale, real.UniformMutation, real.NonUniformMutation
]  # fmt: skip
OPERATORS = [real.SBX, real.Blend, real.Arithmetical, real.Differential, *MUTATIONS]


def bred(operator, family, genome=WIDE, progress=0.0, n=5000):
    """The children of many copies of one family, each member with equal genes."""
    ctx = Context(genome, seed=1)
    ctx.progress = progress
    families = np.zeros((n, len(family), len(genome.bounds))) + np.reshape(family, (-1, 1))
    return operator.vary(families, ctx)


@pytest.mark.parametrize("make", OPERATORS)
@given(st.floats(-1e150, 1e150), st.floats(-1e150, 1e150), st.integers(0, 99))
def test_children_are_finite_and_within_bounds(make, a, b, seed):
    low, high = sorted([a, b])
    space = real.Space(
        x=real.Float(low, high), one=real.Float(1, 1), n=real.Int(-2, 2), c=real.Choice([1, 2, 3])
    )
    for genome in real.Real([(low, high), (1, 1)]), space:
        ctx, operator = Context(genome, seed), make(rate=1)
        genes = genome.sample(8, ctx.rng)
        ctx.population = Population(genes, genes[:, :1], np.zeros(8))
        children = operator.vary(genes.reshape(-1, operator.arity, genes.shape[1]).copy(), ctx)
        children = children.reshape(genes.shape)
        assert np.array_equal(genome.confine(children), children)
        assert (children[:, 1] == 1).all()


@pytest.mark.parametrize("n", [500, 5000])  # One block of rows, and several.
def test_sbx_has_debs_spread(n):
    children = bred(real.SBX(rate=0.8, eta=2), [-1, 1], n=n)
    first, noise = children[:, 0], 1.5 / np.sqrt(n)
    assert children.sum(axis=1) == pytest.approx(0, abs=1e-12)
    assert np.mean(first != -1) == pytest.approx(0.4, abs=noise)
    crossed = first[first != -1]
    assert np.mean(crossed > 0) == pytest.approx(0.5, abs=noise)
    for spread, share in (0.5, 0.5**3 / 2), (1, 0.5), (2, 1 - 0.5**3 / 2):
        assert np.mean(abs(crossed) <= spread) == pytest.approx(share, abs=noise)


def test_blend_fills_the_widened_interval():
    genes = bred(real.Blend(rate=1, alpha=0.5), [0, 2])[:, 0]
    assert np.quantile(genes, [0, 0.25, 0.5, 1]) == pytest.approx([-1, 0, 1, 3], abs=0.05)


def test_arithmetical_mixes_the_whole_vector_by_one_weight():
    children = bred(real.Arithmetical(rate=1), [0, 1])
    assert not np.ptp(children, axis=2).any()
    assert np.quantile(children[:, 0], [0, 0.5, 1]) == pytest.approx([0, 0.5, 1], abs=0.03)


def test_arithmetical_by_segment_and_narrowing():
    first = bred(real.Arithmetical(rate=1, points=1, narrowing=True), [0, 1], progress=0.75)[:, 0]
    assert np.mean(first > 0, axis=0) == pytest.approx([0, 1 / 3, 2 / 3, 1], abs=0.03)
    assert first.max() == pytest.approx(0.25, abs=0.01)


def test_arithmetical_makes_as_many_cuts_as_asked():
    first = bred(real.Arithmetical(rate=1, points=2), [0, 1])[:, 0]
    assert set(np.diff(first > 0).sum(axis=1)) == {2}


def test_simple_crossover_cuts_between_floats():
    first = bred(OnePoint(rate=1), [0.25, 0.5])[:, 0]
    assert {tuple(row * 4) for row in first} == {(1, 2, 2, 2), (1, 1, 2, 2), (1, 1, 1, 2)}


@pytest.mark.parametrize("make", MUTATIONS)
def test_one_gene_mutates_by_default(make):
    assert np.mean(bred(make(), [0]) != 0) == pytest.approx(1 / 4, abs=0.02)


@pytest.mark.parametrize(
    ("operator", "progress", "mean_step"),
    [
        (real.Polynomial(1, eta=20), 0, 200 / 22),
        (real.Gaussian(1, sigma=0.01), 0, 2 * np.sqrt(2 / np.pi)),
        (real.UniformMutation(1), 0, 50),
        (real.NonUniformMutation(1), 0, 50),
        (real.NonUniformMutation(1, power=3), 0.5, 50 / 8),
    ],
)
def test_steps_are_symmetric_and_of_the_stated_size(operator, progress, mean_step):
    steps = bred(operator, [0], progress=progress)
    assert abs(steps).mean() == pytest.approx(mean_step, rel=0.03)
    assert np.mean(steps > 0) == pytest.approx(0.5, abs=0.02)


def test_multi_scale_serves_each_decade_alike():
    decades = np.log10(abs(bred(real.MultiScale(1, least=1e-9, most=0.1), [0])) / 200)
    shares = np.histogram(decades, [-8, -7, -6, -5, -4])[0] / decades.size
    assert shares == pytest.approx([1 / 8] * 4, abs=0.015)


@pytest.mark.parametrize("make", MUTATIONS)
def test_a_mutated_integer_or_category_always_changes(make):
    space = real.Space(n=real.Int(0, 3), c=real.Choice([1, 2, 3, 4]))
    for value in 0, 1, 3:
        children = bred(make(rate=1), [value], space)[:, 0]
        assert (children != value).all()
        others = np.delete(np.bincount(children[:, 1].astype(int), minlength=4), value)
        assert others / 5000 == pytest.approx([1 / 3] * 3, abs=0.03)


def test_differential_crossover_follows_a_slanted_valley_where_sbx_stalls():
    def best(*operators):
        valley = Batch(lambda x: 1e4 * (np.diff(x) ** 2).sum(axis=1) + x.sum(axis=1) ** 2)
        algorithm = ga(size=40, selection=Everyone(), operators=operators, replacement=Truncation())
        return minimize(valley, WIDE, algorithm, generations=100, seed=1).value

    assert best(real.Differential()) < 1e-6 < 1e-2 < best(real.SBX(), real.Polynomial())


def test_a_real_operator_on_bits_is_refused_by_name():
    with pytest.raises(ValueError, match="SBX does not suit Bits"):
        minimize(sum, Bits(4), ga(operators=real.SBX()))


@pytest.mark.parametrize("make", OPERATORS)
def test_a_plain_genome_needs_only_bounds_and_the_trait(make):
    class Plain:
        traits, bounds = ("reals",), np.array([[0, 1], [2, 5]])
        decode = encode = staticmethod(np.array)

        def sample(self, n, rng):
            return rng.uniform(*self.bounds.T, (n, 2))

    f = Counted(lambda x: abs(x - [0.5, 3]).sum())
    result = minimize(f, Plain(), ga(operators=make()), generations=20, seed=1)
    assert result.value < min(f.values[:20])
    assert ((np.array(f.x) >= [0, 2]) & (np.array(f.x) <= [1, 5])).all()
