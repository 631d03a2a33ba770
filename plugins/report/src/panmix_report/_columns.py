"""Plain text in columns."""

from __future__ import annotations

from collections.abc import Container, Sequence

from panmix.text import printable


def columns(rows: Sequence[Sequence[str]], left: Container[int] = ()) -> list[str]:
    """Lines of equal length, with cells to the right but for the columns in `left`.

    >>> columns([["name", "n"], ["a", "100"]], left=[0])
    ['name    n', 'a     100']
    """
    from rich.cells import cell_len

    cells = [[cell if cell.isprintable() else printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def padded(place: int, cell: str) -> str:
        gap = " " * (widths[place] - cell_len(cell))
        return cell + gap if place in left else gap + cell

    return ["  ".join(padded(*each) for each in enumerate(row)) for row in cells]
