"""Where the tags of well-formed XML stand, and what its escapes mean."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from plexmine.formats.graph_assembly import MalformedError

_CHUNK = 1 << 17  # fits the processor's cache
_MARKUP = re.compile(
    rb"""<!--.*?-->|<\?.*?\?>|<!\[CDATA\[(?P<text>.*?)\]\]>|(?P<tag><(?:[^>"']++|"[^"]*+"|'[^']*+')*+>)""", re.DOTALL
)
_VALUE = re.compile(rb""""[^"]*"|'[^']*'""")
_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'"}


class Tags(NamedTuple):
    data: NDArray[np.uint8]
    marks: NDArray[np.int64]
    """Where each `<`, `>` and `"` stands in the data."""
    opening: NDArray[np.int64]
    """For each tag, which of the marks is its `<`."""
    closing: NDArray[np.int64]


def plain_tags(document: memoryview) -> Tags:
    """The tags, once comments and CDATA are gone and every value stands in double quotes and holds no `>`."""
    data = np.frombuffer(document, np.uint8)
    before = _places(data, b"!?") - 1
    document = _rewritten(document, before[data[before] == ord("<")])
    tags = _tags(document)
    starts, apostrophes = tags.marks[tags.opening], _places(tags.data, b"'")
    unusual = (tags.closing - tags.opening) & 1 == 0
    around = np.searchsorted(starts, apostrophes) - 1
    unusual[around[apostrophes < tags.marks[tags.closing[around]]]] = True
    return _tags(_rewritten(document, starts[unusual])) if unusual.any() else tags


def unescaped(text: pl.Series, *, attribute: bool) -> pl.Series:
    """What a parser gives for this text. In an attribute, tabs and line ends count as spaces."""
    if not text.str.contains(r"[&\r\n\t]" if attribute else r"[&\r]").any():
        return text
    text = text.str.replace_all(r"\r\n|[\r\n\t]", " ") if attribute else text.str.replace_all(r"\r\n?", "\n")
    references = text.str.extract_all("&[^;]+;").explode().drop_nulls().unique()
    return text.str.replace_many({each: _character(each) for each in references}) if len(references) else text


def _character(reference: str) -> str:
    if reference.startswith("&#"):
        return chr(int(reference[3:-1], 16) if reference[2] == "x" else int(reference[2:-1].lstrip("0")))
    if reference not in _ENTITIES:  # expat lets it pass in a value, if a DTD elsewhere may define it
        raise MalformedError(f"It uses an XML entity of its own ({reference}). Write the text in its place.")
    return _ENTITIES[reference]


def _rewritten(document: memoryview, starts: NDArray[np.int64]) -> memoryview:
    """The document with the markup that starts at these places in its plain form."""
    rewritten, done = bytearray(), 0
    for start in starts.tolist():
        if start >= done and (found := _MARKUP.match(document, start)):
            rewritten += document[done:start]
            rewritten += _VALUE.sub(_double_quoted, found["tag"]) if found["tag"] else _escaped(found["text"] or b"")
            done = found.end()
    return memoryview(b"".join([rewritten, document[done:]])) if done else document


def _tags(document: memoryview) -> Tags:
    data = np.frombuffer(document, np.uint8)
    marks = _places(data, b'<>"')
    kinds = data[marks]
    brackets = np.flatnonzero(kinds != ord('"'))
    is_opening = kinds[brackets] == ord("<")
    return Tags(data, marks, brackets[is_opening], brackets[1:][is_opening[:-1]])


def _places(data: NDArray[np.uint8], characters: bytes) -> NDArray[np.int64]:
    parts = []
    for start in range(0, len(data), _CHUNK):
        chunk = data[start : start + _CHUNK]
        found = chunk == characters[0]
        for character in characters[1:]:
            found |= chunk == character
        parts.append(np.flatnonzero(found) + start)
    return np.concatenate(parts)


def _double_quoted(value: re.Match[bytes]) -> bytes:
    return b'"' + value[0][1:-1].replace(b'"', b"&quot;").replace(b">", b"&gt;") + b'"'


def _escaped(text: bytes) -> bytes:
    return text.replace(b"&", b"&amp;").replace(b"<", b"&lt;")
