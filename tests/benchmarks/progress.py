"""What the progress bar costs, with standard error on a terminal that this script opens.

Usage: python tests/benchmarks/progress.py [small] [scalar] [long] [--cpu]
Runs with and without the bar take turns, and the median of their ratios is printed.
"""

import os
import pty
import statistics
import sys
import threading
import time
from contextlib import redirect_stderr

import numpy as np

import panmix
from panmix_binary import BitFlip, Bits
from panmix_operators import Generational, OnePoint, Tournament

ONES = panmix.Batch(lambda x: x.sum(axis=1))
WORKLOADS = {  # The objective, genes and population, generations, and pairs of runs.
    "small": (ONES, 30, 1000, 60),
    "scalar": (np.count_nonzero, 200, 100, 60),
    "long": (ONES, 30, 150_000, 6),  # Long enough for the bar to appear.
}


def seconds(name, bar, clock):
    objective, size, generations, _ = WORKLOADS[name]
    operators = [OnePoint(), BitFlip()]
    ga = panmix.GA(
        size=size, selection=Tournament(), operators=operators, replacement=Generational(0)
    )
    os.environ["PANMIX_PROGRESS"] = str(int(bar))
    began = clock()
    panmix.maximize(objective, Bits(size), ga, generations=generations, seed=1)
    return clock() - began


def main():
    screen, terminal = pty.openpty()
    drawn = []

    def drain():
        while True:
            drawn.append(os.read(screen, 65536).count(b"evaluations  "))

    threading.Thread(target=drain, daemon=True).start()
    clock = time.process_time if "--cpu" in sys.argv else time.perf_counter
    os.environ["TERM"] = "xterm"
    with open(terminal, "w", encoding="utf-8", closefd=False) as stream, redirect_stderr(stream):
        seconds("small", True, clock)
        for name in [name for name in sys.argv[1:] if name != "--cpu"] or WORKLOADS:
            pairs = []
            for turn in range(WORKLOADS[name][-1]):
                timed = {bar: seconds(name, bar, clock) for bar in (turn % 2, 1 - turn % 2)}
                pairs.append((timed[0], timed[1]))
            without = statistics.median(off for off, _ in pairs)
            extra = statistics.median(on / off for off, on in pairs) - 1
            print(f"{name:7} {without:.4f} s without, {extra:+.1%} with; {sum(drawn)} lines drawn")
            drawn.clear()


if __name__ == "__main__":
    main()
