"""Components by name, from the entry points of installed packages."""

from __future__ import annotations

import difflib
from functools import cache
from typing import Any

import importlib_metadata
from attrs import field, frozen

HOOKS = "hooks"
"""The kind of the entry points in the group `panmix`. Any other is in `panmix.KIND`."""


@frozen(order=True)
class Entry:
    """A registered component, which is not imported until it is loaded.

    Args:
        kind: Its entry-point group without "panmix.", such as "operators".
        name: Its entry point's name.
        package: The distribution that registers it.
        point: The entry point.
    """

    kind: str
    name: str
    package: str
    _point: importlib_metadata.EntryPoint = field(eq=False, repr=False)

    def load(self) -> Any:
        """Import it. Whatever goes wrong is an ImportError that names the package."""
        try:
            return self._point.load()
        except (Exception, SystemExit) as error:
            raise ImportError(f"{self.name} of {self.package} is broken: {error!r}") from error


@cache
def scan() -> tuple[list[Entry], list[str]]:
    """Every entry, and a line for each package whose entry points cannot be read."""
    found: dict[str, list[Entry]] = {}
    faults = []
    for package in importlib_metadata.distributions():
        try:  # Each on its own: one corrupt file would break a scan of them all.
            points = [p for p in package.entry_points if p.group.partition(".")[0] == "panmix"]
            if points and (name := package.name) not in found:
                found[name] = [Entry(p.group[7:] or HOOKS, p.name, name, p) for p in points]
        except Exception as error:
            place = getattr(package, "_path", "a package")
            faults.append(f"the entry points of {place} cannot be read: {error!r}")
    return sorted(entry for listed in found.values() for entry in listed), faults


def entries(kind: str | None = None) -> list[Entry]:
    """The registered components.

    Args:
        kind: Such as "operators", or None for all.
    """
    return [entry for entry in scan()[0] if kind in (None, entry.kind)]


def find(kind: str, name: str) -> list[Entry]:
    """The entries of one name.

    Args:
        kind: Such as "operators".
        name: NAME or PACKAGE/NAME, whatever the case and hyphens.
    """
    wanted = _plain(name)
    return [e for e in entries(kind) if wanted in (_plain(e.name), _plain(f"{e.package}/{e.name}"))]


def load(kind: str, name: str) -> Any:
    """Import the one component that `find` finds.

    Args:
        kind: Such as "operators".
        name: NAME or PACKAGE/NAME, whatever the case and hyphens.

    >>> load("operators", "OneOf").__name__
    'OneOf'
    """
    matches = find(kind, name)
    if len(matches) == 1:
        return matches[0].load()
    if matches:
        options = " or ".join(f"{entry.package}/{entry.name}" for entry in matches)
        raise ValueError(f"several {kind} are called {name!r}: say {options}")
    names = [entry.name for entry in entries(kind)]
    hint = "".join(f" Did you mean {near!r}?" for near in difflib.get_close_matches(name, names, 1))
    raise ValueError(f"none of the {kind} is called {name!r}.{hint} Installed: {', '.join(names)}")


def _plain(name: str) -> str:
    return name.replace("-", "").replace("_", "").lower()
