"""An XML document as arrays. Expat checks it; its elements are then found without a Python call for each."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, NoReturn, TypeAlias
from xml.parsers import expat

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from plexmine.formats.graph_assembly import DEEPEST_NESTING, MalformedError
from plexmine.formats.xml_markup import plain_tags, unescaped

Numbers: TypeAlias = NDArray[np.int64]

_CHUNK = 1 << 20
_DECLARED_ENCODING = re.compile(rb"<\?xml\s[^>]*encoding\s*=\s*[\"']([^\"']+)")
_UTF_16 = {b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16", b"<\0": "utf-16-le", b"\0<": "utf-16-be"}


class Elements:
    """Elements are numbered in the order of the document, from the root's 0. Give their numbers in rising order."""

    def __init__(self, file: IO[bytes], encoding: str | None, format: str) -> None:
        self._document = _as_utf_8(file.read(), encoding)
        self._bytes, marks, opening, closing = plain_tags(_checked_root(self._document, format))
        is_start = self._bytes[marks[opening] + 1] != ord("/")
        starts, ends = opening[is_start], closing[is_start]
        self._text_start, self._text_stop = marks[ends] + 1, marks[np.append(opening[1:], closing[-1])[is_start]]
        self._is_empty = self._bytes[self._text_start - 2] == ord("/")
        self._tags = self._names(marks[starts] + 1, marks[starts + 1], lambda text: re.split(r"[\s/]", text)[0])
        counts = (ends - starts) >> 1
        self._owner = np.repeat(np.arange(len(starts)), counts)
        quotes = (starts + 1 - 2 * (np.cumsum(counts) - counts))[self._owner] + np.arange(0, 2 * counts.sum(), 2)
        self._value_start, self._value_stop = marks[quotes] + 1, marks[quotes + 1]
        self._attributes = self._names(
            marks[quotes - 1] + 1, self._value_start - 1, lambda text: text.replace("=", " ").split()[-1]
        )
        steps = np.full(len(opening), -1, np.int8)
        steps[is_start] = ~self._is_empty
        self._find_parents((np.cumsum(steps, dtype=np.int32) - steps)[is_start])

    def named(self, *tags: str) -> Numbers:
        return _with_name(self._tags, tags)

    def tags(self) -> set[str]:
        return set(self._tags[0])

    def holders(self, among: Numbers) -> Numbers:
        """For every element, the place in `among` of the nearest that encloses it, or -1."""
        own, found = np.full(len(self.parent), -1), np.full(len(self.parent), -1)
        own[among] = np.arange(len(among))
        for level in self._levels[1:] if len(among) else ():
            parents = self.parent[level]
            found[level] = np.where((direct := own[parents]) < 0, found[parents], direct)
        return found

    def attribute(self, elements: Numbers, name: str, *, required: bool = False) -> pl.Series:
        named = _with_name(self._attributes, (name,))
        if not len(elements) or not (len(named) or required):
            return pl.repeat(None, len(elements), dtype=pl.String, eager=True).alias(name)
        rows = np.full(len(self.parent), -1, np.int32)
        rows[self._owner[named]] = named
        given = (rows := rows[elements]) >= 0
        if required and not given.all():
            self.fail(f"An element lacks its attribute {name!r}.", elements[given.argmin()])
        rows = rows[given]
        values = pl.Series(name, self._pieces(self._value_start[rows], self._value_stop[rows], given))
        return unescaped(values, attribute=True)

    def text(self, elements: Numbers) -> pl.Series:
        """What each holds before its first child."""
        starts = self._text_start[elements]
        stops = np.where(self._is_empty[elements], starts, np.maximum(starts, self._text_stop[elements]))
        return unescaped(pl.Series(self._pieces(starts, stops, np.ones(len(starts), np.bool_))), attribute=False)

    def fail(self, cause: str, element: int) -> NoReturn:
        """Stop, and name the line of this element."""
        numbers = iter(range(len(self._is_empty)))

        def count(*_: object) -> None:
            if next(numbers) == element:
                raise MalformedError(cause, parser.CurrentLineNumber)

        with _parsing(self._document) as parser:
            parser.StartElementHandler = count
        raise AssertionError(f"There is no element {element}.")

    def _find_parents(self, depths: NDArray[np.int32]) -> None:
        if depths.max() >= DEEPEST_NESTING:
            first = int((depths >= DEEPEST_NESTING).argmax())
            self.fail(f"Elements are nested more than {DEEPEST_NESTING} deep, which is the limit.", first)
        self._levels = [np.flatnonzero(depths == depth) for depth in range(depths.max() + 1)]
        self.parent: Numbers = np.zeros(len(depths), np.int64)
        for depth, level in enumerate(self._levels[1:]):
            self.parent[level] = self._levels[depth][np.cumsum(depths == depth, dtype=np.int32)[level] - 1]

    def _pieces(self, starts: Numbers, stops: Numbers, given: NDArray[np.bool_] | None = None) -> pa.Array:
        """The text between these places, which rise. With `given`, it fills the true rows of a longer column."""
        bounds = np.zeros(2 * len(starts) + 1, np.int64)
        bounds[1::2], bounds[2::2] = starts, stops
        buffers = [None, pa.py_buffer(bounds), pa.py_buffer(self._bytes)]
        with_gaps = pa.Array.from_buffers(pa.large_string(), len(bounds) - 1, buffers)
        if given is None or given.all():
            return with_gaps.take(np.arange(1, len(bounds), 2))
        return with_gaps.take(pa.array(2 * np.cumsum(given) - 1, mask=~given))

    def _names(self, starts: Numbers, stops: Numbers, name_in: Callable[[str], str]) -> tuple[list[str], Numbers]:
        """The name in each distinct piece of text, and which of those stands at each place."""
        coded = self._pieces(starts, stops).dictionary_encode()
        return [name_in(text) for text in coded.dictionary.to_pylist()], coded.indices.to_numpy()


