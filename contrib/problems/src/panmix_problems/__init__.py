"""Test functions and applications, each a module of its own, and the `panmix run` command."""

from panmix_problems._problem import Problem

__all__ = ["Problem"]
