"""What GraphML and GEXF share: declared attributes, and escaping."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, get_args

import numpy as np
import polars as pl

from plexmine.formats.attribute_text import Kind, kind_of, parsed
from plexmine.formats.column_names import shielded
from plexmine.formats.graph_stream import GraphStream

FORBIDDEN = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
"""Characters that XML 1.0 cannot hold, even escaped."""

_NODE_TIME = "since.timestamp"
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["int", "integer", "long", "short", "byte", "biginteger"], "integer"),
    **dict.fromkeys(["float", "double", "bigdecimal"], "number"),
    "boolean": "boolean",
    "liststring": "tags",
}
_TYPES = {"integer": "long", "number": "double", "boolean": "boolean"}


class Declared(NamedTuple):
    name: str
    kind: Kind = "text"
    default: str | None = None


def declared(key: str, name: str | None, type: str | None, default: str | None) -> Declared:
    """Types that the format lacks travel at the end of the key, as `declarations` writes them."""
    marked = [kind for kind in get_args(Kind) if key.endswith(f".{kind}")]
    kind = marked[0] if marked else _KINDS.get((type or "").lower(), "text")
    return Declared(shielded(key if name is None else name), kind, default)


def declarations(owner: str, types: Mapping[str, pl.DataType], node_time: str | None) -> Iterator[tuple[str, str, str]]:
    """The key, the name and the XML type of each attribute of the nodes or the edges."""
    for place, (name, type) in enumerate(types.items()):
        kind = kind_of(type)
        mark = "" if kind in _TYPES or kind == "text" else f".{kind}"
        key = _NODE_TIME if (owner, name) == ("node", node_time) else f"{owner[0]}{place}{mark}"
        yield key, name, _TYPES.get(kind, "string")


def node_time_among(attributes: Mapping[str, Declared]) -> str | None:
    return attributes[_NODE_TIME].name if _NODE_TIME in attributes else None


def columns_of(attributes: Mapping[str, Declared], values: pl.DataFrame, length: int) -> Iterator[pl.Series]:
    """Columns from rows of `key`, `row` and `value`, of which the last for a key and row counts.

    There is one column a name: networkx declares a name once for each type that its values have.
    """
    by_key = values.select("key", "row", "value").partition_by("key", as_dict=True, include_key=False)
    by_name: dict[str, list[pl.Series]] = {}
    for key, attribute in attributes.items():
        text = pl.repeat(attribute.default, length, dtype=pl.String, eager=True).alias(attribute.name)
        if (given := by_key.get((key,))) is not None:
            last = np.full(length, -1)
            np.maximum.at(last, given["row"].to_numpy(), np.arange(given.height))
            text = given["value"].gather(last).zip_with(pl.Series(last >= 0), text).alias(attribute.name)
        by_name.setdefault(attribute.name, []).append(parsed(text, attribute.kind))
    for name, columns in by_name.items():
        yield pl.select(pl.coalesce(map(pl.lit, columns)).alias(name)).to_series()


def escaped(text: pl.Series) -> pl.Series:
    return text.str.replace_many(_ESCAPES)


def text_of(graph: GraphStream, column: pl.Series, format: str) -> pl.Series:
    text = graph.text_of(column, format, FORBIDDEN)
    return text if column.dtype.is_numeric() else escaped(text)


def escaped_name(name: str) -> str:
    return name.translate(str.maketrans(_ESCAPES))
