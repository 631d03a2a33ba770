"""The code blocks of the READMEs and the manual, and a way to run them.

`python tests/pages.py docs/cases/*.md` runs those pages and renews their pictures in docs/images.
"""

import contextlib
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from panmix.__main__ import main

ROOT = Path(__file__).resolve().parent.parent
# `.ci/run`, the template's tests and Dask's tests run these, in the setting that each needs.
ELSEWHERE = re.compile(r"pip install|dask scheduler|with Client\(")


def blocks(page):
    """The language and the code of each."""
    text = (ROOT / page).read_text("utf-8")
    return re.findall(r"^```(\w*)\n(.*?)^```$", text, re.DOTALL | re.MULTILINE)


def block(page, words):
    """The one that holds these words."""
    (found,) = (code for _, code in blocks(page) if words in code)
    return found


def run_page(page):
    """Runs its blocks in order, as one script in the working directory."""
    script = []
    for language, code in blocks(page):
        assert language in ("python", "sh", "text", "toml")
        if ELSEWHERE.search(code):
            continue
        if language == "python":
            script.append(code)
        elif language == "sh":
            script.append(f"_shell({code!r})\n")
    path = Path("page.py").resolve()
    path.write_text("\n".join(script), "utf-8")
    runpy.run_path(str(path), {"_shell": _shell}, "__main__")


def _shell(code):
    for line in code.splitlines():
        if line.startswith("panmix "):
            assert main(shlex.split(line, comments=True)[1:]) == 0, line
        else:
            subprocess.run(["sh", "-ec", line], check=True)


if __name__ == "__main__":
    for page in [Path(name).resolve() for name in sys.argv[1:]]:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            run_page(page)
            for name in re.findall(r"images/([\w-]+\.png)", page.read_text("utf-8")):
                shutil.copy(name, ROOT / "docs/images")
