"""Times panmix beside the fastest peers, pymoo, and the objective alone. It needs uv."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from workloads import WORKLOADS

PEERS = {
    "radiate": ("3.12", "radiate==0.0.16,numpy"),
    "pymoors": ("3.12", "pymoors==0.2.6"),
    "geatpy": ("3.10", "geatpy==2.7.0,numpy==1.23.5"),
    "pymoo": ("3.12", "pymoo==0.6.2"),
}
# One thread each, and an allocator that keeps its pages: faults would triple some peers' times.
SETTINGS = {
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_MMAP_THRESHOLD_": str(2**30),
    "MALLOC_TRIM_THRESHOLD_": str(2**30),
    "MPLBACKEND": "agg",
}


def seconds(library, workload, scale):
    python = [sys.executable]
    if library in PEERS:
        version, packages = PEERS[library]
        python = [
            "uv",
            "run",
            "-q",
            "--no-project",
            "--isolated",
            "-p",
            version,
            "--with",
            packages,
        ]
    command = [*python, Path(__file__).with_name("contenders.py"), library, workload, str(scale)]
    return float(subprocess.check_output(command, env=os.environ | SETTINGS).split()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS))
    names = parser.parse_args().workloads
    columns = "Objective alone", "panmix", "Fastest peer", "pymoo", "× at ½", "× at 1", "× at 2"
    print("| Workload | Genes × size × generations |", " | ".join(columns), "|")
    print("| --- " * 9 + "|")
    for name in names:
        work, ours, theirs = WORKLOADS[name], {}, {}
        for scale in (0.5, 1, 2):
            theirs[scale] = min((seconds(peer, name, scale), peer) for peer in work.peers)
            ours[scale] = seconds("panmix", name, scale)
        cells = [
            name,
            f"{work.genes} × {work.size} × {work.generations}",
            f"{seconds('objective', name, 1):.3f}",
            f"{ours[1]:.3f}",
            "{:.3f} ({})".format(*theirs[1]),
            f"{seconds('pymoo', name, 1):.2f}",
            *(f"{theirs[scale][0] / ours[scale]:.2f}" for scale in ours),
        ]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
