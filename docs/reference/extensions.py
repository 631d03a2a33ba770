"""Extensions of griffe, which reads the source for the reference."""

import inspect
import pkgutil
import re

import griffe


class Fences(griffe.Extension):
    """Shows the doctests of docstrings as code, which Markdown would take for nested quotes."""

    def on_instance(self, *, obj, **_):
        if obj.docstring:
            fenced = r"```pycon\n\g<0>\n```"
            obj.docstring.value = re.sub(r"^>>> .*(\n.+)*", fenced, obj.docstring.value, flags=re.M)


class Signatures(griffe.Extension):
    """Gives attrs classes and named tuples the `__init__` that their source does not show."""

    def on_class(self, *, cls, **_):
        if "__init__" in cls.members or not cls.docstring or "Args:" not in cls.docstring.value:
            return
        parameters = griffe.Parameters(griffe.Parameter("self"))
        for name, given in inspect.signature(pkgutil.resolve_name(cls.path)).parameters.items():
            field = cls.all_members.get(name) or cls.all_members.get(f"_{name}")
            annotation = getattr(field, "annotation", None) or "Any"
            default = None if given.default is given.empty else repr(given.default)
            kind = griffe.ParameterKind[given.kind.name.lower()]
            if default == "NOTHING":  # A factory makes it.
                default = "..."
            parameters.add(
                griffe.Parameter(name, annotation=annotation, kind=kind, default=default)
            )
        cls.set_member("__init__", griffe.Function("__init__", parameters=parameters))
