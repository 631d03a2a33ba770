"""The code blocks of the READMEs and the manual."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent


def blocks(page):
    """The language and the code of each."""
    text = (ROOT / page).read_text("utf-8")
    return re.findall(r"^```(\w*)\n(.*?)^```$", text, re.DOTALL | re.MULTILINE)


def block(page, words):
    """The one that holds these words."""
    (found,) = (code for _, code in blocks(page) if words in code)
    return found
