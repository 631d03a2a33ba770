import numpy as np
import pytest

from panmix import Batch, Context, Mutation, maximize, minimize
from panmix_binary import BitFlip, Bits
from panmix_hybrid import ParentScreened, Rated, Screened, SelfAdaptive
from panmix_operators import Adaptive, OnePoint, Truncation
from panmix_real import Blend, Differential, Polynomial, Real
from small_runs import Counted, ga

BOX = Real([(-5, 5)] * 6)


def sphere(x):
    return ((x - 1) ** 2).sum()


class Quadratic:
    def fit(self, x, y):
        self.coefficients = np.linalg.lstsq(np.c_[x, x * x, np.ones(len(x))], y, rcond=None)[0]

    def predict(self, x):
        return np.c_[x, x * x, np.ones(len(x))] @ self.coefficients


@pytest.mark.parametrize("plain", [[Blend(), Polynomial()], [Differential()]])
@pytest.mark.parametrize(
    "screen", [Screened, ParentScreened, lambda plain: Screened(plain, regressor=Quadratic())]
)
def test_screening_halves_the_evaluations_and_reports_true_values(screen, plain):
    def solve(f, operators):
        algorithm = ga(operators=operators, replacement=Truncation())
        return minimize(f, BOX, algorithm, target=1e-2, evaluations=5000, seed=2)

    f = Counted(sphere)
    result = solve(f, screen(plain))
    assert len(f) == result.evaluations <= solve(sphere, plain).evaluations / 2
    assert result.value == min(f.values) <= 1e-2
    assert np.ravel(result.population.values).tolist() == list(map(sphere, result.population.x))


def test_screening_passes_over_repeats():
    f = Counted()
    maximize(f, Bits(30), ga(size=10, operators=Screened(BitFlip())), generations=8, seed=1)
    assert len({x.tobytes() for x in f.x}) == len(f)


def test_adaptive_favours_the_operator_that_helps_and_keeps_the_floor():
    calls = []
    up = Mutation(lambda x, rng: calls.append(1) or x + 1e-3)
    down = Mutation(lambda x, rng: calls.append(0) or x - 1e-3)
    maximize(sum, BOX, ga(size=100, operators=Adaptive([down, up])), generations=20, seed=1)
    assert np.mean(calls[:100]) == pytest.approx(0.5, abs=0.15)
    assert np.mean(calls[100:]) == pytest.approx(0.95, abs=0.02)


def test_a_carried_mutation_rate_falls_to_what_suits_the_length():
    genome = Rated(Bits(100), count=2)
    algorithm = ga(size=60, operators=SelfAdaptive([OnePoint(), BitFlip()]))
    result = maximize(Batch(lambda x: x.sum(axis=1)), genome, algorithm, generations=80, seed=1)
    assert result.x.shape == (100,)
    assert result.value > 85  # At the median first rate, 0.07, it would stay below 80.
    assert np.median(genome.rates(result.population.genes)[:, 1]) < 0.02


def test_reals_carry_rates_too():
    algorithm = ga(operators=SelfAdaptive([Blend(), Polynomial()]), replacement=Truncation())
    assert minimize(sphere, Rated(BOX), algorithm, generations=60, seed=1).value < 0.1


@pytest.mark.parametrize(
    ("genome", "operators", "message"),
    [
        (Bits(4), [BitFlip()], "SelfAdaptive does not suit Bits"),
        (Rated(BOX), [BitFlip()], "BitFlip does not suit Real"),
        (Rated(BOX), [Differential()], "do not adapt by themselves"),
    ],
)
def test_misfits_are_refused(genome, operators, message):
    with pytest.raises(ValueError, match=message):
        minimize(sum, genome, ga(operators=SelfAdaptive(operators)))


class PlainFlip:
    arity = 1

    def __init__(self, rate=0.5):
        self.rate = rate

    def vary(self, families, ctx):
        return families ^ (ctx.rng.random(families.shape) < self.rate)


@pytest.mark.parametrize("operator", [BitFlip(), PlainFlip(), OnePoint()])
def test_each_individual_is_varied_at_its_own_rate(operator):
    genome, ctx = Rated(Bits(50), least=0.01), Context(Rated(Bits(50), least=0.01), seed=1)
    levels = np.repeat([0, 15, 8], 20)[:, None]
    own = np.tile([[False], [True]], (30, 50))
    families = genome.join(own, levels).reshape(-1, operator.arity, 54)
    varied = [SelfAdaptive(operator, drift=0).vary(families.copy(), ctx) for _ in range(60)]
    changed = np.reshape(varied, (60, 60, 54))[..., :50] != own
    changed = changed.any(axis=2, keepdims=True) if operator.arity == 2 else changed
    shares = changed.reshape(60, 3, -1).mean(axis=(0, 2))
    assert shares == pytest.approx([0.01, 1, 0.01 ** (7 / 15)], abs=0.035)
