"""`panmix show`: what a store holds."""

from __future__ import annotations

import argparse
import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from panmix.text import printable
from panmix_store._json import as_json
from panmix_store._reading import StoredRun, read_store

_MOST_CHARACTERS = 1000
_FACTS = (
    "value", "standard_error", "x", "feasible", "constraints", "extras", "evaluations", "failures",
    "stop_reason", "seed",
)  # fmt: skip


def show(argv: Sequence[str]) -> None:
    """Print the best so far from a store, also while its run goes on."""
    parser = argparse.ArgumentParser("panmix show", description=show.__doc__)
    parser.add_argument("file", metavar="FILE", help="written by a Store, or by --store")
    parser.add_argument("--json", action="store_true", help="print it as JSON, in full")
    options = parser.parse_args(argv)
    stored = read_store(options.file)
    facts = {name: getattr(stored, name) for name in _FACTS}
    if isinstance(stored.x, np.ndarray) and stored.x.dtype == bool:
        facts["x"] = stored.x.astype(int)
    names, setup = stored.layout.objective_names, stored.configuration
    goals = ["maximize" if sign > 0 else "minimize" for sign in stored.layout.signs]
    if options.json:
        whole = as_json(facts | setup | {"goals": dict(zip(names, goals, strict=True))})
        print(json.dumps(json.loads(whole, parse_constant=lambda _: None)))  # JSON has no NaN.
        return
    facts["stop_reason"] = stored.stop_reason or "none: it is running, or was killed"
    facts["goal"] = goals[0]
    if _has_names(stored):
        facts["goal"] = ", ".join(map(" ".join, zip(goals, names, strict=True)))
        if stored.value is not None:
            facts["value"] = dict(zip(names, np.ravel(stored.value), strict=True))
    if (error := facts.pop("standard_error")) is not None:
        facts["value"] = f"{_words(facts['value'])}, a mean with the standard error {_words(error)}"
    for name in ("constraints", "extras"):
        if facts[name] is None or not len(facts[name]):
            del facts[name]
    facts |= {name: setup[name] for name in ("genome", "algorithm")}
    facts |= {"started": setup["sessions"][0]["started"], "sessions": len(setup["sessions"])}
    for name, fact in facts.items():
        print(f"{name.replace('_', ' '):13}{_words(fact)}")


def _has_names(stored: StoredRun) -> bool:
    return any(isinstance(label, str) for label in stored.layout.objectives)


def _words(fact: Any) -> str:
    if isinstance(fact, bool):
        return "yes" if fact else "no"
    plain = json.loads(as_json(fact))
    text = fact if isinstance(fact, str) else json.dumps(plain, ensure_ascii=False)
    cut = " ... (--json gives all)" * (len(text) > _MOST_CHARACTERS)
    return printable(text[:_MOST_CHARACTERS]) + cut
