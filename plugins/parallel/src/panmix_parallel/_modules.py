"""Telling the user's own modules from installed libraries, and importing them in a worker."""

from __future__ import annotations

import sys
import sysconfig
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from attrs import frozen

_STANDARD = Path(sysconfig.get_path("stdlib")).resolve()


def loaded_modules() -> dict[str, ModuleType]:
    """The modules in `sys.modules`, without the objects that pose as one, as cffi's do."""
    return {k: v for k, v in sys.modules.copy().items() if issubclass(type(v), ModuleType)}


def own_modules() -> dict[str, ModuleType]:
    """The imported modules that may be the user's work, which includes editable installs."""
    loaded = loaded_modules()
    files = {name: _file(module) for name, module in loaded.items()}
    compiled = tuple(EXTENSION_SUFFIXES)
    libraries = {name.partition(".")[0] for name, file in files.items() if file.endswith(compiled)}
    libraries |= {"__main__", "__mp_main__"}  # The script cannot be imported without running it.

    def is_own(name: str) -> bool:
        top = name.partition(".")[0]
        if top in libraries or top not in loaded:
            return False
        names = namespace(loaded[top])
        if top.partition("_")[0] == "panmix" and "__path__" in names:
            return False
        if place := files[top] or next(iter(names.get("__path__") or ()), ""):
            return not _installed(top, place)
        return names.get("__spec__") is None  # It was made by hand.

    own = {top: is_own(top) for top in {name.partition(".")[0] for name in loaded}}
    return {name: module for name, module in loaded.items() if own[name.partition(".")[0]]}


def namespace(module: object) -> dict[str, Any]:
    """Like `vars`, but it does not make a lazy module load, and is empty if there are none."""
    try:
        names: dict[str, Any] = object.__getattribute__(module, "__dict__")
    except AttributeError:
        return {}
    return names


def _file(module: ModuleType) -> str:
    return str(namespace(module).get("__file__") or "")


@cache
def _installed(top: str, place: str) -> bool:
    path = Path(place).resolve()
    if _STANDARD in path.parents or {"site-packages", "dist-packages"} & set(path.parts):
        return True
    folder = path.parents[path.name == "__init__.py"]  # As filled by `pip install --target`.
    records = (record.read_text("utf-8") for record in folder.glob("*.dist-info/RECORD"))
    return any(line.startswith((f"{top}/", f"{top}.py,")) for r in records for line in r.split())


@frozen
class Source:
    """A module's text, so that a worker needs no copy of its file."""

    file: str
    text: bytes
    search_path: list[str] | None

    @classmethod
    def of(cls, module: ModuleType) -> Source:
        file, text, names = _file(module), b"", namespace(module)
        with suppress(OSError, AttributeError):  # Without it, its variables still travel.
            text = names["__loader__"].get_data(file)
        return cls(file, text, list(names["__path__"]) if "__path__" in names else None)


class _Loader(SourceFileLoader):
    def __init__(self, name: str, source: Source) -> None:
        super().__init__(name, source.file)
        self._text = source.text

    def get_code(self, fullname: str) -> Any:
        return compile(self._text, self.path, "exec", dont_inherit=True)


@frozen
class _Finder:
    sources: Mapping[str, Source]

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        source = self.sources.get(name)
        if source is None or source.file.endswith(".pyc"):
            return None
        spec = ModuleSpec(name, _Loader(name, source), origin=source.file or None)
        spec.submodule_search_locations, spec.has_location = source.search_path, bool(source.file)
        return spec


def import_afresh(sources: Mapping[str, Source]) -> None:
    """Import modules from their text, so that nothing is left of an earlier run."""
    for name in sources:
        sys.modules.pop(name, None)
    sys.meta_path.insert(0, finder := _Finder(sources))
    try:
        for name in sources:  # Modules that import each other may work only from another end.
            with suppress(ImportError, AttributeError):
                import_module(name)
        for name in sources:
            import_module(name)
    finally:
        sys.meta_path.remove(finder)
