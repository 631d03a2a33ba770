"""The hooks through which plugins take part in a run."""

from __future__ import annotations

import logging
import weakref
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from types import ModuleType
from typing import Any

import pluggy

import panmix.registry as registry
from panmix._components import Algorithm
from panmix._genome import Genome
from panmix._trials import Trials
from panmix.arrays import Rows

hookimpl = pluggy.HookimplMarker("panmix")
"""Marks a method or function as a hook. It may leave out arguments that it does not use."""

_hookspec = pluggy.HookspecMarker("panmix")


class Hooks:
    """What a plugin can implement. `run` is the `Run`."""

    @_hookspec(firstresult=True)
    def default_algorithm(
        self, genome: Genome, objectives: int, evaluations: int | None
    ) -> Algorithm | None:
        """Give the algorithm for a run that names none, or None to leave it to others."""

    @_hookspec
    def run_started(self, run: Any) -> None:
        """Nothing has been drawn yet. A plugin may still call `run.restore`."""

    @_hookspec
    def generation_began(self, run: Any) -> None:
        """`run.context` is set for a step, the first too, and the algorithm has yet to see it."""

    @_hookspec
    def batch_proposed(self, run: Any, trials: Trials) -> None:
        """Candidates are about to be evaluated. A plugin may `run.answer` or hold some."""

    @_hookspec
    def batch_answered(self, run: Any, trials: Trials, rows: Rows) -> None:
        """These rows have just been scored, by the objective or by a plugin."""

    @_hookspec
    def answered_late(self, run: Any, trials: Trials) -> None:
        """These were told when the algorithm no longer waited for them, even after the end."""

    @_hookspec
    def generation_ended(self, run: Any) -> None:
        """`run.population` is new, the first one too. `run.snapshot()` can be taken."""

    @_hookspec
    def run_ended(self, run: Any) -> None:
        """The run is over for `run.stop_reason`, which may be an error. Release what you hold."""


class Plugins:
    """Those of one run: the installed plugins that work, then the user's.

    Attributes:
        heard: The names of the hooks that any of them implements.
    """

    def __init__(self, run: object, plugins: Iterable[object]) -> None:
        self._run = weakref.ref(run)  # So that a run is freed as soon as its caller drops it.
        self._installed = tuple(installed()[0])
        self._use(_shared(self._installed) or _assembled(self._installed))
        for plugin in plugins:
            self.add(plugin)

    def __iter__(self) -> Iterator[object]:
        return (plugin for _, plugin in self._manager.list_name_plugin())

    def add(self, plugin: object) -> None:
        manager = self._manager
        if manager is _shared(self._installed):  # The shared one is never changed.
            manager = _assembled(self._installed)
        _register(manager, plugin)
        self._use(manager)

    def call(self, name: str, trials: object = None, rows: object = None) -> None:
        """Each hook takes those of the arguments that it names."""
        if name in self.heard:
            getattr(self.hook, name)(run=self._run(), trials=trials, rows=rows)

    def _use(self, manager: pluggy.PluginManager) -> None:
        self._manager, self.hook = manager, manager.hook
        self.heard = {name for name, hook in vars(self.hook).items() if hook.get_hookimpls()}


def _shared(found: tuple[object, ...]) -> pluggy.PluginManager | None:
    """Making a manager takes longer than a short run, so runs share one of modules alone."""
    return _assembled_once(found) if all(isinstance(p, ModuleType) for p in found) else None


def _assembled(found: Iterable[object]) -> pluggy.PluginManager:
    hooks = pluggy.PluginManager("panmix")
    hooks.add_hookspecs(Hooks)
    for plugin in map(_instance, found):
        hooks.register(plugin, str(id(plugin)))
        for caller in hooks.get_hookcallers(plugin) or ():
            for hook in caller.get_hookimpls():
                if hook.plugin is plugin and caller.name != "default_algorithm":
                    guard = _Guard(hook.function)
                    wraps = hook.wrapper or hook.hookwrapper
                    hook.function = guard.wrap if wraps else guard.call  # type: ignore[misc]
    return hooks


_assembled_once = cache(_assembled)


@cache
def installed() -> tuple[list[object], dict[registry.Entry, str]]:
    """The plugins of the group `panmix` that pass a trial, and why the others do not."""
    working, broken = [], {}
    for entry in registry.entries(registry.HOOKS):
        try:  # On a scratch manager, since pluggy can leave a rejected plugin half registered.
            _register(_assembled(()), _instance(plugin := entry.load()))
            working.append(plugin)
        except Exception as error:
            broken[entry] = str(error)
    return working, broken


def _instance(plugin: Any) -> object:
    return plugin() if isinstance(plugin, type) else plugin


def _register(hooks: pluggy.PluginManager, plugin: object) -> None:
    if not isinstance(plugin, type):
        hooks.register(plugin, str(id(plugin)))
        hooks.check_pending()
    if not hooks.get_hookcallers(plugin):
        raise ValueError(
            f"a plugin is an instance with methods marked @panmix.hookimpl, got {plugin!r:.200}"
        )


class _Guard:
    """An observer that nobody asked for must not end a run: after one error it is left out."""

    def __init__(self, hook: Callable[..., Any]) -> None:
        self._hook, self._working = hook, True

    def call(self, *args: object) -> None:
        if self._working:
            with self._contained():
                self._hook(*args)

    def wrap(self, *args: object) -> Generator[None, Any, Any]:
        """Drive one of pluggy's wrappers, and pass on what the hooks inside it give or raise."""
        wrapper = None
        if self._working:
            with self._contained():
                next(wrapper := self._hook(*args))
        try:
            outcome = yield
        except BaseException as error:
            if wrapper and self._working:
                with self._contained(error):
                    wrapper.throw(error)
            raise
        if wrapper and self._working:
            with self._contained():
                wrapper.send(outcome)
        return outcome

    @contextmanager
    def _contained(self, passing: BaseException | None = None) -> Iterator[None]:
        try:
            yield
        except StopIteration:  # A wrapper has returned.
            pass
        except Exception as error:
            if error is not passing:
                self._working = False
                where = f"{self._hook.__module__}.{self._hook.__qualname__}"
                logging.getLogger("panmix").warning("going on without %s: %r", where, error)
