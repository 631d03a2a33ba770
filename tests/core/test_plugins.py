import subprocess
import sys

import pytest

import panmix
from panmix import hookimpl, minimize, registry
from panmix_binary import Bits
from small_runs import Counted, ga, outcome, weighted

SOLVE = (
    "import panmix, panmix_binary as b, panmix_operators as o\n"
    "ga = panmix.GA(selection=o.Tournament(), operators=b.BitFlip(), replacement=o.Truncation())\n"
    "print(panmix.maximize(sum, b.Bits(5), ga, generations=9, seed=1).value)"
)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a package on the path of the processes that the test starts."""
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    def write(name, entry_points, source=""):
        (info := tmp_path / f"{name}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        (info / "entry_points.txt").write_bytes(entry_points)
        (tmp_path / f"{name}.py").write_text(source)

    return write


def test_hooks_come_in_order():
    events = []

    class Listener:
        @hookimpl
        def run_started(self):
            events.append("start")

        @hookimpl
        def batch_proposed(self, trials):
            events.append(trials.first)

        @hookimpl
        def batch_answered(self, trials, rows):
            events.append(len(trials.values[rows]))

        @hookimpl
        def generation_ended(self, run):
            events.append(f"generation {run.generations}")

        @hookimpl
        def run_ended(self, run):
            events.append(run.stop_reason)

    f = panmix.Batch(lambda x: x.sum(axis=1))
    heard = minimize(f, Bits(9), ga(), evaluations=25, seed=1, plugins=[Listener()])
    assert events == ["start", 0, 20, "generation 0", 20, 5, "evaluations"]
    assert outcome(heard) == outcome(minimize(f, Bits(9), ga(), evaluations=25, seed=1))


def test_a_plugin_can_answer_for_free_and_stop_the_run():
    class Oracle:
        @hookimpl
        def batch_proposed(self, run, trials):
            run.answer([0, 1], list(map(weighted, trials.genes[:2])), free=True)

        @hookimpl
        def generation_ended(self, run):
            if run.generations == 2:
                run.stop("enough")

    result = minimize(f := Counted(), Bits(9), ga(), seed=1, plugins=[Oracle()])
    assert (result.stop_reason, result.evaluations, len(f)) == ("enough", 54, 54)


def test_a_plugin_that_joins_one_run_does_not_hear_another():
    heard = []

    class Listener:
        @hookimpl
        def run_ended(self, run):
            heard.append(run.seed)

    first, second = (panmix.Run(Bits(4), ga(), seed=seed) for seed in (1, 2))
    first.plug(Listener())
    first.stop()
    second.stop()
    minimize(weighted, Bits(4), ga(), generations=0)
    assert heard == [1]


def test_names_are_found_in_any_spelling_and_near_misses_get_a_hint():
    assert registry.load("operators", "ONE_OF") is registry.load("operators", "panmix-core/one-of")
    with pytest.raises(ValueError, match="Did you mean 'chain'"):
        registry.load("operators", "chian")


def test_broken_plugins_are_shown_and_do_not_take_the_rest_down(install, command):
    hook = "import panmix\n@panmix.hookimpl\ndef {}:\n    raise OSError('oops')"
    install("crashes", b"[panmix]\nx = crashes\n[panmix.operators]\ny = crashes:Y", "1 / 0")
    install("exits", b"[panmix]\nx = exits", "raise SystemExit")
    install("corrupt", b"[panmix]\n\xff\xfe no equals sign")
    install("misspelt", b"[panmix]\nx = misspelt", hook.format("run_startd(run)"))
    install("unknown", b"[panmix]\nx = unknown", hook.format("run_started(nonsense)"))
    install("raises", b"[panmix]\nx = raises", hook.format("generation_ended(run)"))
    install("shouts", b"[panmix.operators]\nz = shouts:Z", 'class Z: "\\x1b[2JLoud."')

    solved = subprocess.run([sys.executable, "-c", SOLVE], capture_output=True, text=True)
    assert solved.stdout == "5.0\n"
    assert solved.stderr.count("going on without raises.generation_ended") == 1

    listed = command("plugins")
    lines = listed.stdout.splitlines()
    assert listed.returncode == 0
    for name in ("crashes", "exits", "corrupt", "misspelt", "unknown"):
        assert any(name in line and "BROKEN" in line for line in lines)
    assert any(line.split()[:3] == ["bit-flip", "operators", "panmix-binary"] for line in lines)
    assert "\x1b" not in listed.stdout


def test_without_a_default_the_error_says_what_to_install_or_pass(monkeypatch):
    monkeypatch.setattr("panmix.registry.scan", lambda: ([], []))
    with pytest.raises(ValueError, match=r"panmix\.GA.*install the package that brings"):
        minimize(weighted, Bits(4))


def test_importing_the_core_imports_no_plugin_and_nothing_heavy():
    script = "import sys, panmix; print(*{name.partition('.')[0] for name in sys.modules})"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not [name for name in loaded if name.startswith(("panmix_", "scipy", "numba", "rich"))]


@pytest.mark.parametrize("arguments", [["nonsense"], ["plugins", "nonsense"], ["--nonsense"]])
def test_the_command_explains_bad_arguments(command, arguments):
    done = command(*arguments)
    assert done.returncode == 2
    assert "nonsense" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("style", ["wrapper", "hookwrapper"])
def test_an_installed_wrapper_runs_around_the_others_and_a_faulty_one_is_dropped(install, style):
    hook = f"import panmix\n@panmix.hookimpl({style}=True)\ndef {{}}(run):\n    {{}}"
    around = "print('in'); seen = yield; print('out'); return seen"
    install("timer", b"[panmix]\nx = timer", hook.format("run_ended", around))
    install("early", b"[panmix]\nx = early", hook.format("generation_ended", "1 / 0; yield"))
    install("late", b"[panmix]\nx = late", hook.format("generation_ended", "yield; 1 / 0"))
    solved = subprocess.run([sys.executable, "-c", SOLVE], capture_output=True, text=True)
    assert solved.stdout.split() == ["in", "out", "5.0"]
    assert solved.stderr.count("going on without") == 2


def test_a_third_party_brings_the_default_for_its_own_genome(install):
    source = """
import panmix, panmix_binary
class Flags(panmix_binary.Bits):
    traits = ("flags", "string", "bits")
def default(genome, plan):
    return panmix.GA(size=plan.evaluations // 10 + plan.workers)
"""
    install("flags", b"[panmix.defaults]\nflags = flags:default", source)
    script = "from flags import *; run = panmix.Run(Flags(4), evaluations=70, workers=2)\n"
    script += "print(*(p.size for p in panmix.walk(run.algorithm) if type(p) is panmix.GA))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "9\n"


def test_the_listing_survives_a_narrow_encoding(install, monkeypatch):
    install("greek", b"[panmix.operators]\nz = greek:Z", 'class Z: "Steps of \\u03c3."')
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    listed = subprocess.check_output([sys.executable, "-m", "panmix", "plugins", "operators"])
    assert b"Steps of \\u03c3." in listed
