"""Evaluation on many cores or machines, and the parallel models of the genetic algorithm."""

from panmix_parallel._asynchronous_islands import AsynchronousIslands
from panmix_parallel._dask import Dask
from panmix_parallel._futures import Futures
from panmix_parallel._grid import Grid
from panmix_parallel._islands import Islands
from panmix_parallel._networks import Community, Pollination
from panmix_parallel._processes import Processes
from panmix_parallel._semisynchronous import SemiSynchronous
from panmix_parallel._shared_population import SharedPopulation

__all__ = [
    "AsynchronousIslands",
    "Community",
    "Dask",
    "Futures",
    "Grid",
    "Islands",
    "Pollination",
    "Processes",
    "SemiSynchronous",
    "SharedPopulation",
]
