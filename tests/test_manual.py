"""The code in the READMEs and the manual runs: the blocks of a page in order, in one folder."""

import os
import re
import subprocess
import sys
import sysconfig

import pytest

from pages import ROOT, blocks

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("*/*/README.md")])
EXAMPLES = sorted(ROOT.glob("docs/examples/[!_]*.py"))
# `.ci/run`, the template's tests and Dask's tests run these, in the setting that each needs.
ELSEWHERE = re.compile(r"pip install|dask scheduler|with Client\(")


def name(path):
    return path.relative_to(ROOT).as_posix()


def check_runs(arguments, folder):
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    environment = os.environ | {"PATH": path, "MPLBACKEND": "agg"}
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=name)
def test_page(page, tmp_path):
    script = []
    for language, code in blocks(page):
        assert language in ("python", "sh", "text", "toml")
        if ELSEWHERE.search(code):
            continue
        if language == "python":
            script.append(code)
        elif language == "sh":
            script.append(f"__import__('subprocess').run(['sh', '-ec', {code!r}], check=True)\n")
    (tmp_path / "page.py").write_text("\n".join(script), "utf-8")
    check_runs(["page.py"], tmp_path)


@pytest.mark.parametrize("example", EXAMPLES, ids=name)
def test_example(example, tmp_path):
    check_runs([example], tmp_path)
