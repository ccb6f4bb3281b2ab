"""From a file's bytes to its text."""

import codecs
import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import filterfalse
from pathlib import Path

from plexmine.errors import PlexmineError

_SAMPLE = 1 << 18
# Unrestricted, the detector takes short Western files for rare code pages.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]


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
        raise PlexmineError(f"{name} is not {encoding} text throughout. Name its encoding with `encoding`.") from error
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
    if encoding := chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=2 * _SAMPLE)["encoding"]:
        return encoding
    raise PlexmineError(f"{name} is not UTF-8, UTF-16 or Windows-1252 text. If it is text, name its `encoding`.")
