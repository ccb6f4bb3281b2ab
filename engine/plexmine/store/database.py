"""Access to one database file.

Any open DuckDB connection, even a read-only one, locks other processes' writers out. So the file is attached to an
in-memory instance for one operation at a time, and a notebook never stands in the way of the command line.
"""

import os
import re
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection as Connection

from plexmine.errors import PlexmineError
from plexmine.formats.drafts import draft_beside
from plexmine.store import migrations
from plexmine.store.attachment import Attachment, check_folder, log_of
from plexmine.store.contents import Contents, read_contents, read_revision

MEMORY = ":memory:"

_DAMAGED = re.compile(r"Could not read (enough|all) bytes|Corrupt database|not a valid DuckDB")
_FULL = re.compile(r"No space left|File too large|quota exceeded")


class Database:
    """A plexmine file, or with the path `":memory:"` a database that lasts as long as this object."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.name = os.fspath(path)
        with explained():
            self.path = None if self.name == MEMORY else Path(path).expanduser().resolve()
            self._attachment = Attachment(self.name, self.path)
        self._created = False
        self._known: tuple[Hashable, Contents] | None = None

    def exists(self) -> bool:
        return self._created if self.path is None else self.path.exists()

    def contents(self) -> Contents:
        """The same object until the revision changes. While the file stays as it is, this does not attach it."""
        with explained():
            stamp = self._attachment.stamp()
        known = self._known
        if stamp is None or known is None or known[0] != stamp:
            with self.read() as connection:
                unchanged = known[1] if known and known[1].revision == read_revision(connection) else None
                self._known = known = stamp, unchanged or read_contents(connection)
        return known[1]

    def keep_private(self) -> None:
        """Call before a user's SQL runs, so that no other database inherits what it leaves in DuckDB's instance."""
        self._attachment.keep_private()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A connection that sees the file. Temporary tables and registered frames end with it."""
        with self._connection(writable=False) as connection:
            if (format := self._checked_format(connection)) == migrations.current_format():
                yield connection
                return
        try:
            with self._update():
                pass
        except PlexmineError as error:
            raise PlexmineError(
                f"{self.name} has the older file format {format}, and needs an upgrade. {error}"
            ) from error
        with self.read() as connection:
            yield connection

    def write(self, *, create: bool = False) -> AbstractContextManager[Connection]:
        """A connection inside one transaction: all of its changes are kept, or none."""
        return self._create() if create and not self.exists() else self._update()

    @contextmanager
    def _update(self) -> Iterator[Connection]:
        with self._connection(writable=True) as connection:
            format = self._checked_format(connection)
            with _transaction(connection):
                if format < migrations.current_format():
                    migrations.migrate(connection, format)
                yield connection

    @contextmanager
    def _create(self) -> Iterator[Connection]:
        with (
            self._attachment.lock,
            _draft_of(self.path) as draft,
            self._connection(writable=True, draft=draft) as connection,
        ):
            with _transaction(connection):
                migrations.migrate(connection, 0)
                yield connection
            connection.execute("CHECKPOINT network")
            self._created = True

    @contextmanager
    def _connection(self, *, writable: bool, draft: Path | None = None) -> Iterator[Connection]:
        with explained():
            try:
                with self._attachment.connection(writable=writable, draft=draft) as connection:
                    yield connection
            except duckdb.Error as error:
                if found := _FULL.search(str(error)):
                    raise PlexmineError(
                        f"There is no room on the disk for this work on {self.name} ({found[0]}). Free some space, "
                        "and try again."
                    ) from error
                if _DAMAGED.search(str(error)):
                    raise PlexmineError(
                        f"{self.name} is damaged or cut short. Copy it again, or load your data into a new file."
                    ) from error
                raise

    def _checked_format(self, connection: Connection) -> int:
        format = migrations.format_of(connection)
        if format is None:
            raise self._attachment.foreign()
        if format > migrations.current_format():
            raise PlexmineError(
                f"{self.name} has file format {format}, and this plexmine reads up to format "
                f"{migrations.current_format()}. Upgrade plexmine to open it."
            )
        return format


@contextmanager
def explained(context: str = "") -> Iterator[None]:
    """Turn the errors of DuckDB and the operating system into short messages that start with `context`."""
    try:
        yield
    except duckdb.InterruptException as error:
        raise KeyboardInterrupt from error
    except duckdb.Error as error:
        raise PlexmineError(context + _cause(str(error))) from error
    except BrokenPipeError:
        raise
    except OSError as error:
        raise PlexmineError(f"{context}{error.filename or 'A file'}: {error.strerror or error}.") from error
    except RuntimeError as error:
        if "interrupted" in str(error):  # how Ctrl-C arrives from inside a query
            raise KeyboardInterrupt from error
        raise


def _cause(message: str) -> str:
    """DuckDB's message without its advice. For a CSV file, a quoted line comes before the cause."""
    lines = message.split("\n\n")[0].splitlines()
    if "CSV Error on Line" in message and (file := re.search(r"(?m)^ *file = (.*)", message)):
        return f"{file[1]}: {lines[0]}. {lines[-1]}"
    return " ".join(line.strip() for line in lines[:2])


@contextmanager
def _transaction(connection: Connection) -> Iterator[None]:
    connection.begin()
    try:
        yield
    except BaseException:
        with suppress(duckdb.Error):
            connection.rollback()
        raise
    connection.commit()


@contextmanager
def _draft_of(path: Path | None) -> Iterator[Path | None]:
    """A place to build a new file, which takes its real name only when it is whole."""
    if path is None:
        yield None
        return
    check_folder(path)
    with explained(), draft_beside(path) as draft:
        yield draft
        if not path.exists():
            log_of(path).unlink(missing_ok=True)  # that of a deleted file would be replayed into this one
        try:
            os.link(draft, path)  # unlike a rename, this cannot replace a file that appeared meanwhile
        except OSError:
            if path.exists():
                raise PlexmineError(f"Another program created {path} during this load. Run it again.") from None
            draft.rename(path)  # the file system has no links
