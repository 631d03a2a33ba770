"""What the evaluators share: workers that start with a run's first batch."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from threading import get_ident
from typing import Any, Self

from attrs import define, field, fields_dict, frozen

from panmix import Batch, Context, Each, fields
from panmix.arrays import Rows
from panmix_parallel._candidates import is_numeric, options_of
from panmix_parallel._session import Backend, Session
from panmix_parallel._task import Task, loading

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
    _use: _Use = field(factory=_Use, init=False, repr=False)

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
            if session is None or session.shared is not ctx.shared:
                session = self._open(x, ctx)
            yield from session.evaluate(x, ctx)

    def _open(self, x: Any, ctx: Context) -> Session:
        """Send the objective as it is now, since anything may have changed between two runs."""
        task = Task.of(
            self.function, self.tolerate, [] if is_numeric(x) else options_of(ctx.genome)
        )
        last, self._use.session, backend = self._use.session, None, None
        try:
            backend = self._start(task, ctx, last.backend if last and last.idle else None)
        finally:
            if last and last.backend is not backend:
                last.backend.close()
        self._use.session = Session(task, backend, ctx)
        return self._use.session
