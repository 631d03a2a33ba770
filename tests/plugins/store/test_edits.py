"""Scripts as people write them, run twice: what is an edit, and what only differs by the start."""

import sys

import numpy as np
import pytest

from panmix import Batch, maximize
from panmix_binary import Bits, Gray
from panmix_store import Store
from small_runs import Counted, ga

SCRIPT = """
import argparse, dataclasses, logging, pathlib, tempfile, time, uuid
import numpy as np

@dataclasses.dataclass
class Setup:
    load: float = 5
    patience: int = 10

BUDGET, START, LOG = 100, time.time(), f"{uuid.uuid4()}.log"
SCRATCH = pathlib.Path(tempfile.mkdtemp())
args, setup = argparse.Namespace(scale=2, evaluations=200), Setup()
config, spread = {"mesh": 3, "workers": 4}, {"low": 1, "high": 9}
calls, history, tally, TABLE, DECK, TOLERANCE = 0, [], [0, 2.5], np.arange(9.0), 6, 7
log = logging.getLogger("beam")

def clip(value, low, high):
    return min(max(value, low), high)

def solve(x):
    (SCRATCH / "answer").write_text(str(TOLERANCE))

def objective(x):
    global calls
    import beam_parts
    calls += 1
    tally[0] += 1
    history.append((time.time() - START, TABLE))
    if calls % 10 == 0:
        print(f"{calls} of {BUDGET} after {round(time.time() - START)} s", flush=True)
    with open(LOG, "a") as file:
        file.write("+")
    with open(SCRATCH / "deck", "w") as deck:
        print(DECK, file=deck)
    print(solve(x))
    value = x @ TABLE * args.scale + config["mesh"] + setup.load + tally[1] + beam_parts.RIBS
    log.debug("%s of %s", calls, args.evaluations)
    return clip(value, **spread) + clip(value, low=0, high=99) + x.sum()
"""
MODULE = "RIBS = 8  # Of steel."


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Runs the script afresh, with a change."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))

    def run(old="", new=""):
        assert old in SCRIPT + MODULE
        (tmp_path / "beam_parts.py").write_text(MODULE.replace(old, new))
        exec(SCRIPT.replace(old, new), scope := {"__name__": __name__})
        try:
            plugins = [Store("run.db")]
            maximize(scope["objective"], Bits(9), ga(), evaluations=30, plugins=plugins)
        finally:
            sys.modules.pop("beam_parts", None)
        return scope["calls"]

    return run


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("LOG = 100", "LOG = 500"),
        ("evaluations=200", "evaluations=900"),
        ('"workers": 4', '"workers": 8'),
        ("patience: int = 10", "patience: int = 20"),
        ("{calls} of", "call {calls} of"),
        ("    calls += 1", '    print("trying", x)\n    calls += 1'),
        ("    log.debug(", "    logging.info("),
        ("Of steel", "Of tin"),
    ],
)
def test_what_cannot_affect_a_score_is_no_edit(start, old, new):
    assert (start(), start(old, new)) == (30, 0)


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("scale=2", "scale=3", "args.scale"),
        ('"mesh": 3', '"mesh": 4', "config.mesh"),
        ("float = 5", "float = 6", "setup.load"),
        ('"high": 9', '"high": 8', "spread.high"),
        ("[0, 2.5]", "[0, 3.5]", "tally.1"),
        ("arange(9.0)", "ones(9)", "TABLE"),
        ("6, 7", "5, 7", "DECK"),
        ("6, 7", "6, 8", "TOLERANCE"),
        ("low=0, high=99", "high=0, low=99", "objective"),
        ("clip(value, low, high)", "clip(low, value, high)", "clip"),
        ("calls % 10 == 0:", "calls % 10 == 0:\n        x = ~x", "objective"),
        ("RIBS = 8", "RIBS = 9", "beam_parts"),
    ],
)
def test_an_edit_among_logs_and_counters_is_seen(start, old, new, name):
    start()
    with pytest.raises(ValueError, match=f"objective has changed.* in {name}[.,]"):
        start(old, new)


def test_a_genome_in_the_objective_counts_by_its_arguments_alone(tmp_path):
    def search(coding, total):
        plugins = [Store(tmp_path / "run.db")]
        objective = Batch(lambda x: coding.decode(x)[:, 0])
        return maximize(objective, Bits(9), ga(), evaluations=total, plugins=plugins).evaluations

    used = Gray([(0, 1)], bits=9)
    used.decode(np.ones((1, 9), bool))  # This builds its tables.
    assert [search(used, 20), search(Gray([(0, 1)], bits=9), 40)] == [20, 40]
    with pytest.raises(ValueError, match=r"has changed.* in coding\.bounds"):
        search(Gray([(0, 2)], bits=9), 60)


def test_a_progress_bar_is_no_part_of_the_objective(tmp_path):
    tqdm = pytest.importorskip("tqdm")

    def search(total):
        with tqdm.tqdm(total=total) as bar:
            plugins = [Store(tmp_path / "run.db")]
            objective = Counted(lambda x: [bar.update(), x.sum()][1])
            return maximize(objective, Bits(9), ga(), evaluations=total, plugins=plugins)

    assert [search(total).evaluations for total in (20, 40)] == [20, 40]


def test_a_run_leaves_one_file_and_a_refusal_none(tmp_path):
    plugins = [Store(tmp_path / "run.db")]
    maximize(sum, Bits(9), ga(), evaluations=30, plugins=plugins)
    with pytest.raises(ValueError, match="cannot resume"):
        maximize(sum, Bits(8), ga(), evaluations=30, plugins=plugins)
    assert [file.name for file in tmp_path.iterdir()] == ["run.db"]
