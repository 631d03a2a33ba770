import atexit
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from subprocess import PIPE, Popen

import pytest

from panmix_binary import BitFlip, Bits
from panmix_operators import OnePoint, Tournament
from panmix_parallel import (
    AsynchronousIslands,
    Community,
    Dask,
    Futures,
    Grid,
    Islands,
    Pollination,
    Processes,
    SemiSynchronous,
    SharedPopulation,
)
from specimens import Specimen
from specimens.core import ga

OPERATORS = [OnePoint(), BitFlip()]
RING = [(node, (node + 1) % 9, 0.7) for node in range(9)]
CLUSTER = """
import sys
import dask
from distributed import LocalCluster
from distributed.utils import get_mp_context
dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"})  # Restarts may be slow.
dask.config.set({"distributed.worker.multiprocessing-method": "forkserver"})  # Imports happen once.
dask.config.set({"distributed.worker.profile.enabled": False})
for poll in "admin.tick.", "admin.system-monitor.", "worker.memory.monitor-":
    dask.config.set({f"distributed.{poll}interval": "1s"})  # It is idle for most of the session.
get_mp_context().set_forkserver_preload(["distributed", "panmix_parallel._dask_plugins"])
options = dict(processes=True, host="127.0.0.1", dashboard_address="127.0.0.1:0", silence_logs=50)
with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
    print(cluster.scheduler_address, flush=True)
    sys.stdin.read()
"""


@cache
def shared_client():
    """Two workers. Their scheduler draws from `random`, so it has a process of its own."""
    distributed = pytest.importorskip("distributed")
    host = Popen([sys.executable, "-c", CLUSTER], stdin=PIPE, stdout=PIPE, text=True)
    atexit.register(host.communicate)
    client = distributed.Client(host.stdout.readline().strip(), set_as_default=False)
    atexit.register(client.close)
    return client


def dask(n):
    client = shared_client()
    return Specimen(lambda f: Dask(f, client), Bits(n))


def semi_synchronous(workers=4, size=20, operators=OPERATORS):
    return SemiSynchronous(workers=workers, size=size, selection=Tournament(), operators=operators)


SPECIMENS = {
    "algorithms/asynchronous-islands": lambda n: Specimen(
        AsynchronousIslands([ga(12), ga(8)], interval=2), Bits(n)
    ),
    "algorithms/community": lambda n: Specimen(
        Community(homes=[3, 2], operators=OPERATORS), Bits(n)
    ),
    "algorithms/pollination": lambda n: Specimen(
        Pollination(links=RING, operators=OPERATORS), Bits(n)
    ),
    "algorithms/grid": lambda n: Specimen(Grid(rows=4, columns=5, operators=OPERATORS), Bits(n)),
    "algorithms/islands": lambda n: Specimen(Islands([ga(12), ga(8)], interval=2), Bits(n)),
    "algorithms/semi-synchronous": lambda n: Specimen(semi_synchronous(), Bits(n)),
    "algorithms/shared-population": lambda n: Specimen(SharedPopulation(size=20), Bits(n)),
    "evaluators/dask": dask,
    "evaluators/futures": lambda n: Specimen(lambda f: Futures(f, ThreadPoolExecutor(2)), Bits(n)),
    "evaluators/processes": lambda n: Specimen(lambda f: Processes(f, workers=2), Bits(n)),
}
