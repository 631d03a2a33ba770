"""The template, as a stranger would use it: copied, installed, listed, used, and removed."""

import os
import shlex
import shutil
import site
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest

from pages import ROOT, block

TEMPLATE = ROOT / "contrib" / "plugin-template"

BY_NAME = """
import panmix
from panmix.registry import load
from panmix_operators import Tournament, Truncation

def distance(x):
    return abs(x - [0.5, 0.3, 0.2]).sum()

genome, milestones = load("genomes", "mixture")(3), load("observers", "milestones")()
pour = load("operators", "pour")(rate=0.9)
ga = panmix.GA(size=20, selection=Tournament(), operators=[pour], replacement=Truncation())
result = panmix.minimize(distance, genome, ga, generations=50, seed=1, plugins=[milestones])
assert result.value == milestones.reached[-1][1] < 0.01 < milestones.reached[0][1]
assert panmix.minimize(distance, genome, evaluations=1000, seed=1).value < 0.01
"""


def fresh_environment(folder):
    """Gives a shell in it. It borrows panmix and pip from here, so needs no index."""
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    lines = [f"import site; site.addsitedir({path!r})\n" for path in site.getsitepackages()]
    Path(paths["purelib"], "borrowed.pth").write_text("".join(lines), "utf-8")

    environment = os.environ | {
        "PATH": paths["scripts"] + os.pathsep + os.environ["PATH"],
        "PIP_NO_INDEX": "1",
        "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this one backwards.
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    tools = "".join(f'{t}() {{ python -m {t} "$@"; }}\n' for t in ("panmix", "pip", "pytest"))

    def shell(script, cwd=folder):
        command = ["sh", "-ec", tools + script]
        done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return shell


@pytest.mark.slow
def test_a_renamed_copy_installs_works_by_name_and_uninstalls(tmp_path):
    copy = shutil.copytree(
        TEMPLATE, tmp_path / "mine", ignore=shutil.ignore_patterns("__pyc*", ".*")
    )
    (copy / "src/panmix_template").rename(copy / "src/panmix_mine")
    for file in filter(Path.is_file, copy.rglob("*")):
        text = file.read_text("utf-8").replace("panmix_template", "panmix_mine")
        file.write_text(text.replace("panmix-template", "panmix-mine"), "utf-8")
    shell = fresh_environment(tmp_path / "environment")

    printed = shell(block(TEMPLATE / "README.md", "pip install"), copy)
    rows = [line.split(maxsplit=3) for line in printed.splitlines()]
    mine = [(row[0], row[1], row[3].split()[0]) for row in rows if row[2:-1] == ["panmix-mine"]]
    assert mine == [
        ("mixture", "genomes", "Shares"),
        ("milestones", "observers", "Notes"),
        ("pour", "operators", "Pours"),
    ]
    shell(f"python -c {shlex.quote(BY_NAME)}")
    assert "8 passed" in shell("pytest -q --doctest-modules src tests", copy)

    shell("pip uninstall --yes panmix-mine")
    listed = shell("panmix plugins genomes")
    assert "panmix-binary" in listed
    assert "panmix-mine" not in listed


@pytest.mark.slow
def test_the_manuals_operator_is_packaged_and_run_by_name(tmp_path):
    page = "docs/writing-a-plugin.md"
    (tmp_path / "tail_flip.py").write_text(block(page, "class TailFlip"), "utf-8")
    (tmp_path / "pyproject.toml").write_text(block(page, "[build-system]"), "utf-8")
    printed = fresh_environment(tmp_path / "environment")(block(page, "pip install"), tmp_path)
    assert "Flips every bit from a random place" in printed
    assert "stop reason" in printed
