"""Bringing the snapshots of earlier releases to today's format."""

from __future__ import annotations

from typing import Any

import numpy as np

_PLUGIN_SLOTS = ("cache", "evaluator")


def migrated(state: dict[str, Any], version: int) -> dict[str, Any]:
    """The state in today's format. A snapshot may also hold other arrays than a run's."""
    return _from_format_1(state) if version == 1 and "counters" in state else state


def _from_format_1(old: dict[str, Any]) -> dict[str, Any]:
    counters = {name.lstrip("_"): count for name, count in old["counters"].items()}
    verb, objectives = old["identity"]["goal"].split()[1:3]
    width, root = counters.pop("width"), _without_draws(old["context"])
    plugins = [slot for slot in root["children"] if slot[0] in _PLUGIN_SLOTS]
    root["children"] = [slot for slot in root["children"] if slot[0] not in _PLUGIN_SLOTS]
    since = _evaluations(old, counters)
    return old | {
        "identity": old["identity"] | {"default": None, "revisions": {}},
        "plan": (int(objectives), counters.pop("planned"), 1),
        "counters": counters,
        "layout": (
            [1.0 if verb == "maximize" else -1.0] * int(objectives),
            list(range(int(objectives))),
            None if width is None else list(range(width)),
        ),
        "context": {"children": [*plugins, ("algorithm", root)]},
        "record": old["record"] | {"sums": [sums[:5] for sums in old["record"]["sums"]]},
        "known": None,
        "late": {},
        "since": since,
    }


def _without_draws(slot: dict[str, Any]) -> dict[str, Any]:
    """Format 1 kept random numbers that had been drawn ahead."""
    state = {k: v for k, v in slot["state"].items() if k not in ("stock", "stocked for")}
    children = [(name, _without_draws(child)) for name, child in slot["children"]]
    return {"state": state, "children": children}


def _evaluations(old: dict[str, Any], counters: dict[str, Any]) -> list[tuple[Any, ...]]:
    """The batches of the generation under way, as a row for each candidate."""
    rows, first = [], counters["proposed"]
    outlook = counters["steps"], *(old.pop("outlook", None) or (0.0, None))
    for batch in old.pop("told", ()):
        if "genes" not in batch:  # Nothing says whose scores these were, but they were spent.
            counters["evaluations"] += int(np.count_nonzero(~batch["free"]))
            continue
        told = {row: place for place, row in enumerate(batch["rows"].tolist())}
        for row, genes in enumerate(batch["genes"]):
            score, free = None, False
            if (place := told.get(row)) is not None:
                score = batch["values"][place].tolist(), batch["constraints"][place].tolist(), None
                free = bool(batch["free"][place])
            rows.append((first + row, genes, score, *outlook, free))
        first += len(batch["genes"])
    return rows
