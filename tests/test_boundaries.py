"""A package imports only what it declares, and only the public names of its siblings.

The floors themselves are import-linter's, in pyproject.toml.
"""

import ast
import re
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MEMBERS = [ROOT / "core", *sorted(file.parent for file in ROOT.glob("[pc]*/*/pyproject.toml"))]
MODULES = {"panmix_core": "panmix", "scikit_learn": "sklearn"}


def module(requirement):
    name = re.match(r"[\w-]+", requirement)[0].replace("-", "_")
    return MODULES.get(name, name)


def imports(member):
    for file in member.glob("src/**/*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("member", MEMBERS, ids=lambda member: member.name)
def test_imports_are_declared_and_public(member):
    project = tomllib.loads((member / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project.get("optional-dependencies", {})
    needs = project["dependencies"] + [n for name in extras if name != "test" for n in extras[name]]
    own = module(project["name"])
    foreign = {name for name in imports(member) if name.partition(".")[0] != own}
    allowed = set(map(module, needs)) | sys.stdlib_module_names
    assert {name.partition(".")[0] for name in foreign} <= allowed
    assert not [name for name in foreign if name.startswith("panmix") and "._" in name]
    assert all(need.endswith("==0.1.0+src") for need in needs if need.startswith("panmix"))
