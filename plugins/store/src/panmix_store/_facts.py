"""The table `facts`: how a run was set up, and each of its sessions."""

from __future__ import annotations

import json
import platform
import sqlite3
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np
from attrs import asdict

from panmix import Layout, Run, describe, registry
from panmix_store._entries import layouts_of
from panmix_store._file import Damage, format_of

_MOST_OBJECTIVES = 1000


def read_facts(file: sqlite3.Connection) -> dict[str, Any]:
    """All of them, each checked."""
    facts = {name: json.loads(str(text)) for name, text in file.execute("SELECT * FROM facts")}
    if format_of(file) == 1:
        facts = _from_format_1(facts, file)
    match facts:
        case {
            "genome": str(),
            "algorithm": str(),
            "maximize": bool(),
            "objectives": int(objectives),
            "seed": int(),
            "version": str() | None,
            "layouts": {
                "genes": {"dtype": str(), "shape": list()},
                "x": {"dtype": str(), "shape": list()} | None,
            },
            "scores": dict(scores),
            "source": dict(),
            "sessions": [_, *_] as sessions,
        } if _is_layout(scores, objectives) and all(map(_is_session, sessions)):
            return facts
    raise Damage("its table of facts is incomplete")


def _from_format_1(facts: dict[str, Any], file: sqlite3.Connection) -> dict[str, Any]:
    """Format 1 has no names, one direction for all objectives, and digests of bytecode."""
    count = facts["objectives"]
    if not isinstance(count, int) or not 0 < count <= _MOST_OBJECTIVES:
        raise Damage("its number of objectives is wrong")
    scored = "SELECT length(scores) / 8 FROM evaluations WHERE failure IS NULL AND scores NOT NULL"
    width = file.execute(f"{scored} LIMIT 1").fetchone()
    signs = [1.0 if facts["maximize"] else -1.0] * count
    layout = Layout(signs, range(count), width and range(width[0] - count))
    kept = {name: fact for name, fact in facts.items() if name not in ("objective", "volatile")}
    return kept | {"scores": json.loads(json.dumps(asdict(layout))), "source": {}}


def _is_layout(fact: dict[str, Any], count: int) -> bool:
    match fact:
        case {
            "signs": [_, *_] as signs,
            "objectives": list(names),
            "constraints": list() | None as limits,
            "equalities": list(equalities),
            **others,
        } if not others and len(signs) == len(names) == count:
            labels = {*map(type, [*names, *(limits or ()), *equalities])}
            return labels <= {str, int} and all(sign in (1, -1) for sign in signs)
    return False


def _is_session(fact: Any) -> bool:
    match fact:
        case {
            "started": str(),
            "limits": dict(),
            "packages": {"python": str()},
            "seconds": float() | int(),
            "stop_reason": str() | None,
        }:
            return isinstance(fact.get("evaluations", 0), int)
    return False


def configuration(run: Run) -> dict[str, Any]:
    """The facts that all sessions share."""
    return {
        "genome": describe(run.genome),
        "algorithm": describe(run.algorithm),
        "maximize": run.context.layout.signs[0] > 0,
        "objectives": int(run.context.objectives),
        "scores": asdict(run.context.layout),
        "seed": run.seed,
        "layouts": layouts_of(run.genome),
    }


def session(run: Run, stored: int) -> dict[str, Any]:
    """Those of the session that begins now, after `stored` evaluations."""
    limits = {name: limit for name, limit in asdict(run.limits).items() if limit is not None}
    return {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "limits": {name: np.asarray(limit).item() for name, limit in limits.items()},
        "packages": dict(_versions()),
        "evaluations": stored,
        "seconds": run.seconds,
        "stop_reason": None,
    }


@cache
def _versions() -> dict[str, str]:
    packages = {"python": platform.python_version(), "numpy": np.__version__}
    for name in sorted({entry.package for entry in registry.entries()}):
        with suppress(ImportError):
            packages[name] = version(name)
    return packages
