"""Times every registered component and every default, and ranks each within its kind.

    sweep.py [components] [defaults] [commands] [TEXT]

TEXT keeps the rows whose names hold it. A component runs inside a GA of cheap parts, and only the
time in its own methods counts. All times are processor times, and a slow case is cut short.
"""

import contextlib
import gc
import inspect
import os
import resource
import statistics
import subprocess
import sys
import time
import tracemalloc
from collections import deque
from pathlib import Path

import numpy as np

import panmix
from panmix import GA, Batch, Run, Score, check_fit, hookimpl, registry
from panmix_binary import Bits
from panmix_multiobjective import WeightedSum
from panmix_operators import Generational, Tournament
from panmix_recipes import operators_for

sys.path.insert(0, str(Path(__file__).parent.parent))
from specimens import components, label, specimen

SMALL, USUAL, MANY, LONG = (20, 12), (100, 100), (1000, 100), (100, 1000)  # Individuals, genes.
GENERATIONS = 10
BUDGET = 1000
LONGEST = 0.5  # Seconds, after which a case ends with its batch.
LONGEST_COMMAND = 6
SLOTS = {
    "operators": "operators",
    "selections": "selection",
    "replacements": "replacement",
    "fitnesses": "fitness",
    "matings": "mating",
    "improvers": "improver",
}
FILES = {
    "flowshop": "flowshop/tai20_10_0.fsp",
    "jobshop": "jobshop/ft10",
    "knapsack": "knapsack/large_scale/knapPI_1_100_1000_1",
    "qap": "qap/nug30.dat",
    "tsp": "tsplib/berlin52.tsp",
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


def exercise(entry, size, length, generations=GENERATIONS, longest=LONGEST):
    """Seconds of the component's own for each evaluation."""
    component, genome, objectives = specimen(entry, length)
    budget, timed = size * generations, Timed(component)
    gc.freeze()  # A collection would otherwise walk all that earlier cases imported.
    if entry.kind == "genomes":
        rng, spent = np.random.default_rng(1), 0
        while spent < budget and timed.seconds < longest:
            timed.call(component.decode, timed.call(component.sample, size, rng))
            spent += size
        return timed.seconds / spent
    if entry.kind in ("evaluators", "observers"):
        genome = genome or Bits(length)
        f = component(len) if entry.kind == "evaluators" else len
        plugins = [component] * (entry.kind == "observers")
        options = {"evaluations": budget, "seconds": 2 * LONGEST, "plugins": plugins}
        with f if hasattr(f, "__enter__") else contextlib.nullcontext():  # Workers start here.
            began = clock()
            spent = panmix.minimize(f, genome, host(genome, size, 1), **options).evaluations
            return (clock() - began) / max(spent, 1)
    slot, end = SLOTS.get(entry.kind), clock() + longest
    algorithm = host(genome, size, objectives, **{slot: timed}) if slot else timed
    run = Run(genome, algorithm, evaluations=budget, objectives=objectives, seed=1)
    while (clock() < end or not timed.seconds) and (trials := run.advance()):
        rows = trials.waiting()[: budget - run.evaluations]
        run.answer(rows, scores(trials.genes[rows], objectives))
    return timed.seconds / run.evaluations


def peak(entry, shape):
    tracemalloc.start()
    exercise(entry, *shape, generations=2)
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


def print_head(*names):
    print_row(*names)
    print_row(*["---"] * len(names))


def print_row(*cells):
    shown = (f"{cell:,.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)


def sweep_components(text):
    growths = "Time, 10× size", "Time, 10× length", "Memory, 10×"
    print_head("Kind", "Component", "µs, small", "µs, usual", "× median", *growths)
    entries = [entry for entry in components() if text in label(entry)]
    for kind in sorted({entry.kind for entry in entries}):
        rows = sorted((measured(entry) for entry in entries if entry.kind == kind), reverse=True)
        median = statistics.median(row[0] for row in rows)
        for usual, name, small, many, long, memory in rows:
            ratios = usual / median, 10 * many / usual, long / usual, memory
            print_row(kind, name, 1e6 * small, 1e6 * usual, *ratios)


def measured(entry):
    exercise(entry, *SMALL, longest=60)  # Imports and compiles.
    small, usual, many, long = (exercise(entry, *shape) for shape in (SMALL, USUAL, MANY, LONG))
    memory = max(peak(entry, MANY), peak(entry, LONG)) / peak(entry, USUAL)
    return usual, entry.name, small, many, long, memory


class Oracle:
    """A plugin that scores each batch from its genes, so that one objective suits every genome."""

    def __init__(self, objectives=1, constrained=False, noise=0.0):
        self.objectives, self.constrained, self.noise = objectives, constrained, noise
        self.rng, self.seconds, self.queue = np.random.default_rng(1), 0.0, deque()

    @hookimpl
    def batch_proposed(self, run, trials):
        began = clock()
        if len(genes := trials.genes[trials.waiting()]):
            values = scores(genes, self.objectives + self.constrained)
            self.queue = deque(values + self.rng.normal(0, self.noise, values.shape))
        self.seconds += clock() - began

    def next(self, count):
        values = np.array([self.queue.popleft() for _ in range(count)])
        if self.constrained:
            return Score(values[:, 0], values[:, 1:] - 0.8 * values[:, :1] - 1)
        return values[:, 0] if self.objectives == 1 else values


class Bound:
    """A plugin that ends a slow run. A limit of `seconds` would change what a default does."""

    def __init__(self):
        self.end = clock() + LONGEST

    @hookimpl
    def generation_ended(self, run):
        if clock() > self.end:
            run.stop()


def by_batch(oracle, genome, **options):
    f = Batch(lambda x: oracle.next(len(next(iter(x.values())) if isinstance(x, dict) else x)))
    return panmix.minimize(f, genome, **options)


def by_each(oracle, genome, **options):
    return panmix.minimize(lambda x: oracle.queue.popleft()[0], genome, **options)


def by_asking(oracle, genome, **options):
    run = Run(genome, **options)
    while not run.done:
        ids, _ = run.ask()
        run.tell(ids, oracle.next(len(ids)))
    return run.result()


def cost(entry, drive=by_batch, length=USUAL[1], budget=BUDGET, **problem):
    """Microseconds of a default for each evaluation."""
    oracle, genome = Oracle(**problem), specimen(entry, length).component
    options = {"evaluations": budget, "objectives": oracle.objectives, "seed": 1}
    began = clock()
    result = drive(oracle, genome, plugins=[oracle, Bound()], **options)
    return 1e6 * (clock() - began - oracle.seconds) / result.evaluations


CASES = {
    "Usual": {},
    "12 genes": {"length": SMALL[1]},
    "1,000 genes": {"length": LONG[1]},
    "10× budget": {"budget": 10 * BUDGET},
    "One at a time": {"drive": by_each},
    "Ask and tell": {"drive": by_asking},
    "Constraint": {"constrained": True},
    "Noise": {"noise": 1.0},
    "Two objectives": {"objectives": 2},
}


def sweep_defaults(text):
    print_head("Default for", *CASES)
    for entry in registry.entries("genomes"):
        if text in entry.name:
            for objectives in 1, 2:  # Imports and compiles.
                cost(entry, length=SMALL[1], budget=300, objectives=objectives)
            print_row(entry.name, *(round(cost(entry, **case)) for case in CASES.values()))


def seconds_of(*arguments):
    """The processor time of a command, which is killed if it takes too long."""

    def bound():
        resource.setrlimit(resource.RLIMIT_CPU, (LONGEST_COMMAND, LONGEST_COMMAND))

    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "panmix", *arguments]
    status = subprocess.run(command, capture_output=True, preexec_fn=bound).returncode
    if status:
        return f"over {LONGEST_COMMAND}" if status < 0 else "refused"
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def sweep_commands(text):
    """Seconds for the whole process. A problem that reads a file needs PANMIX_DATA."""
    print_head("`panmix run`", "Seconds", "At 1,000 evaluations", "At 10,000")
    for name in (entry.name for entry in registry.entries("problems") if text in entry.name):
        if name in FILES and "PANMIX_DATA" not in os.environ:
            continue
        files = [Path(os.environ["PANMIX_DATA"], FILES[name])] if name in FILES else []
        command = "run", name, *files, "--seed", "1"
        budgets = [], ["--evaluations", str(BUDGET)], ["--evaluations", str(10 * BUDGET)]
        seconds_of(*command, "--evaluations", "300")  # Compiles.
        print_row(name, *(seconds_of(*command, *budget) for budget in budgets))


if __name__ == "__main__":
    sections = {"components": sweep_components, "defaults": sweep_defaults}
    sections["commands"] = sweep_commands
    text = "".join(word for word in sys.argv[1:] if word not in sections)
    for name in [word for word in sys.argv[1:] if word in sections] or sections:
        sections[name](text)
