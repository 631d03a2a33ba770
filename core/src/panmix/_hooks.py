"""The hooks through which plugins take part in a run."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from functools import cache, reduce
from types import ModuleType
from typing import TYPE_CHECKING, Any

import pluggy

from panmix import registry

if TYPE_CHECKING:
    from panmix._protocols import Algorithm, Genome
    from panmix._search import Search
    from panmix._trials import Trials
    from panmix.arrays import Rows

hookimpl = pluggy.HookimplMarker("panmix")
"""Marks a method or function as a hook. It may leave out arguments that it does not use."""

_hookspec = pluggy.HookspecMarker("panmix")


class Hooks:
    """What a plugin can implement."""

    @_hookspec(firstresult=True)
    def default_algorithm(
        self, genome: Genome, objectives: int, evaluations: int | None
    ) -> Algorithm | None:
        """Give the algorithm for a run that names none, or None to leave it to others."""

    @_hookspec
    def run_started(self, run: Search) -> None:
        """Nothing has been drawn yet. A plugin may still call `run.restore`."""

    @_hookspec
    def generation_began(self, run: Search) -> None:
        """`run.context` is set for a step, the first too, and the algorithm has yet to see it."""

    @_hookspec
    def batch_proposed(self, run: Search, trials: Trials) -> None:
        """Candidates are about to be evaluated. A plugin may `run.answer` or hold some."""

    @_hookspec
    def batch_answered(self, run: Search, trials: Trials, rows: Rows) -> None:
        """These rows have just been scored, by the objective or by a plugin."""

    @_hookspec
    def generation_ended(self, run: Search) -> None:
        """`run.population` is new, the first one too. `run.snapshot()` can be taken."""

    @_hookspec
    def run_ended(self, run: Search) -> None:
        """The run is over for `run.stop_reason`, which may be an error. Release what you hold."""


def manager(plugins: Iterable[object]) -> pluggy.PluginManager:
    """The manager for a run: the installed plugins that work, then the user's."""
    found = tuple(installed()[0])
    return reduce(extended, plugins, _shared(found) or _assembled(found))


def extended(hooks: pluggy.PluginManager, plugin: object) -> pluggy.PluginManager:
    """A manager with one more plugin. The shared one is never changed."""
    found = tuple(installed()[0])
    if hooks is _shared(found):
        hooks = _assembled(found)
    _register(hooks, plugin)
    return hooks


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
                    hook.function = _contained(hook.function)  # type: ignore[misc]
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


def _contained(hook: Callable[..., object]) -> Callable[..., None]:
    """An observer that nobody asked for must not end a run: after one error it is left out."""
    working = True

    def call(*args: object) -> None:
        nonlocal working
        try:
            if working:
                hook(*args)
        except Exception as error:
            working = False
            where = f"{hook.__module__}.{hook.__qualname__}"
            logging.getLogger("panmix").warning("going on without %s: %r", where, error)

    return call
