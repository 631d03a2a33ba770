import gc
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

EXHAUSTIVE = bool(os.environ.get("PANMIX_EXHAUSTIVE"))
EXAMPLES = 100 if EXHAUSTIVE else 20

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=EXAMPLES, database=None
)
settings.load_profile("quick")
os.environ.setdefault("MPLBACKEND", "agg")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # The processes of `pytest -n` fill the cores.
gc.set_threshold(50_000)  # Importing and compiling make millions of objects that are no garbage.

MEMORY = "/dev/shm"  # Stores wait for a disk at each opening and closing, which no test can see.
if os.access(MEMORY, os.W_OK) and shutil.disk_usage(MEMORY).free > 2**30:
    os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", os.environ.get("TMPDIR", MEMORY))


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not EXHAUSTIVE:
        pytest.skip("slow: set PANMIX_EXHAUSTIVE=1, as .ci/run does")


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    """Neighbouring tests share kernels and clusters, so each process gets one long stretch."""
    from xdist.scheduler import WorkStealingScheduling

    return WorkStealingScheduling(config, log) if config.getvalue("dist") == "load" else None


@pytest.fixture(autouse=True)
def repeatable_fresh_seeds(monkeypatch):
    """Runs without a seed differ from one another, and are the same each time a test is run."""
    monkeypatch.setattr("panmix._setup.urandom", random.Random(0).randbytes)


@pytest.fixture(scope="session")
def data():
    """The folder of public instances with known answers."""
    if not os.environ.get("PANMIX_DATA"):
        pytest.skip("needs public instances: set PANMIX_DATA to their folder")
    return Path(os.environ["PANMIX_DATA"]).resolve()


@pytest.fixture
def command(tmp_path):
    """Runs `panmix ARGUMENTS` in a process of its own."""

    def run(*arguments, **environment):
        return subprocess.run(
            [sys.executable, "-m", "panmix", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | environment,
            capture_output=True,
            text=True,
        )

    return run
