"""`panmix run`: solve a registered problem from the command line."""

from __future__ import annotations

import argparse
import inspect
import secrets
from collections.abc import Sequence, Sized
from contextlib import suppress
from pathlib import Path
from typing import Any

from panmix import Algorithm, Batch, Result, altered, arguments, registry
from panmix.protocols import provides
from panmix_problems._noisy import NoisyProblem
from panmix_problems._output import as_json, as_text
from panmix_problems._protocols import HasCoordinates, Plotting, Searchable, Solvable
from panmix_problems._specs import build
from panmix_recipes import operators_for, plain_ga

_SLOTS = {  # The option, and the kind of component that it names.
    "operator": "operators",
    "fitness": "fitnesses",
    "selection": "selections",
    "mating": "matings",
    "improver": "improvers",
    "replacement": "replacements",
}
_LIMITS = {
    "evaluations": int,
    "generations": int,
    "seconds": float,
    "target": float,
    "patience": int,
}


def run(argv: Sequence[str]) -> int:
    """Solve a registered problem, and print the answer."""
    options = _parser().parse_intermixed_args(argv)
    seed, budget = _seed_and_budget(options)
    if seed < 0:
        raise ValueError(f"--seed must be 0 or more, got {seed}")
    problem = _problem(options.problem, options.file, seed)
    for name in ("workers", "store", "plot"):
        if vars(options)[name] is not None and not provides(problem, Searchable):
            raise ValueError(f"{options.problem} has its own method, and takes no --{name}")
    given = {name: value for name in _LIMITS if (value := vars(options)[name]) is not None}
    if options.plot is not None:
        import panmix_report

        panmix_report.check_plot(options.plot)
    if options.store is not None:
        from panmix_store import Store

        given["plugins"] = [Store(options.store)]
    solver = problem
    if options.workers is not None and provides(problem, Searchable):
        solver = _with_workers(problem, options)
    result = solver.solve(_algorithm(problem, options, budget), seed=seed, **given)
    answer = {"problem": options.problem} | problem.answer(result)
    print(as_json(answer) if options.json else as_text(answer))
    if options.plot is not None:
        _plot(problem, result, options.plot)
    return 130 if answer.get("stop_reason") == "interrupted" else 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "panmix run",
        description=run.__doc__,
        epilog="A NAME is one that `panmix plugins` lists, with any arguments in brackets: "
        "'bit-flip(rate=0.01)'. Parts without --algorithm go into a plain GA, "
        "or into NSGA-II for several objectives.",
    )
    names = ", ".join(entry.name for entry in registry.entries("problems"))
    parser.add_argument("problem", metavar="PROBLEM", help=f"one of {names}".replace("%", "%%"))
    parser.add_argument(
        "file", metavar="FILE", nargs="?", type=Path, help="for those that read one"
    )
    parser.add_argument("--seed", type=int, help="makes the run repeatable")
    parser.add_argument("--json", action="store_true", help="print the answer as JSON")
    parser.add_argument(
        "--workers",
        type=int,
        metavar="N",
        help="evaluate in N processes. The default algorithm adapts to N, so a seed repeats its "
        "answer only for the same N. An algorithm that you name gives one answer for any N",
    )
    parser.add_argument("--store", metavar="FILE", help="keep the run here, and resume from it")
    parser.add_argument("--plot", metavar="FILE", help="save a picture, such as run.png")
    limits = parser.add_argument_group("when to stop")
    for name, kind in _LIMITS.items():
        limits.add_argument(f"--{name}", type=kind, metavar="N")
    parts = parser.add_argument_group("how to search")
    parts.add_argument("--algorithm", metavar="NAME")
    parts.add_argument("--size", type=int, metavar="N", help="of the population")
    for slot in _SLOTS:
        repeats = slot in ("operator", "fitness")
        action, hint = ("append", "may be repeated") if repeats else ("store", None)
        parts.add_argument(f"--{slot}", metavar="NAME", action=action, help=hint)
    return parser


def _seed_and_budget(options: argparse.Namespace) -> tuple[int, int | None]:
    """The seed, and the budget that algorithms are fitted to. A stored run keeps its own."""
    seed, budget = secrets.randbits(32), options.evaluations
    if options.store:
        from panmix_store import read_store

        with suppress(FileNotFoundError):
            stored = read_store(options.store)
            seed = stored.seed
            budget = stored.configuration["sessions"][0]["limits"].get("evaluations")
    return seed if options.seed is None else options.seed, budget


def _plot(problem: Solvable, result: Result, path: str) -> None:
    import panmix_report

    if provides(problem, Plotting):
        problem.plot(result, path)
    else:
        coordinates = problem.coordinates if provides(problem, HasCoordinates) else None
        panmix_report.save_plot(result, path, coordinates=coordinates)


def _with_workers(problem: Searchable, options: argparse.Namespace) -> Searchable:
    from panmix_parallel import Processes

    objective = problem.objective
    if isinstance(problem, NoisyProblem) or not (
        callable(objective) or isinstance(objective, Batch)
    ):
        raise ValueError(
            f"{options.problem} takes no --workers: it scores a whole generation at once, by "
            "rivals, samples or conditions that change from one to the next"
        )
    return altered(problem, objective=Processes(objective, options.workers))


def _problem(text: str, path: Path | None, seed: int) -> Solvable:
    name = text.partition("(")[0].strip()
    parameter = inspect.signature(registry.load("problems", name)).parameters.get("path")
    if path is not None and parameter is None:
        raise ValueError(f"{name} reads no file, got {path}")
    if path is None and parameter is not None and parameter.default is parameter.empty:
        raise ValueError(f"{name} needs a file: panmix run {name} FILE")
    problem: Solvable = build("problems", text, seed=seed, **{"path": path} if path else {})
    return problem


def _algorithm(
    problem: Solvable, options: argparse.Namespace, budget: int | None
) -> Algorithm | None:
    named = {slot: texts for slot in _SLOTS if (texts := vars(options)[slot])}
    if not named and options.algorithm is None and options.size is None:
        return None
    if not provides(problem, Searchable):
        raise ValueError(f"{options.problem} has its own method, and takes no algorithm or parts")
    budget = budget or problem.evaluations
    count = len(goals) if isinstance(goals := problem.objectives, Sized) else goals
    known = {"genome": problem.genome, "objectives": count, "evaluations": budget}
    changes: dict[str, Any] = {} if options.size is None else {"size": options.size}
    for slot, texts in named.items():
        kind = _SLOTS[slot]
        changes["operators" if slot == "operator" else slot] = (
            [build(kind, text, **known) for text in texts]
            if isinstance(texts, list)
            else build(kind, texts, **known)
        )
    algorithm: Any
    if options.algorithm is not None and options.algorithm.lower() != "ga":
        with suppress(ValueError):  # A genome may have no usual operators.
            known["operators"] = operators_for(problem.genome)
        algorithm = build("algorithms", options.algorithm, **known)
    elif count > 1:
        algorithm = build("algorithms", "nsga2", operators=operators_for(problem.genome))
    else:
        algorithm = plain_ga(problem.genome, budget)
    if missing := [name for name in changes if name not in arguments(algorithm)]:
        raise ValueError(f"{options.algorithm} has no {missing[0]} to set")
    chosen: Algorithm = altered(algorithm, **changes) if changes else algorithm
    return chosen
