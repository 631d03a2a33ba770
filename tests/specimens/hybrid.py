import panmix_hybrid as hybrid
from panmix_binary import BitFlip, Bits
from panmix_operators import OnePoint
from panmix_real import SBX, Gaussian, Polynomial, Real
from specimens import Specimen


def reals(component):
    return lambda n: Specimen(component, Real([(-1, 2)] * n))


def polish():
    climbers = [hybrid.AxisScan(), hybrid.QuasiNewton(100), hybrid.PatternSearch(50)]
    return hybrid.Polish(hybrid.Sample(10), climbers, best=2)


SPECIMENS = {
    "algorithms/cma": reals(hybrid.CMA()),
    "algorithms/polish": reals(polish()),
    "algorithms/restarts": reals(hybrid.Restarts([polish(), hybrid.CMA()], growth=2, stride=30)),
    "algorithms/sample": reals(hybrid.Sample(20)),
    "genomes/rated": lambda n: Specimen(hybrid.Rated(Bits(n))),
    "improvers/axis-scan": reals(hybrid.AxisScan(evaluations=20)),
    "improvers/g-bit": lambda n: Specimen(hybrid.GBit(evaluations=2, batch=2), Bits(n)),
    "improvers/local-search": lambda n: Specimen(hybrid.LocalSearch(hybrid.GBit(8)), Bits(n)),
    "improvers/pattern-search": reals(hybrid.PatternSearch(evaluations=20)),
    "improvers/quasi-newton": reals(hybrid.QuasiNewton(evaluations=20)),
    "operators/adaptive": reals(hybrid.Adaptive([SBX(), Gaussian()])),
    "operators/parent-screened": reals(hybrid.ParentScreened([SBX(), Polynomial()], tries=4)),
    "operators/screened": reals(hybrid.Screened([SBX(), Polynomial()], tries=4)),
    "operators/self-adaptive": lambda n: Specimen(
        hybrid.SelfAdaptive([OnePoint(), BitFlip()]), hybrid.Rated(Bits(n), count=2)
    ),
}
