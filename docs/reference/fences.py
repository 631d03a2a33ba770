"""Shows the doctests of docstrings as code, which Markdown would take for nested quotes."""

import re

from griffe import Extension


class Fences(Extension):
    def on_instance(self, *, obj, **_):
        if obj.docstring:
            fenced = r"```pycon\n\g<0>\n```"
            obj.docstring.value = re.sub(r"^>>> .*(\n.+)*", fenced, obj.docstring.value, flags=re.M)
