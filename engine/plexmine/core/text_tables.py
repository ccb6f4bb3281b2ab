"""Tables as aligned text that fits a terminal."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import NamedTuple, TextIO

import polars as pl
from rich.cells import cell_len, chop_cells

from plexmine.core.display import SHOWN_COLUMNS, cell_text, left_out
from plexmine.quoting import printable

_ROOMY_TEXT = 20
_MOST_LINES_A_CELL = 12


class Column(NamedTuple):
    cells: list[str]
    """The first is its name."""
    is_number: bool
    widest: int
    least: int
    """The width that it needs to be read with ease. A number is never broken, but its column's name may be."""


def window_width(stream: TextIO | None = None) -> int | None:
    """None for a file or a pipe, whose reader wants whole lines."""
    return shutil.get_terminal_size().columns if (stream or sys.stdout).isatty() else None


def table_text(table: pl.DataFrame, total_rows: int, width: int | None = None) -> str:
    """Aligned columns. To fit a `width`, text wraps; then a single row is turned, and others are cut into blocks."""
    shown = table[:, :SHOWN_COLUMNS] if width else table
    columns = [
        _column([printable(each.name), *map(cell_text, each.to_list())], each.dtype.is_numeric()) for each in shown
    ]
    if width and total_rows == 1 and _span(each.widest for each in columns) > width:
        sides = zip(*(each.cells for each in columns), strict=True)
        text = "\n".join(_lines([_column(list(cells), False) for cells in sides], width, has_header=False))
    else:
        text = "\n\n".join("\n".join(_lines(block, width)) for block in _blocks(columns, width))
    return "\n".join([text, *left_out(shown, total_rows, table.width)])


def wrapped(text: str, width: int | None) -> list[str]:
    if not width or _width(text) <= width:
        return [text]
    lines = textwrap.wrap(text, width, break_on_hyphens=False)
    return [piece for line in lines for piece in chop_cells(line, width)]


def _column(cells: list[str], is_number: bool) -> Column:
    widths = list(map(_width, cells))
    widest = max(widths)
    least = max([*widths[1:], *map(_width, _name_parts(cells[0]))]) if is_number else min(widest, _ROOMY_TEXT)
    return Column(cells, is_number, widest, least)


def _blocks(columns: list[Column], width: int | None) -> Iterator[list[Column]]:
    """Runs of columns that fit side by side. Each begins with what a row is known by."""
    if not width or _span(each.least for each in columns) <= width:
        yield columns
        return
    keys = 2 if [each.cells[0] for each in columns[:2]] == ["source", "target"] else 1
    block = columns[: keys + 1]
    for column in columns[keys + 1 :]:
        # Once there are several blocks, one more costs less than a cramped text.
        if _span(max(each.least, min(each.widest, width // 2)) for each in [*block, column]) > width:
            yield block
            block = columns[:keys]
        block.append(column)
    yield block


def _lines(columns: list[Column], width: int | None, *, has_header: bool = True) -> Iterator[str]:
    widths = _fitted(columns, width)

    def line(cells: Iterable[str]) -> str:
        padded = []
        for cell, room, column in zip(cells, widths, columns, strict=True):
            gap = " " * (room - _width(cell))
            padded.append(gap + cell if column.is_number else cell + gap)
        return " ".join(padded).rstrip()

    for place, row in enumerate(zip(*(each.cells for each in columns), strict=True)):
        is_header = has_header and place == 0
        if width:
            yield from map(
                line, zip_longest(*map(_name_lines if is_header else _cell_lines, row, widths), fillvalue="")
            )
        else:
            yield line(row)
        if is_header:
            yield "─" * _span(widths)


def _fitted(columns: list[Column], width: int | None) -> list[int]:
    if not width:
        return [each.widest for each in columns]
    widths = [min(each.widest, max(width, each.least)) for each in columns]
    # The widest gives way first. Text gets less than it needs only in a very narrow window.
    for floors in ([each.least for each in columns], [each.least if each.is_number else 2 for each in columns]):
        while _span(widths) > width and (loose := [at for at, floor in enumerate(floors) if widths[at] > floor]):
            widths[max(loose, key=widths.__getitem__)] -= 1
    return widths


def _cell_lines(text: str, width: int) -> list[str]:
    most = _MOST_LINES_A_CELL * max(width, _ROOMY_TEXT)
    return wrapped(text if len(text) <= most else f"{text[:most]}…", width)


def _name_lines(name: str, width: int) -> list[str]:
    lines = [""]
    for part in _name_parts(name):
        if lines[-1] and _width(lines[-1] + part) > width:
            lines.append("")
        lines[-1] += part
    return [piece for line in lines for piece in wrapped(line, width)]


def _name_parts(name: str) -> list[str]:
    """A name breaks after an underscore, and a part that is too long for that anywhere."""
    parts = name.replace("_", "_\n").split("\n")
    return [piece for part in parts for piece in chop_cells(part, _ROOMY_TEXT) or [""]]


def _span(widths: Iterable[int]) -> int:
    return sum(width + 1 for width in widths) - 1


def _width(text: str) -> int:
    """In a terminal's cells, of which a Chinese character takes two."""
    return len(text) if text.isascii() else cell_len(text)
