"""The template, as a stranger would use it: copied, installed, listed, used, and removed."""

import os
import shutil
import site
import subprocess
import sysconfig
import venv
from pathlib import Path

TEMPLATE = Path(__file__).parents[2] / "contrib" / "plugin-template"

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
    """Gives a way to run its Python. It borrows panmix and pip from here, so needs no index."""
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    lines = [f"import site; site.addsitedir({path!r})\n" for path in site.getsitepackages()]
    Path(paths["purelib"], "borrowed.pth").write_text("".join(lines), "utf-8")

    def python(*arguments):
        command = [Path(paths["scripts"], "python"), *arguments]
        environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return python


def test_a_renamed_copy_installs_works_by_name_and_uninstalls(tmp_path):
    copy = shutil.copytree(
        TEMPLATE, tmp_path / "mine", ignore=shutil.ignore_patterns("__pyc*", ".*")
    )
    (copy / "src/panmix_template").rename(copy / "src/panmix_mine")
    for file in filter(Path.is_file, copy.rglob("*")):
        text = file.read_text("utf-8").replace("panmix_template", "panmix_mine")
        file.write_text(text.replace("panmix-template", "panmix-mine"), "utf-8")
    python = fresh_environment(tmp_path / "environment")

    python("-m", "pip", "install", "--no-index", "--no-build-isolation", copy)
    rows = [line.split(maxsplit=3) for line in python("-m", "panmix", "plugins").splitlines()]
    assert [(row[0], row[1], row[3].split()[0]) for row in rows if row[2] == "panmix-mine"] == [
        ("mixture", "genomes", "Shares"),
        ("milestones", "observers", "Notes"),
        ("pour", "operators", "Pours"),
    ]
    python("-c", BY_NAME)
    tested = python(
        "-m", "pytest", "-q", "--doctest-modules", "--pyargs", "panmix_mine", copy / "tests"
    )
    assert "8 passed" in tested

    python("-m", "pip", "uninstall", "--yes", "panmix-mine")
    listed = python("-m", "panmix", "plugins", "genomes")
    assert "panmix-binary" in listed
    assert "panmix-mine" not in listed
