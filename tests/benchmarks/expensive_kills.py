"""Kills stored runs at random moments, and compares their results with unbroken ones.

It is the section `kills` of expensive.py. As a script, it is the run that gets killed.
A run on workers has one more of them in every second session.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import panmix
from panmix_binary import Bits
from panmix_parallel import Futures, Islands, Processes
from panmix_permutation import Permutation
from panmix_real import Real
from panmix_recipes import plain_ga, sga
from panmix_store import Cache, Store, read_store

BUDGET, KILLS = 3000, 10
KINDS = {  # The genome, the algorithm, the objectives, the workers and whether there is a cache.
    "bits, linkage learning": (Bits(60), None, 1, 0, False),
    "reals, with local search": (Real([(-5, 5)] * 8), None, 1, 0, False),
    "two objectives": (Real([(-5, 5)] * 8), None, 2, 0, False),
    "orderings, with a cache": (Permutation(20), None, 1, 0, True),
    "islands on two workers": (Bits(60), Islands([sga(), plain_ga(Bits(60))]), 1, 2, False),
    "reals on two workers": (Real([(-5, 5)] * 8), None, 1, 2, False),
    "orderings on two workers": (Permutation(20), None, 1, 2, False),
}


def search(kind, seed=None, folder=None, more=0):
    genome, algorithm, objectives, workers, cached = KINDS[kind]

    def objective(x):
        if folder:
            with open(Path(folder, "calls"), "a") as calls:
                calls.write("+")
            time.sleep(0.0002)
        waves = np.sin(np.arange(1, len(x) + 1) * x)
        return [((waves - k / 2) ** 2).sum() for k in range(objectives)]

    plugins = [Cache()] * cached
    if folder:  # Without the check, every call beyond the stored ones was in flight at a kill.
        plugins.append(Store(Path(folder, "run.db"), check=False))
    evaluator = objective
    if workers:
        threads = Futures(objective, ThreadPoolExecutor(workers))
        evaluator = Processes(objective, workers + more) if folder else threads
    options = {"evaluations": BUDGET, "objectives": objectives, "seed": seed, "plugins": plugins}
    result = panmix.minimize(evaluator, genome, algorithm, **options)
    return panmix.describe([result.x, result.value, result.population, result.history])


def kills(count=KILLS):
    rng = np.random.default_rng()
    for kind, (*_, workers, _) in KINDS.items():
        with tempfile.TemporaryDirectory() as folder:
            command, killed = [sys.executable, __file__, kind, folder], 0
            (calls := Path(folder, "calls")).touch()
            for moment in np.sort(rng.integers(1, BUDGET * 0.9, count)):
                moment = max(moment, calls.stat().st_size + 1)
                with subprocess.Popen(
                    [*command, str(killed % 2)], stdout=subprocess.DEVNULL
                ) as run:
                    while calls.stat().st_size < moment and run.poll() is None:
                        time.sleep(rng.uniform(0, 0.004))
                    run.kill()
                killed += run.returncode == -9
            command.append(str(killed % 2))
            result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
            stored = read_store(Path(folder, "run.db"))
            repeated = os.path.getsize(calls) - stored.evaluations
            same = result.strip() == search(kind, stored.seed)
            print(
                f"{kind:25} {killed} kills, same result: {same}, "
                f"{repeated} repeated of at most {killed * (workers + 1)} in flight"
            )


if __name__ == "__main__":
    print(search(sys.argv[1], folder=sys.argv[2], more=int(sys.argv[3])))
