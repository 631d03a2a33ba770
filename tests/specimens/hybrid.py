from zlib import crc32

import panmix_hybrid as hybrid
from panmix import describe
from panmix_binary import BitFlip, Bits
from panmix_operators import OnePoint
from panmix_real import SBX, Polynomial, Real
from specimens import Specimen
from specimens.real import space


def reals(component):
    return lambda n: Specimen(component, Real([(-1, 2)] * n))


def flat(x):
    """An approximation that suits any genome, and either direction."""
    return 0.0


def most(x):
    """A check that allows three in four individuals of any genome."""
    return crc32(describe(x).encode()) % 4 - 2


def polish():
    climbers = [hybrid.AxisScan(), hybrid.QuasiNewton(100), hybrid.PatternSearch(50)]
    return hybrid.Polish(hybrid.Sample(10), climbers, best=2)


SPECIMENS = {
    "algorithms/approximated": reals(hybrid.Approximated(flat, hybrid.CMA(), evaluations=20)),
    "algorithms/bayesian": lambda n: Specimen(hybrid.Bayesian(workers=20, memory=30), space(n)),
    "algorithms/cma": reals(hybrid.CMA()),
    "algorithms/extrapolated": reals(hybrid.Extrapolated(hybrid.CMA())),
    "algorithms/interleaved": reals(
        hybrid.Interleaved(hybrid.CMA(), hybrid.QuasiNewton(30), workers=4, stride=20)
    ),
    "algorithms/magnified": lambda n: Specimen(
        hybrid.Magnified(hybrid.CMA()), Real([(-1e6, 2e6)] * n)
    ),
    "algorithms/polish": reals(polish()),
    "algorithms/prechecked": reals(hybrid.Prechecked(most, hybrid.CMA())),
    "algorithms/relay": reals(hybrid.Relay([hybrid.CMA(), polish()], weights=[2, 1])),
    "algorithms/restarts": reals(hybrid.Restarts([polish(), hybrid.CMA()], growth=2, stride=30)),
    "algorithms/sample": reals(hybrid.Sample(20)),
    "algorithms/surrogate-cma": lambda n: reals(hybrid.SurrogateCMA())(min(n, 100)),
    "algorithms/uncertainty-handling": reals(hybrid.UncertaintyHandling(hybrid.CMA())),
    "genomes/rated": lambda n: Specimen(hybrid.Rated(Bits(n))),
    "improvers/axis-scan": reals(hybrid.AxisScan(evaluations=20)),
    "improvers/g-bit": lambda n: Specimen(hybrid.GBit(evaluations=2, batch=2), Bits(n)),
    "improvers/local-search": lambda n: Specimen(hybrid.LocalSearch(hybrid.GBit(8)), Bits(n)),
    "improvers/pattern-search": reals(hybrid.PatternSearch(evaluations=20)),
    "improvers/quasi-newton": reals(hybrid.QuasiNewton(evaluations=20)),
    "improvers/switch": lambda n: Specimen(
        hybrid.Switch(hybrid.PatternSearch(5), evaluations=20), space(n)
    ),
    "improvers/variable-depth": lambda n: Specimen(hybrid.VariableDepth(20), space(n)),
    "operators/parent-screened": reals(hybrid.ParentScreened([SBX(), Polynomial()], tries=4)),
    "operators/screened": reals(hybrid.Screened([SBX(), Polynomial()], tries=4)),
    "operators/self-adaptive": lambda n: Specimen(
        hybrid.SelfAdaptive([OnePoint(), BitFlip()]), hybrid.Rated(Bits(n), count=2)
    ),
}
