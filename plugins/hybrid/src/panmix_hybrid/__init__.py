"""Local search, restarts, approximate evaluation and adaptive rates."""

from panmix_hybrid._approximated import Approximated
from panmix_hybrid._bayesian import Bayesian
from panmix_hybrid._climber import Climber
from panmix_hybrid._cma import CMA
from panmix_hybrid._covariance import SearchDistribution
from panmix_hybrid._depth import VariableDepth
from panmix_hybrid._direct import PatternSearch
from panmix_hybrid._extrapolated import Extrapolated
from panmix_hybrid._folding import fold
from panmix_hybrid._interleaved import Interleaved
from panmix_hybrid._magnified import Magnified
from panmix_hybrid._newton import QuasiNewton
from panmix_hybrid._prechecked import Prechecked
from panmix_hybrid._rates import CarriesRates, Rated, SelfAdaptive
from panmix_hybrid._relay import Relay
from panmix_hybrid._restarts import Restarts
from panmix_hybrid._scan import AxisScan
from panmix_hybrid._schemes import LocalSearch, Polish, Sample
from panmix_hybrid._screening import RBF, ParentScreened, Screened
from panmix_hybrid._strings import GBit, try_changes
from panmix_hybrid._surrogate_cma import SurrogateCMA
from panmix_hybrid._switch import Switch
from panmix_hybrid._threads import one_thread
from panmix_hybrid._uncertainty import UncertaintyHandling

__all__ = [
    "CMA", "RBF", "Approximated", "AxisScan", "Bayesian", "CarriesRates", "Climber", "Extrapolated",
    "GBit", "Interleaved", "LocalSearch", "Magnified", "ParentScreened", "PatternSearch", "Polish",
    "Prechecked", "QuasiNewton", "Rated", "Relay", "Restarts", "Sample", "Screened",
    "SearchDistribution", "SelfAdaptive", "SurrogateCMA", "Switch", "UncertaintyHandling",
    "VariableDepth", "fold", "one_thread", "try_changes",
]  # fmt: skip
