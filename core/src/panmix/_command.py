"""The `panmix` command. Its subcommands are entry points in the group `panmix.commands`."""

from __future__ import annotations

import argparse
import inspect
import io
import os
import sys
from collections.abc import Sequence

import panmix.registry as registry
from panmix._hooks import installed
from panmix.text import printable


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand: a function that takes its arguments and may return an exit status."""
    argv = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # Its encoding may lack some characters.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if not argv or argv[0].startswith("-"):
            _overview(argv)
        status: int = registry.load("commands", argv[0])(argv[1:]) or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (ImportError, MemoryError, OSError, RuntimeError, TypeError, ValueError) as error:
        print(f"panmix: error: {printable(str(error) or repr(error))}", file=sys.stderr)
        return 2


def _overview(argv: list[str]) -> None:
    lines = [f"  {e.name:10} {_summary(e)}" for e in registry.entries("commands")]
    parser = argparse.ArgumentParser(
        "panmix",
        usage="panmix COMMAND [ARGUMENT ...]",
        description="commands:\n" + "\n".join(map(printable, lines)).replace("%", "%%"),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.parse_args(argv or ["--help"])
    parser.error("name a command first")


def plugins(argv: Sequence[str]) -> None:
    """List the installed components, and the plugins that are broken."""
    parser = argparse.ArgumentParser("panmix plugins", description=plugins.__doc__)
    kinds = sorted({entry.kind for entry in registry.entries()})
    parser.add_argument("kind", nargs="?", choices=kinds, help="list only this kind")
    listed = registry.entries(parser.parse_args(argv).kind)
    rows = [("NAME", "KIND", "PACKAGE", "SUMMARY")]
    rows += [(entry.name, entry.kind, entry.package, _summary(entry)) for entry in listed]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(printable("  ".join(map(str.ljust, row, widths)).rstrip()))
    for fault in registry.scan()[1]:
        print(printable(f"BROKEN: {fault}"))


def _summary(entry: registry.Entry) -> str:
    if entry.kind == registry.HOOKS and (fault := installed()[1].get(entry)):
        return f"BROKEN: {fault}"
    try:
        return (inspect.getdoc(entry.load()) or "").partition("\n")[0]
    except ImportError as error:
        return f"BROKEN: {error}"
