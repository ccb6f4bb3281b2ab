"""Reading a large table's text columns that have few values as numbers, which is five times as fast."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from plexmine.quoting import identifier, literal

if TYPE_CHECKING:
    from plexmine.core.graph import Graph

_MANY_ROWS, _FEW_VALUES = 100_000, 64


class Enums(NamedTuple):
    values: dict[str, list[str]]
    """Of each such column, in order, so that its numbers sort as its text does."""

    @staticmethod
    def of(graph: "Graph", table: str, rows: int, types: Mapping[str, str]) -> "Enums":
        """Among the columns with these SQL types, in a stored table of so many rows."""
        texts = [identifier(name) for name, type in types.items() if rows >= _MANY_ROWS and type == "VARCHAR"]
        listings = (
            f"(SELECT list(v) FROM (SELECT DISTINCT {text} AS v FROM {table} LIMIT {_FEW_VALUES + 1})) AS {text}"
            for text in texts
        )
        listed = graph.select(f"SELECT {', '.join(listings)}").row(0, named=True) if texts else {}
        return Enums({name: sorted(set(each) - {None}) for name, each in listed.items() if len(each) <= _FEW_VALUES})

    def column(self, name: str) -> str:
        """For a select list: any column under its own name."""
        column = identifier(name)
        if name not in self.values:
            return column
        values = f"CAST({literal(self.values[name])} AS VARCHAR[])"
        return f"CAST(list_position({values}, {column}) - 1 AS UTINYINT) AS {column}"

    def decoded(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(
            pl.Series(name, values, pl.Enum(values)).gather(rows.get_column(name))
            for name, values in self.values.items()
        )
