"""What the evaluators share: workers that start with a run's first batch."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from threading import get_ident
from typing import Any, Self

from attrs import define, evolve, field, fields_dict, frozen

from panmix import Algorithm, Batch, Context, Each, fields
from panmix.arrays import Rows
from panmix.protocols import Eager, provides
from panmix_parallel._breeding import BredByTurns, InWorkers
from panmix_parallel._candidates import is_numeric
from panmix_parallel._no_waiting import NoWaiting
from panmix_parallel._session import Backend, Session
from panmix_parallel._task import Task, loading
from panmix_parallel._turns import Breeder

_EXCEPTIONS = fields_dict(Each)["tolerate"].validator


def _as_exceptions(kinds: type[Exception] | Iterable[type[Exception]]) -> tuple[Any, ...]:
    return fields.as_tuple(kinds)


@define
class _Use:
    """The `with` blocks that an evaluator is in, and its latest session."""

    depth: int = 0
    thread: int = 0
    session: Session | None = None


@frozen(eq=False)
class Remote:
    """An evaluator whose backend lasts for a run, or for a `with` block around several."""

    function: Callable[[Any], Any] | Batch | Each = field(
        validator=fields.rule(
            lambda f: callable(f) or isinstance(f, Batch | Each), "a function, a Batch or an Each"
        )
    )
    tolerate: tuple[type[Exception], ...] = field(
        default=(), kw_only=True, converter=_as_exceptions, validator=_EXCEPTIONS
    )
    asynchronous: bool = field(default=False, kw_only=True, validator=fields.flag)
    _use: _Use = field(factory=_Use, init=False, repr=False)

    def schedule(self, algorithm: Algorithm) -> Algorithm:
        if provides(algorithm, BredByTurns):
            return InWorkers(algorithm, lambda: self.capacity)
        eager = provides(algorithm, Eager) and algorithm.eager
        return NoWaiting(algorithm, self.capacity) if self.asynchronous and not eager else algorithm

    @property
    def capacity(self) -> int:
        """How many evaluations can run at once."""
        raise NotImplementedError

    def _start(self, task: Task, ctx: Context, earlier: Backend | None) -> Backend:
        """Give a backend for this task: a new one, or the earlier one if it still serves."""
        raise NotImplementedError

    def __enter__(self) -> Self:
        use, name = self._use, type(self).__name__
        if loading.get():
            raise RuntimeError(
                f"the objective's module uses {name} when it is imported: "
                'put the run under `if __name__ == "__main__":`, or in another module'
            )
        if use.depth and use.thread != get_ident():
            raise ValueError(f"this {name} is in use by another thread: make one for each run")
        use.depth, use.thread = use.depth + 1, get_ident()
        return self

    def __exit__(self, *error: object) -> None:
        use = self._use
        use.depth -= 1
        if use.session and (not use.depth or not use.session.idle):
            session, use.session = use.session, None
            session.backend.close()

    def evaluate(self, x: Any, ctx: Context) -> Iterator[tuple[Rows, Any]]:
        with nullcontext() if self._use.depth else self:
            session = self._use.session
            stale = session is None or session.shared is not ctx.shared
            if not session or stale or session.task.breeder is not ctx.shared.get(Breeder):
                session = self._open(x, ctx)
            yield from session.evaluate(x, ctx)

    def _open(self, x: Any, ctx: Context) -> Session:
        """Send the objective as it is now, since anything may have changed between two runs."""
        task = Task.of(self.function, self.tolerate, None if is_numeric(x) else ctx.genome)
        task = evolve(task, breeder=ctx.shared.get(Breeder))
        last, self._use.session, backend = self._use.session, None, None
        try:
            backend = self._start(task, ctx, last.backend if last and last.idle else None)
        finally:
            if last and last.backend is not backend:
                last.backend.close()
        self._use.session = Session(task, backend, ctx)
        if task.breeder:
            ctx.shared[Session] = self._use.session
        return self._use.session
