"""Checks of the options that problems take from the command line."""

from __future__ import annotations


def check_flag(name: str, value: object) -> None:
    """Refuse text such as 'no', which would count as True."""
    if not isinstance(value, bool):
        raise ValueError(f"{name} must be True or False, got {value!r:.200}")
