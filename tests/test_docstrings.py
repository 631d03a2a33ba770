"""Public docstrings document every parameter and show an example, and the examples are right."""

import doctest
import importlib
import importlib.util
import inspect
import pkgutil
import re
from pathlib import Path

import pytest
from typing_extensions import is_protocol

import panmix
import panmix.protocols
import panmix.traits

ROOT = Path(__file__).parent.parent
SOURCES = [*ROOT.glob("core/src/panmix"), *ROOT.glob("[pc]*/*/src/panmix_*")]
PROTOCOLS = [
    value
    for module in (panmix, panmix.protocols, panmix.traits)
    for value in vars(module).values()
    if is_protocol(value)
]
# A component's methods are documented once, in its protocol.
OF_PROTOCOLS = {name for protocol in PROTOCOLS for name in vars(protocol)}


def modules():
    for name in sorted(source.name for source in SOURCES):
        if spec := importlib.util.find_spec(name):
            yield name
            found = pkgutil.walk_packages(spec.submodule_search_locations, f"{name}.")
            yield from (module.name for module in found)


def exported(module):
    """The functions and classes that a public module offers."""
    own = [k for k, v in vars(module).items() if getattr(v, "__module__", "") == module.__name__]
    for name in getattr(module, "__all__", own):
        value = getattr(module, name)
        home = getattr(value, "__module__", None) or ""
        made = "<locals>" in getattr(value, "__qualname__", "")  # Such as a validator.
        if callable(value) and home.startswith("panmix") and not name.startswith("_") and not made:
            yield name, value


def methods(kind):
    for name in dir(kind):
        method = getattr(kind, name)
        ours = (inspect.isfunction(method) or inspect.ismethod(method)) and method.__module__
        if ours and ours.startswith("panmix") and not name.startswith("_"):
            hook = hasattr(method, "panmix_impl")
            if not hook and (is_protocol(kind) or name not in OF_PROTOCOLS):
                yield name, method


def undocumented(value):
    if is_protocol(value):
        return []
    entries = re.findall(r"^ {4}\**(\w+)(?: \(.*\))?:", inspect.getdoc(value) or "", re.MULTILINE)
    return [name for name in inspect.signature(value).parameters if name not in [*entries, "self"]]


PUBLIC = [name for name in modules() if "._" not in name]


@pytest.mark.parametrize("name", PUBLIC)
def test_every_parameter_is_documented(name):
    missing = {}
    for title, value in exported(importlib.import_module(name)):
        missing[title] = undocumented(value)
        for method_name, method in methods(value) if isinstance(value, type) else ():
            missing[f"{title}.{method_name}"] = undocumented(method)
    assert not {title: names for title, names in missing.items() if names}


@pytest.mark.parametrize("name", [name for name in PUBLIC if "." not in name])
def test_every_name_of_a_package_has_an_example(name):
    listed = exported(importlib.import_module(name))
    assert not [k for k, v in listed if not is_protocol(v) and ">>>" not in (v.__doc__ or "")]


@pytest.mark.parametrize("name", list(modules()))
def test_docstring_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert not doctest.testmod(importlib.import_module(name)).failed
