"""What the progress bar says. It reads the run from another thread, and changes nothing."""

from __future__ import annotations

from copy import copy
from typing import TextIO

import numpy as np
from rich.console import Console
from rich.progress_bar import ProgressBar
from rich.segment import Segment, Segments
from rich.text import Text

from panmix import Population, Run
from panmix.text import printable
from panmix_report._terminal import in_notebook

_WIDEST_BAR = 30
_LONGEST_NAME = 20
_USUAL_WORDS = 68  # Room is kept for this many characters, so that the bar keeps its width.


def status_line(run: Run, stream: TextIO) -> str:
    """One line, padded to cover the one before it and never so long that it wraps."""
    terminal, width = (True, 100) if in_notebook(stream) else (None, None)
    console = Console(file=stream, force_jupyter=False, force_terminal=terminal, width=width)
    share = _share(run)
    words = Text("  ".join(_facts(run, share)))
    room = min(console.width - 2 - max(len(words), _USUAL_WORDS), _WIDEST_BAR)
    line = list(words.render(console))
    if share is not None and room >= 5:
        bar = ProgressBar(1, share, room, complete_style="cyan", finished_style="green")
        line = [*Segment.adjust_line_length(list(console.render(bar)), room + 1), *line]
    with console.capture() as captured:
        console.print(Segments(Segment.adjust_line_length(line, console.width - 1)), end="")
    return captured.get().encode(console.encoding, "replace").decode(console.encoding)


def _share(run: Run) -> float | None:
    """How much is used of the limit that is nearest, or None if the end cannot be foreseen."""
    limits = run.limits
    pairs = [
        (run.evaluations, limits.evaluations),
        (run.generations, limits.generations),
        (run.seconds, limits.seconds),
    ]
    return max((min(used / limit, 1.0) for used, limit in pairs if limit), default=None)


def _facts(run: Run, share: float | None) -> list[str]:
    best, failures = _so_far(run)
    facts = [] if share is None else [f"{int(100 * share):3}%"]
    if best is not None and best.violation[0] > 0:
        facts.append(f"infeasible by {best.violation[0]:.3g}")
    elif best is not None:
        layout = run.context.layout
        name = printable(layout.objective_names[0])[:_LONGEST_NAME]
        word = "luckiest" if run.context.noisy else "best"
        which = word if layout.objectives == (0,) else f"{word} {name}"
        facts.append(f"{which} {best.scores[0, 0] * layout.signs[0]:.6g}")
    facts += [f"{run.evaluations:,} evaluations", f"{failures:,} failed"]
    if run.stop_reason is not None:
        return [*facts, f"{clock(run.seconds)} ({printable(run.stop_reason)})"]
    if share:
        return [*facts, f"{clock(run.seconds * (1 - share) / share)} left"]
    return [*facts, f"{clock(run.seconds)} so far"]


def _so_far(run: Run) -> tuple[Population | None, int]:
    """The best individual and the failures, with those of the batch that is under way."""
    best, failures, trials = run.best, run.failures, copy(run.trials)
    if trials is not None:
        trials.done = trials.done.copy()  # The run goes on filling in the original.
        batch = trials.population(run.context.sign)
        failures += int(np.isinf(batch.violation).sum())
        if len(leader := batch.best()) and leader.violation[0] < np.inf:
            best = leader if best is None else (best + leader).best()
    return best, failures


def clock(seconds: float) -> str:
    """A duration in its two largest units.

    >>> clock(7.4), clock(200), clock(7300), clock(200_000)
    ('7s', '3m 20s', '2h 1m', '2d 7h')
    """
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    parts = [f"{hours // 24}d", f"{hours % 24}h", f"{minutes}m", f"{rest}s"]
    while len(parts) > 1 and parts[0].startswith("0"):
        del parts[0]
    return " ".join(parts[:2])
