"""The examples in the docstrings of every installed package are right."""

import doctest
import importlib
import importlib.util
import pkgutil

import pytest

from panmix import registry


def modules():
    for package in sorted({entry.package for entry in registry.entries()} | {"panmix-sklearn"}):
        name = package.removesuffix("-core").replace("-", "_")
        if spec := importlib.util.find_spec(name):
            yield name
            found = pkgutil.walk_packages(spec.submodule_search_locations, f"{name}.")
            yield from (module.name for module in found)


@pytest.mark.parametrize("name", list(modules()))
def test_docstring_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert not doctest.testmod(importlib.import_module(name)).failed
