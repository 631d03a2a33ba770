"""`panmix show`: what a store holds."""

from __future__ import annotations

import argparse
import json
from collections.abc import Sequence
from typing import Any

from panmix.text import printable
from panmix_store._entries import plain
from panmix_store._reading import read_store

_MOST_CHARACTERS = 1000
_FACTS = ("value", "x", "feasible", "evaluations", "failures", "stop_reason", "seed")


def show(argv: Sequence[str]) -> None:
    """Print the best so far from a store, also while its run goes on."""
    parser = argparse.ArgumentParser("panmix show", description=show.__doc__)
    parser.add_argument("file", metavar="FILE", help="written by a Store, or by --store")
    parser.add_argument("--json", action="store_true", help="print it as JSON, in full")
    options = parser.parse_args(argv)
    stored = read_store(options.file)
    facts = {name: getattr(stored, name) for name in _FACTS}
    if getattr(stored.x, "dtype", None) == "bool":
        facts["x"] = stored.x.astype(int)
    if options.json:
        print(json.dumps(facts | stored.configuration, default=plain))
        return
    setup = stored.configuration
    facts["stop_reason"] = stored.stop_reason or "none: it is running, or was killed"
    facts |= {"goal": "maximize" if setup["maximize"] else "minimize"}
    facts |= {name: setup[name] for name in ("genome", "algorithm")}
    facts |= {"started": setup["sessions"][0]["started"], "sessions": len(setup["sessions"])}
    for name, fact in facts.items():
        print(f"{name.replace('_', ' '):13}{_words(fact)}")


def _words(fact: Any) -> str:
    if isinstance(fact, bool):
        return "yes" if fact else "no"
    text = fact if isinstance(fact, str) else json.dumps(fact, default=plain, ensure_ascii=False)
    cut = " ... (--json gives all)" * (len(text) > _MOST_CHARACTERS)
    return printable(text[:_MOST_CHARACTERS]) + cut