def _with_name(coded: tuple[list[str], Numbers], wanted: tuple[str, ...]) -> Numbers:
    chosen = np.array([name in wanted for name in coded[0]], np.bool_)
    return np.flatnonzero(chosen.take(coded[1]) if chosen.any() else [])


def _as_utf_8(data: bytes, encoding: str | None) -> bytes:
    """XML says its own encoding: by its first two bytes, or else in its first line."""
    if not (encoding := encoding or _UTF_16.get(data[:2])):
        declared = _DECLARED_ENCODING.match(data := data.lstrip())
        encoding = declared[1].decode("latin-1") if declared else "utf-8"
    try:
        data = (data if encoding.lower() == "utf-8" else data.decode(encoding).encode()).lstrip()
    except (LookupError, ValueError) as error:
        raise MalformedError(f"Its encoding cannot be read ({error}). Pass encoding, or save it as UTF-8.") from None
    if b"\0" in data[:4]:  # expat would take it for UTF-16, whatever it is told
        raise MalformedError(f"It is not {encoding} text. If it is UTF-16, pass that as encoding.")
    return data


def _checked_root(document: bytes, format: str) -> memoryview:
    """A well-formed document from its root on."""
    start = 0

    def root(tag: str, _: object) -> None:
        nonlocal start
        if tag != format.lower():
            cause = f"It starts with <{tag}>, and {format} starts with <{format.lower()}>."
            raise MalformedError(cause, parser.CurrentLineNumber)
        start, parser.StartElementHandler = parser.CurrentByteIndex, None

    with _parsing(document) as parser:
        parser.StartElementHandler = root
    return memoryview(document)[start:]


@contextmanager
def _parsing(document: bytes) -> Iterator[expat.XMLParserType]:
    """Set handlers on the parser, which then reads the document."""

    def refuse(name: str, *_: object) -> NoReturn:
        cause = f"It uses an XML entity of its own ({name}), and none is allowed. Write the text in its place."
        raise MalformedError(cause, parser.CurrentLineNumber)

    parser = expat.ParserCreate("utf-8")
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse
    yield parser
    try:
        for start in range(0, len(document), _CHUNK):
            parser.Parse(document[start : start + _CHUNK])
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        raise MalformedError(
            f"The XML breaks off or is not valid at column {error.offset + 1}: {expat.ErrorString(error.code)}. "
            "If it is not in the encoding that its first line declares, pass encoding.",
            error.lineno,
        ) from None
