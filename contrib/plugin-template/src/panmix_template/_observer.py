"""An observer hears a run's hooks, and changes nothing."""

from __future__ import annotations

from attrs import field, frozen

from panmix import Run, hookimpl


@frozen(eq=False)
class Milestones:
    """Notes the evaluations and the value at each generation that ends with a new best.

    Pass it to a run as `plugins=[milestones]`.

    >>> Milestones().reached
    []
    """

    reached: list[tuple[int, float]] = field(factory=list, init=False)

    @hookimpl
    def run_started(self) -> None:
        self.reached.clear()

    @hookimpl
    def generation_ended(self, run: Run) -> None:
        if run.best is not None and not run.best.violation[0]:
            # Inside a run higher is always better. The sign gives the user's value back.
            value = float(run.best.scores[0, 0] * run.context.sign)
            if not self.reached or value != self.reached[-1][1]:
                self.reached.append((run.evaluations, value))
