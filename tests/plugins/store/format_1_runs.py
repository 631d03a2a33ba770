"""The runs in format-1.zip. Run under a release that writes format 1, this file makes it again."""

import os
import signal
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import panmix
from panmix import Failure, Score
from panmix_binary import Bits
from panmix_real import Choice, Float, Int, Real, Space
from panmix_recipes import sga
from panmix_store import Cache, Store


def ones(x):
    return -float(x @ range(1, len(x) + 1))


def walled(x):
    return Failure("no mesh") if x[0] > 0.8 else Score(float(x.sum()), [0.3 - x[0], 0.2 - x[1]])


def beam(p):
    return (p["width"] - 2) ** 2 + abs(p["ribs"] - 5) + (p["alloy"] == "steel")


def pair(x):
    return [float(x[0]), float(1 - x[0] + x[1])]


SQUARE = Real([(0, 1)] * 2)
SPACE = Space(width=Float(0.1, 5), ribs=Int(1, 12), alloy=Choice(["steel", "tin"]))
RUNS = {  # The objective, the genome, the algorithm, and whether there is a cache.
    "named": (ones, Bits(12), sga(size=8), False),
    "named-cache": (ones, Bits(8), sga(size=8), True),
    "default-constraints": (walled, SQUARE, None, False),
    "default-space-cache": (beam, SPACE, None, True),
    "default-front": (pair, SQUARE, None, False),
}
FINISHED, KILLED = 36, 29


def search(name, path, evaluations, watch=lambda x: None):
    function, genome, algorithm, cached = RUNS[name]
    return panmix.minimize(
        lambda x: watch(x) or function(x),
        genome,
        algorithm,
        evaluations=evaluations,
        objectives=2 if function is pair else 1,
        seed=1,
        plugins=[Store(path), *[Cache()] * cached],
    )


def die_after(calls):
    left = iter(range(calls))
    return lambda x: os.kill(os.getpid(), signal.SIGKILL) if next(left, None) is None else None


def make():
    target = Path(__file__).with_name("format-1.zip")
    with (
        tempfile.TemporaryDirectory() as folder,
        zipfile.ZipFile(target, "w", zipfile.ZIP_LZMA) as archive,
    ):
        for name in RUNS:
            search(name, Path(folder, f"{name}-finished.db"), FINISHED)
            subprocess.run([sys.executable, __file__, name, Path(folder, f"{name}-killed.db")])
        for file in sorted(Path(folder).iterdir()):
            archive.write(file, file.name)


if __name__ == "__main__":
    search(*sys.argv[1:], FINISHED, die_after(KILLED)) if sys.argv[1:] else make()
