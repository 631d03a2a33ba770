"""An objective, packed with all that makes it the same function in another process.

A worker imports the user's own modules, so that what they do on import is done there too. Then
their variables, functions and class attributes are replaced by those of the main process. All go
in one pickle with the objective and the genome's options, so what is one object here is one there.
"""

from __future__ import annotations

import io
import pickle
import sys
from collections.abc import Iterable, Sequence
from enum import Enum
from importlib import import_module
from types import FunctionType
from typing import Any

from attrs import frozen

from panmix_parallel._modules import Source, import_afresh, loaded_modules, namespace, own_modules
from panmix_parallel._pickling import LOCKS, Pickler, Survey
from panmix_parallel._surroundings import Surroundings
from panmix_parallel._variables import assign, constants, fingerprint, patches, title, variables


@frozen
class Parcel:
    """What a worker needs. Two are equal if nothing that the objective can read has changed."""

    surroundings: Surroundings
    sources: dict[str, Source]
    libraries: dict[str, dict[str, Any]]
    patched: dict[str, dict[str, str]]
    words: frozenset[str]
    pickled: bytes

    @classmethod
    def of(cls, objective: Any, options: Sequence[Any], *, private: bool) -> Parcel:
        """Pack an objective. A genome's parts and functions that cannot be pickled become None."""
        reach = _Reach()
        reach.follow(objective)
        sendable = reach.follow(options).sendable
        reach.finish()
        if not sendable:
            options = [None if reach.can_do_without(each) else each for each in options]
        modules = {name: reach.own[name] for name in reach.own if name in reach.modules}
        file = io.BytesIO()
        Pickler(file, modules, reach.own, reach.recipes).dump((reach.states, objective, options))
        libraries, authors = reach.named_libraries(), {"__main__", *reach.own}
        return cls(
            Surroundings.here(reach.words, private=private),
            {name: Source.of(module) for name, module in modules.items()},
            {k: constants(v, reach.words, not _is_standard(k)) for k, v in libraries.items()},
            {k: found for k, v in libraries.items() if (found := patches(v, reach.words, authors))},
            frozenset(reach.words),
            file.getvalue(),
        )

    def open(self) -> tuple[Any, Sequence[Any], Iterable[Any]]:
        """In a worker, give the objective, the options, and every object that came with them."""
        self.surroundings.adopt()
        import_afresh(self.sources)
        for name, values in self.libraries.items() if self.surroundings.local else ():
            namespace(import_module(name)).update(values)
        for name, expected in self.patched.items():
            _check_patches(name, expected)
        reader = pickle.Unpickler(io.BytesIO(self.pickled))
        states, objective, options = reader.load()
        for owner, _, unsent in states:
            for name in unsent.keys() & self.words:
                _as_imported(owner, name, unsent[name])
        for owner, values, unsent in states:
            assign(owner, values, set(unsent))
        self.surroundings.adopt_arithmetic()
        return objective, options, reader.memo.copy().values()


class _Reach:
    """The user's modules and classes that an objective can get at, and their variables."""

    def __init__(self) -> None:
        self.own = own_modules()
        self.modules: dict[str, Any] = {}
        self.libraries, self.words = set[str](), set[str]()
        self.recipes: dict[int, Any] = {}
        self.states: list[tuple[Any, dict[str, Any], dict[str, str]]] = []
        self._owners: list[Any] = []
        self._seen: set[int] = set()

    def follow(self, value: Any) -> Survey:
        survey = Survey(value, self.modules, self.own)
        self.words |= survey.words
        endings = tuple(f".{name}" for name in survey.imported)
        for name, module in self.own.items():
            any_file = survey.imports_by_name and namespace(module).get("__file__")
            if any_file or name in survey.needed or f".{name}".endswith(endings):
                self._add_module(name)
        self.libraries.update(filter(self._is_library, survey.needed | survey.imported))
        for kind in survey.classes:
            self._add(kind)
            if issubclass(kind, Enum):
                for member in kind.__members__.values():
                    self._add(member)
        return survey

    def finish(self) -> None:
        """Follow the variables of all that was found, and of all that they lead to."""
        for owner in self._owners:
            values, unsent = {}, {}
            for name, value in variables(owner).items():
                survey = self.follow(value)
                if survey.sendable:
                    values[name] = value
                    self.recipes |= {id(lock): (LOCKS[type(lock)], ()) for lock in survey.locks}
                else:  # The worker keeps what its own import has made, if that is alike.
                    unsent[name] = fingerprint(value)
                    self.recipes[id(value)] = _as_imported, (owner, name, unsent[name])
            self.states.append((owner, values, unsent))

    def named_libraries(self) -> dict[str, Any]:
        """Those that were found, and the submodules that the code reaches through them."""
        found = set(self.libraries)
        for name in sorted(loaded_modules()):
            parent, _, last = name.rpartition(".")
            if parent in found and last in self.words:
                found.add(name)
        return {name: sys.modules[name] for name in sorted(found)}

    def can_do_without(self, option: Any) -> bool:
        """Whether it cannot be sent, and may only serve the genome and reach no individual."""
        serves = isinstance(option, FunctionType) or hasattr(type(option), "decode")
        return serves and id(option) not in self.recipes and not self.follow(option).sendable

    def _add_module(self, name: str) -> None:
        while name in self.own and name not in self.modules:
            self.modules[name] = self.own[name]
            self._add(self.own[name])
            name = name.rpartition(".")[0]

    def _add(self, owner: Any) -> None:
        if id(owner) not in self._seen:
            self._seen.add(id(owner))
            self._owners.append(owner)

    def _is_library(self, name: str) -> bool:
        ours = name.startswith(("panmix", "cloudpickle", "__"))
        if ours or name == "sys":  # Its variables describe the process.
            return False
        return name not in self.own and sys.modules.get(name) is not None


def _is_standard(name: str) -> bool:
    return name.partition(".")[0] in sys.stdlib_module_names


def _check_patches(library: str, expected: dict[str, str]) -> None:
    """Refuse a function that the script has put into a library, unless an import does so here."""
    for name, digest in expected.items():
        if fingerprint(getattr(import_module(library), name, None)) != digest:
            raise ValueError(
                f"{library}.{name} has been replaced by a function of yours, which workers would "
                "not see: replace it at the top of the objective's own module"
            )


def _as_imported(owner: Any, name: str, expected: str) -> Any:
    """What this worker's import has made, if it is like that of the main process."""
    if fingerprint(value := vars(owner).get(name)) != expected:
        raise ValueError(
            f"{title(owner, name)} cannot be pickled, and has changed since its import"
        )
    return value
