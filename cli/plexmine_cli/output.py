"""Where a command's table goes: data to stdout or a file, everything else to stderr."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Literal, get_args

import polars as pl
import typer

from plexmine.core import display
from plexmine.core.graph import Graph
from plexmine.core.notes import Caution
from plexmine.core.text_tables import table_text, window_width, wrapped
from plexmine.errors import PlexmineError, unknown
from plexmine.formats.output_files import check_replaceable, replacing
from plexmine.formats.result_tables import TABLE_ENDINGS, write_pieces, write_table
from plexmine.quoting import printable

FormatName = Literal["table", "csv", "json", "parquet"]
_FORMATS: dict[str, FormatName] = {name: name for name in get_args(FormatName)}
Format = Annotated[
    str | None,
    typer.Option(
        metavar="|".join(_FORMATS),
        help="How to write the table. By default by the output file's ending, or else for reading.",
    ),
]
Output = Annotated[Path | None, typer.Option(metavar="FILE", help="Write the table to this file.")]
Raw = Annotated[
    bool, typer.Option("--raw", help="Write text such as =x to CSV as it is, though a spreadsheet may run it.")
]

_BY_ENDING: dict[str, FormatName] = {**TABLE_ENDINGS, ".txt": "table"}


class Destination:
    """Checked before the work begins, so that a long run does not end in a mistyped path."""

    def __init__(
        self,
        format: str | None,
        path: Path | None,
        inputs: Iterable[object] = (),
        *,
        raw: bool = False,
        limit: int | None = None,
    ) -> None:
        if format is not None and format not in _FORMATS:
            raise unknown("format", format, _FORMATS)
        if path:
            check_replaceable(path, inputs)
            format = format or _BY_ENDING.get(path.suffix.lower())
            if format is None:
                raise PlexmineError(f"The ending of {path} names no format. Use {', '.join(_BY_ENDING)}, or --format.")
        self._format, self._path, self._raw, self._limit = _FORMATS[format or "table"], path, raw, limit

    @property
    def is_for_reading(self) -> bool:
        return self._format == "table" and self._path is None

    @property
    def is_parquet(self) -> bool:
        return self._format == "parquet"

    @property
    def is_streamed(self) -> bool:
        """Whether `write_pieces` can write it. Aligned columns need all rows first."""
        return self._format != "table"

    def write_pieces(self, pieces: Iterator[pl.DataFrame]) -> None:
        assert self._format != "table"
        with replacing(self._path) if self._path else nullcontext(sys.stdout.buffer) as file:
            write_pieces(pieces, file, self._format, raw=self._raw)

    def write(self, table: pl.DataFrame, graph: Graph | None = None, *, as_asked: bool = False) -> None:
        """With `as_asked` the user chose the columns, so a table for reading has just those."""
        try:
            self._write(table[: self._limit], graph, as_asked)
        except (pl.exceptions.ComputeError, pl.exceptions.PanicException) as error:
            cause = str(error).splitlines()[0].rstrip(".")
            raise PlexmineError(
                f"A column cannot be written as {self._format} ({cause}). Cast it to VARCHAR, or write Parquet."
            ) from error

    def _write(self, table: pl.DataFrame, graph: Graph | None, as_asked: bool) -> None:
        def text(rows: int | None = None, width: int | None = None) -> str:
            shown = table[:rows] if as_asked else display.readable(table, graph, rows)
            return table_text(shown, table.height, width)

        if self.is_for_reading:
            width = window_width()
            rows = display.SHOWN_ROWS if width and self._limit is None else table.height
            print(text(rows, width))
            if width and (table.height > rows or table.width > display.SHOWN_COLUMNS):
                tell("Use --format csv or --output FILE for all of it.")
            return
        with replacing(self._path) if self._path else nullcontext(sys.stdout.buffer) as file:
            if self._format == "table":
                file.write(text().encode() + b"\n")
            else:
                write_table(table, file, self._format, raw=self._raw)


def tell(*lines: str) -> None:
    sys.stdout.flush()
    for line in lines:
        # An indented line is a command, which must stay whole to be pasted.
        print(
            *wrapped(printable(line), None if line[:1] == " " else window_width(sys.stderr)), sep="\n", file=sys.stderr
        )


def tell_notes(notes: Iterable[str]) -> None:
    tell(*(f"Note: {note}" for note in notes if not isinstance(note, Caution)))
