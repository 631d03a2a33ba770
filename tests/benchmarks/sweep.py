"""Times every registered component and every default, and ranks each within its kind.

    sweep.py [components [TEXT]] [defaults] [commands]

A component runs inside a GA of cheap parts, and only the time in its own methods counts.
"""

import contextlib
import inspect
import statistics
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np

import panmix
from panmix import GA, Batch, Run, check_fit, registry
from panmix_multiobjective import WeightedSum
from panmix_operators import Generational, Tournament
from panmix_recipes import operators_for

sys.path.insert(0, str(Path(__file__).parent.parent))
from specimens import components, specimen

SMALL, USUAL, MANY, LONG = (20, 12), (100, 100), (1000, 100), (100, 1000)  # Individuals, genes.
GENERATIONS = 10
SLOTS = {
    "operators": "operators",
    "selections": "selection",
    "replacements": "replacement",
    "fitnesses": "fitness",
    "matings": "mating",
    "improvers": "improver",
}
METHODS = ("vary", "learn", "select", "replace", "transform", "pair", "improve", "start", "step")
clock = time.process_time


class Timed:
    """A component whose methods add up their time. What a generator waits for is left out."""

    def __init__(self, component):
        self.component, self.seconds = component, 0.0

    def check(self, ctx):
        check_fit(self.component, ctx)

    def __getattr__(self, name):
        found = getattr(self.component, name)
        return (lambda *args: self.call(found, *args)) if name in METHODS else found

    def call(self, function, *args):
        began = clock()
        try:
            given = function(*args)
        finally:
            self.seconds += clock() - began
        return self.resume(given) if inspect.isgenerator(given) else given

    def resume(self, steps):
        reply = None
        try:
            while True:
                reply = yield self.call(steps.send, reply)
        except StopIteration as end:
            return end.value


def scores(genes, objectives):
    flat = genes.reshape(len(genes), -1)
    waves = np.cos(flat[:, :: flat.shape[1] // 50 + 1] * 1.7 + 0.4)
    return np.column_stack([((waves - k / 2) ** 2).sum(axis=1) for k in range(objectives)])


def host(genome, size, objectives, **given):
    parts = {"selection": Tournament(), "replacement": Generational(0)}
    parts |= {"operators": operators_for(genome), "fitness": [WeightedSum()] * (objectives > 1)}
    return GA(size=size, **parts | given)


def exercise(entry, size, length):
    """Seconds of the component's own for each evaluation, and how many evaluations were made."""
    component, genome, objectives = specimen(entry, length)
    budget, timed = size * GENERATIONS, Timed(component)
    if entry.kind == "genomes":
        rng = np.random.default_rng(1)
        for _ in range(GENERATIONS):
            timed.call(component.decode, timed.call(component.sample, size, rng))
    elif entry.kind in ("evaluators", "observers"):
        from panmix_binary import Bits

        genome = genome or Bits(length)
        f = component(len) if entry.kind == "evaluators" else len
        options = {"evaluations": budget, "plugins": [component] * (entry.kind == "observers")}
        with f if hasattr(f, "__enter__") else contextlib.nullcontext():  # Workers start here.
            began = time.perf_counter()
            budget = panmix.minimize(f, genome, host(genome, size, 1), **options).evaluations
            timed.seconds = time.perf_counter() - began
    else:
        slot = SLOTS.get(entry.kind)
        algorithm = host(genome, size, objectives, **{slot: timed}) if slot else timed
        run = Run(genome, algorithm, evaluations=budget, objectives=objectives, seed=1)
        while trials := run.advance():
            rows = trials.waiting()[: budget - run.evaluations]
            run.answer(rows, scores(trials.genes[rows], objectives))
    return timed.seconds / budget


def peak(entry, shape):
    tracemalloc.start()
    exercise(entry, *shape)
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


def sweep_components(text=""):
    rows = []
    for entry in components():
        if text in f"{entry.package}:{entry.kind}/{entry.name}":
            exercise(entry, *SMALL)  # Imports and compiles.
            costs = [
                min(exercise(entry, *shape) for _ in range(2 if shape in (SMALL, USUAL) else 1))
                for shape in (SMALL, USUAL, MANY, LONG)
            ]
            memory = max(peak(entry, MANY), peak(entry, LONG)) / peak(entry, USUAL)
            rows.append((entry, *costs, memory))
    print("| Kind | Component | µs, small | µs, usual | × median | Time, 10× size ", end="")
    print("| Time, 10× length | Memory, 10× |\n" + "| --- " * 8 + "|")
    for kind in sorted({row[0].kind for row in rows}):
        own = sorted((row for row in rows if row[0].kind == kind), key=lambda row: -row[2])
        median = statistics.median(row[2] for row in own)
        for entry, small, usual, many, long, memory in own:
            print(
                f"| {kind} | {entry.name} | {1e6 * small:.2f} | {1e6 * usual:.2f} "
                f"| {usual / median:.1f} | {10 * many / usual:.1f} | {long / usual:.1f} "
                f"| {memory:.1f} |"
            )


def sweep_defaults():
    """Microseconds for each evaluation of an objective that is a table of random numbers."""
    print("| Default for | Genes | Batch | One at a time | Ask and tell |\n" + "| --- " * 5 + "|")
    for entry in registry.entries("genomes"):
        for length in (SMALL[1], USUAL[1], LONG[1]):
            genome = specimen(entry, length).component
            cells = [f"{1e6 * drive(genome):.1f}" for drive in (by_batch, by_each, by_asking)]
            print(f"| {entry.name} | {length} |", " | ".join(cells), "|", flush=True)


def noise(n, rng=np.random.default_rng(1)):  # noqa: B008
    return rng.random(n)


def each_evaluation(solve):
    solve(100)
    began = clock()
    spent = solve(3000).evaluations
    return (clock() - began) / spent


def by_batch(genome):
    f = Batch(lambda x: noise(len(next(iter(x.values())) if isinstance(x, dict) else x)))
    return each_evaluation(lambda n: panmix.minimize(f, genome, evaluations=n, seed=1))


def by_each(genome):
    return each_evaluation(
        lambda n: panmix.minimize(lambda x: noise(None), genome, evaluations=n, seed=1)
    )


def by_asking(genome):
    def solve(n):
        run = Run(genome, evaluations=n, seed=1)
        while not run.done:
            ids, _ = run.ask()
            run.tell(ids, noise(len(ids)))
        return run.result()

    return each_evaluation(solve)


def sweep_commands():
    """Seconds for the whole process, with each problem's own budget."""
    print("| `panmix run` | Seconds |\n| --- | --- |")
    for entry in registry.entries("problems"):
        began = time.perf_counter()
        command = [sys.executable, "-m", "panmix", "run", entry.name, "--seed", "1"]
        with contextlib.suppress(subprocess.CalledProcessError):  # Those that need a file.
            subprocess.run(command, check=True, capture_output=True)
            print(f"| {entry.name} | {time.perf_counter() - began:.2f} |", flush=True)


if __name__ == "__main__":
    words = sys.argv[1:] or ["components", "defaults", "commands"]
    if "components" in words:
        sweep_components(*[w for w in words if w not in ("components", "defaults", "commands")])
    if "defaults" in words:
        sweep_defaults()
    if "commands" in words:
        sweep_commands()
