"""Showing text that came from users, files or other packages."""


def printable(text: str) -> str:
    r"""Spell out the characters that a terminal would act on.

    Args:
        text: Any text.

    >>> print(printable("red\x1b[31m"))
    red\x1b[31m
    """
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
