"""The table `facts`: how a run was set up, and each of its sessions."""

from __future__ import annotations

import json
import platform
import sqlite3
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

import numpy as np
from attrs import asdict

from panmix import Run, describe, registry
from panmix_store._entries import layouts_of
from panmix_store._file import Damage


def read_facts(file: sqlite3.Connection) -> dict[str, Any]:
    """All of them, each checked."""
    facts = {name: json.loads(str(text)) for name, text in file.execute("SELECT * FROM facts")}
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
            "objective": dict() | None,
            "volatile": list(names),
            "sessions": [_, *_] as sessions,
        } if objectives > 0 and {*map(type, names)} <= {str} and all(map(_is_session, sessions)):
            return facts
    raise Damage("its table of facts is incomplete")


def _is_session(fact: object) -> bool:
    match fact:
        case {
            "started": str(),
            "limits": dict(),
            "packages": {"python": str()},
            "seconds": float() | int(),
            "stop_reason": str() | None,
        }:
            return True
    return False


def configuration(run: Run) -> dict[str, Any]:
    """The facts that all sessions share."""
    return {
        "genome": describe(run.genome),
        "algorithm": describe(run.algorithm),
        "maximize": run.context.layout.signs[0] > 0,
        "objectives": int(run.context.objectives),
        "seed": run.seed,
        "layouts": layouts_of(run.genome),
    }


def session(run: Run) -> dict[str, Any]:
    """Those of the session that begins now."""
    packages = {"python": platform.python_version(), "numpy": np.__version__}
    for name in sorted({entry.package for entry in registry.entries()}):
        with suppress(ImportError):
            packages[name] = version(name)
    limits = {name: limit for name, limit in asdict(run.limits).items() if limit is not None}
    return {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "limits": {name: np.asarray(limit).item() for name, limit in limits.items()},
        "packages": packages,
        "seconds": run.seconds,
        "stop_reason": None,
    }
