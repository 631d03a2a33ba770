"""A progress bar, tables, plots and comparisons.

Every run imports this package for its progress hook, so each name is loaded when first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from panmix_report._alleles import AlleleFrequencies, plot_alleles
    from panmix_report._comparison import Comparison, Standing, compare
    from panmix_report._csv import write_history, write_solutions
    from panmix_report._curves import plot_convergence, plot_learning
    from panmix_report._files import check_plot, save_plot
    from panmix_report._fronts import plot_front
    from panmix_report._landscapes import plot_landscape
    from panmix_report._population import Pedigree, PopulationReport
    from panmix_report._progress import ProgressBar
    from panmix_report._tours import plot_tour

__all__ = [
    "AlleleFrequencies", "Comparison", "Pedigree", "PopulationReport", "ProgressBar", "Standing",
    "check_plot", "compare", "plot_alleles", "plot_convergence", "plot_front", "plot_landscape",
    "plot_learning", "plot_tour", "save_plot", "write_history", "write_solutions",
]  # fmt: skip

_MODULES = (
    "_progress", "_population", "_csv", "_comparison", "_alleles", "_curves", "_fronts",
    "_landscapes", "_tours", "_files",
)  # fmt: skip


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # A type checker would take it to allow any misspelt name.

    def __getattr__(name: str) -> object:
        for module in _MODULES if name in __all__ else ():
            if found := getattr(import_module(f"{__name__}.{module}"), name, None):
                return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
