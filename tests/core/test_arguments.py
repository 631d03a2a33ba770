import numpy as np
import pytest

import panmix
from panmix import minimize
from panmix_binary import BitFlip, Bits, Letters
from panmix_operators import Generational, LinearScaling, QuadraticPenalty, Tournament
from small_runs import Counted, ga


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"evaluations": 0}, "evaluations must be a whole number.*got 0"),
        ({"evaluations": 2.5}, "evaluations must be a whole number"),
        ({"evaluations": "100"}, "evaluations must be a whole number"),
        ({"generations": -1}, "generations must be"),
        ({"seconds": np.nan}, "seconds must be"),
        ({"patience": True}, "patience must be"),
        ({"target": np.nan}, "target must be"),
        ({"seed": -1}, "seed must be"),
        ({"objectives": 0}, "objectives must be"),
        ({"objectives": 2}, "cannot rank by objectives=2"),
        ({"objectives": 2, "target": 1}, "a target needs one objective"),
        ({"start": [1, 0]}, "start does not fit Bits.*needs 4 values"),
        ({"start": [1, 0, 2, 0]}, "start does not fit Bits.*0 or 1"),
        ({"start": 7}, "start does not fit Bits"),
        ({"plugins": [object()]}, "marked @panmix.hookimpl"),
        ({"genome": [(0, 1)]}, "the run's genome must be a genome, such as Real"),
        ({"genome": Letters(4, 3)}, "BitFlip does not suit Letters"),
        ({"genome": Bits(10**8), "algorithm": ga(size=1000)}, "over 8 GiB"),
        ({"algorithm": "sga"}, "algorithm must be"),
        ({"objective": 3}, "must be a function or an evaluator"),
    ],
)
def test_bad_arguments_are_named_before_any_evaluation(options, message):
    f = Counted()
    with pytest.raises(ValueError, match=message):
        minimize(**{"objective": f, "genome": Bits(4), "algorithm": ga()} | options)
    assert len(f) == 0


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"size": 0}, "GA's size"),
        ({"size": 10**9}, "GA's size"),
        ({"selection": Tournament}, "not a class"),
        ({"operators": [Tournament()]}, "operators must be .* with arity and vary"),
        ({"replacement": Generational(elites=20)}, "no room for children"),
        ({"fitness": [LinearScaling(), QuadraticPenalty()]}, "put it first"),
    ],
)
def test_a_bad_composition_is_refused(parts, message):
    with pytest.raises(ValueError, match=message):
        ga(**parts)


def test_a_misspelt_option_raises():
    with pytest.raises(TypeError, match="evaluation"):
        minimize(sum, Bits(4), ga(), evaluation=10)
    with pytest.raises(TypeError, match="selecton"):
        ga(selecton=Tournament())


def test_an_unsuitable_operator_is_found_inside_others():
    nested = ga(operators=panmix.OneOf([panmix.Chain([BitFlip()])]))
    with pytest.raises(ValueError, match="BitFlip does not suit Letters"):
        panmix.Run(Letters(4, 3), nested)


def test_genes_that_are_objects_are_refused_with_advice():
    class Lists(Bits):
        def sample(self, n, rng):
            return np.fromiter(([] for _ in range(n)), object)

    with pytest.raises(ValueError, match=r"Python objects.*build the objects in `decode`"):
        minimize(len, Lists(1), ga())
