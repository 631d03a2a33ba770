import atexit
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest

from panmix_binary import BitFlip, Bits
from panmix_operators import OnePoint, Tournament
from panmix_parallel import Dask, Futures, Grid, Islands, Processes, SemiSynchronous
from specimens import Specimen
from specimens.core import ga

OPERATORS = [OnePoint(), BitFlip()]


def local_client(workers):
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
    )
    return distributed.Client(cluster, set_as_default=False)


@cache
def shared_client():
    client = local_client(1)
    atexit.register(client.shutdown)
    return client


def dask(n):
    client = shared_client()
    return Specimen(lambda f: Dask(f, client), Bits(n))


def semi_synchronous(workers=4, size=20):
    return SemiSynchronous(workers=workers, size=size, selection=Tournament(), operators=OPERATORS)


SPECIMENS = {
    "algorithms/grid": lambda n: Specimen(Grid(rows=4, columns=5, operators=OPERATORS), Bits(n)),
    "algorithms/islands": lambda n: Specimen(Islands([ga(12), ga(8)], interval=2), Bits(n)),
    "algorithms/semi-synchronous": lambda n: Specimen(semi_synchronous(), Bits(n)),
    "evaluators/dask": dask,
    "evaluators/futures": lambda n: Specimen(lambda f: Futures(f, ThreadPoolExecutor(2)), Bits(n)),
    "evaluators/processes": lambda n: Specimen(lambda f: Processes(f, workers=2), Bits(n)),
}
