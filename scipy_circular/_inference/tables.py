"""Results as tables, in a terminal and in a notebook."""

import math
import textwrap
from html import escape
from typing import NamedTuple

# Text in the last column wraps to keep a line this short, if that leaves it so much room.
_WIDTH, _NARROWEST = 120, 36


class Table(NamedTuple):
    title: str
    rows: list[list[str]]  # The first holds the headings.
    notes: list[str]
    text_columns: tuple[int, ...] = (0,)


class Tabular:
    """An object that shows itself as a table."""

    def _table(self) -> Table:
        raise NotImplementedError

    def __repr__(self) -> str:
        title, rows, notes, text_columns = self._table()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        indent = sum(widths[:-1]) + 2 * (len(widths) - 1)
        if len(widths) - 1 in text_columns:
            room, gap = max(_WIDTH - indent, _NARROWEST), "\n" + " " * indent
            rows = [[*cells, gap.join(textwrap.wrap(last, room))] for *cells, last in rows]
        lines = [
            "  ".join(
                cell.ljust(widths[i]) if i in text_columns else cell.rjust(widths[i])
                for i, cell in enumerate(row)
            ).rstrip()
            for row in rows
        ]
        return "\n".join([title, *lines, *notes])

    def _repr_html_(self) -> str:
        title, (headings, *rows), notes, _ = self._table()

        def line(tag: str, cells: list[str]) -> str:
            return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

        return (
            f"<table><caption>{escape(title)}</caption><thead>{line('th', headings)}</thead>"
            f"<tbody>{''.join(line('td', row) for row in rows)}</tbody></table>"
            + "".join(f"<p>{escape(note)}</p>" for note in notes)
        )


def number(value: float, error: float = math.nan) -> str:
    """Show four digits, or as many more as it takes to show two of the error."""
    if math.isnan(value):
        return "-"
    digits = 4
    if 0.0 < error < abs(value) < math.inf:
        digits = max(4, math.floor(math.log10(abs(value))) - math.floor(math.log10(error)) + 2)
    return f"{value:#.{min(digits, 17)}g}".removesuffix(".") if value else "0"
