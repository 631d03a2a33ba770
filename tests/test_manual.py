"""The code in the READMEs and the manual runs: the blocks of a page in order, in one folder.

It runs in this process, since importing the libraries afresh would cost more than most pages do.
"""

import runpy
import sys

import matplotlib
import pytest
from matplotlib import pyplot

from pages import ROOT, blocks, run_page

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("*/*/README.md")])
EXAMPLES = sorted(ROOT.glob("docs/examples/[!_]*.py"))


def name(path):
    return path.relative_to(ROOT).as_posix()


@pytest.fixture(autouse=True)
def own_folder_and_figures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with matplotlib.rc_context():
        yield
    pyplot.close("all")


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=name)
def test_page(page):
    run_page(page)


@pytest.mark.parametrize("example", EXAMPLES, ids=name)
def test_example(example, monkeypatch):
    """Those that take arguments get one seed, and a small budget."""
    monkeypatch.setattr(sys, "argv", [str(example), "1", "300"])
    runpy.run_path(str(example), run_name="__main__")
