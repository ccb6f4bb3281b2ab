"""What GraphML and GEXF share: parsing XML within limits, declared attributes, and escaping."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import IO, NoReturn, get_args
from xml.parsers import expat

import polars as pl

from plexmine.formats.attribute_text import Kind, kind_of, parsed
from plexmine.formats.column_names import shielded
from plexmine.formats.graph_assembly import DEEPEST_NESTING, MalformedError
from plexmine.formats.graph_stream import GraphStream

FORBIDDEN = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
"""Characters that XML 1.0 cannot hold, even escaped."""

_NODE_TIME = "since.timestamp"
_CHUNK = 1 << 20
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["int", "integer", "long", "short", "byte", "biginteger"], "integer"),
    **dict.fromkeys(["float", "double", "bigdecimal"], "number"),
    "boolean": "boolean",
    "liststring": "tags",
}
_TYPES = {"integer": "long", "number": "double", "boolean": "boolean"}


class XmlReader:
    """A streaming parser. Subclasses set its element handlers, and call `too_deep` as they go down."""

    def __init__(self, encoding: str | None) -> None:
        self.parser = expat.ParserCreate(encoding)
        self.parser.buffer_text = True
        self.parser.specified_attributes = True  # a DTD's defaults would be copied to every element
        self.parser.EntityDeclHandler = self.parser.SkippedEntityHandler = self._entity
        self.notes: dict[str, None] = {}

    def parse(self, file: IO[bytes]) -> None:
        try:
            chunk = file.read(_CHUNK).lstrip()
            while chunk:
                self.parser.Parse(chunk)
                chunk = file.read(_CHUNK)
            self.parser.Parse(b"", True)
        except expat.ExpatError as error:
            raise MalformedError(
                f"The XML breaks off or is not valid at column {error.offset + 1}: {expat.ErrorString(error.code)}. "
                "If it is not in the encoding that its first line declares, pass encoding.",
                error.lineno,
            ) from None
        except KeyError as error:
            self.fail(f"An element lacks its attribute {error}.")
        except (LookupError, ValueError) as error:
            self.fail(f"Its encoding cannot be read ({error}). Save it as UTF-8.")

    def fail(self, cause: str) -> NoReturn:
        raise MalformedError(cause, self.parser.CurrentLineNumber) from None

    def too_deep(self) -> NoReturn:
        self.fail(f"Elements are nested more than {DEEPEST_NESTING} deep, which is the limit.")

    def _entity(self, name: str, *_: object) -> NoReturn:
        self.fail(f"It uses an XML entity of its own ({name}), and none is allowed. Write the text in its place.")


@dataclass
class Declared:
    """An attribute, and the values that some rows have for it."""

    name: str
    kind: Kind = "text"
    default: str | None = None
    rows: list[int] = field(default_factory=list)
    values: list[str] = field(default_factory=list)

    def column(self, length: int) -> pl.Series:
        """Of several values for one row, the last counts."""
        rows, values = pl.Series(self.rows, dtype=pl.UInt32), pl.Series(self.values, dtype=pl.String)
        last = rows.is_last_distinct()
        text = pl.repeat(self.default, length, dtype=pl.String, eager=True).alias(self.name)
        return parsed(text.scatter(rows.filter(last), values.filter(last)) if self.rows else text, self.kind)


def declared(key: str, name: str, type: str) -> Declared:
    """Types that the format lacks travel at the end of the key, as `declarations` writes them."""
    marked = [kind for kind in get_args(Kind) if key.endswith(f".{kind}")]
    return Declared(shielded(name), marked[0] if marked else _KINDS.get(type.lower(), "text"))


def declarations(owner: str, types: Mapping[str, pl.DataType], node_time: str | None) -> Iterator[tuple[str, str, str]]:
    """The key, the name and the XML type of each attribute of the nodes or the edges."""
    for place, (name, type) in enumerate(types.items()):
        kind = kind_of(type)
        mark = "" if kind in _TYPES or kind == "text" else f".{kind}"
        key = _NODE_TIME if (owner, name) == ("node", node_time) else f"{owner[0]}{place}{mark}"
        yield key, name, _TYPES.get(kind, "string")


def node_time_among(attributes: Mapping[str, Declared]) -> str | None:
    return attributes[_NODE_TIME].name if _NODE_TIME in attributes else None


def columns_of(attributes: Mapping[str, Declared], length: int) -> Iterator[pl.Series]:
    """One column a name: networkx declares a name once for each type that its values have."""
    by_name: dict[str, list[pl.Series]] = {}
    for attribute in attributes.values():
        by_name.setdefault(attribute.name, []).append(attribute.column(length))
    for name, columns in by_name.items():
        yield pl.select(pl.coalesce(map(pl.lit, columns)).alias(name)).to_series()


def escaped(text: pl.Series) -> pl.Series:
    return text.str.replace_many(_ESCAPES)


def text_of(graph: GraphStream, column: pl.Series, format: str) -> pl.Series:
    text = graph.text_of(column, format, FORBIDDEN)
    return text if column.dtype.is_numeric() else escaped(text)


def escaped_name(name: str) -> str:
    return name.translate(str.maketrans(_ESCAPES))
