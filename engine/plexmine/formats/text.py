"""From a file's bytes to its text."""

import codecs
import gzip
import io
import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import filterfalse
from pathlib import Path

from plexmine.errors import PlexmineError

_SAMPLE = 1 << 18
# Unrestricted, the detector takes short Western files for rare code pages.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
# UTF-8 that reads as Ã©, â€™ or two such letters in a row, which nobody writes in Windows-1252.
_UTF_8 = re.compile(
    rb"[\xc2\xc3\xc5][\x80-\xbf]|\xe2\x80[\x80-\xbf]|(?:[\xc4-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}){2}"
)


def read_text(path: str | os.PathLike[str], encoding: str | None = None) -> str:
    """The whole text of a file, gzipped or not, without a byte-order mark and with every line end as `\\n`."""
    with open_text(Path(path), encoding) as file:
        return file.read()


@contextmanager
def open_text(path: Path, encoding: str | None = None, name: str | None = None) -> Iterator[io.TextIOWrapper]:
    """The same text as a stream. Messages call the file `name`."""
    name = name or str(path)
    try:
        encoding = codecs.lookup(encoding or _encoding_of(path, name)).name
        with open_bytes(path) as raw:
            file = io.TextIOWrapper(raw, "utf-8-sig" if encoding == "utf-8" else encoding)
            yield file
    except UnicodeError as error:
        line = _first_line(path, _not_utf_8) if str(encoding).startswith("utf-8") else None
        raise PlexmineError(
            f"{name} is not {encoding} text throughout{f': see line {line}' if line else ''}. "
            "Save all of it in one encoding, or name its own with `encoding`."
        ) from error
    except (OSError, EOFError, zlib.error) as error:
        raise PlexmineError(f"{name} cannot be read: {getattr(error, 'strerror', None) or error}.") from error


def check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except LookupError:
        raise PlexmineError(f"There is no encoding {encoding!r}. Try utf-8, utf-16, cp1252 or latin-1.") from None


def open_bytes(path: Path) -> gzip.GzipFile | io.BufferedReader:
    """A file's bytes, unpacked if it is gzipped."""
    with path.open("rb") as file:
        packed = file.read(2) == b"\x1f\x8b"
    return gzip.GzipFile(path) if packed else path.open("rb")


def _encoding_of(path: Path, name: str) -> str:
    import chardet

    with open_bytes(path) as file:
        # A file may be larger than memory, and blocks of ASCII tell nothing.
        sample = next(filterfalse(bytes.isascii, iter(lambda: file.read(_SAMPLE), b"")), b"") + file.read(_SAMPLE)
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=2 * _SAMPLE)["encoding"]
    if not encoding:
        raise PlexmineError(f"{name} is not UTF-8, UTF-16 or Windows-1252 text. If it is text, name its `encoding`.")
    if "1252" in encoding and (line := _first_line(path, _in_utf_8)):
        raise PlexmineError(
            f"{name} mixes encodings: line {line} is UTF-8, and line {_first_line(path, _not_utf_8)} is not. "
            "Save all of it as UTF-8, or name its `encoding`."
        )
    return encoding


def _first_line(path: Path, find: Callable[[bytes], int | None]) -> int | None:
    """The number of the first line in which `find` gives a place."""
    line = 1
    with open_bytes(path) as file:
        while block := file.read(_SAMPLE) + file.readline(64 * _SAMPLE):
            if not block.isascii() and (place := find(block)) is not None:
                return line + block.count(b"\n", 0, place)
            line += block.count(b"\n")
    return None


def _in_utf_8(block: bytes) -> int | None:
    return found.start() if (found := _UTF_8.search(block)) else None


def _not_utf_8(block: bytes) -> int | None:
    try:
        block.decode()
    except UnicodeDecodeError as error:
        return error.start
    return None
