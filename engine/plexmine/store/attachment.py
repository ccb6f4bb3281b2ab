"""Attaching a file to an in-memory DuckDB instance, and saying plainly why that cannot be done."""

import os
import re
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection as Connection

from plexmine.errors import PlexmineError
from plexmine.formats.output_files import is_duckdb_file
from plexmine.quoting import literal
from plexmine.store.instances import Lease
from plexmine.store.interrupts import interruptible

LOCK_WAIT_SECONDS = 10.0

_HEADER_BYTES = 3 * 4096
_IN_USE = re.compile(r"set lock|being used by another|handle conflict|already open")
# File locks do not keep threads of one process apart.
_FILE_LOCKS: defaultdict[Path, threading.RLock] = defaultdict(threading.RLock)


class Attachment:
    """An instance that sees one file as `network`, for as long as an operation lasts."""

    def __init__(self, name: str, path: Path | None) -> None:
        self.name, self.path = name, path
        self.lock = threading.RLock() if path is None else _FILE_LOCKS[path]
        self._lease = Lease()
        self._private = False
        self._attached = False
        self._writes = 0
        if path is None:
            self.keep_private()
            self._lease.instance.execute("ATTACH ':memory:' AS network")

    def keep_private(self) -> None:
        """Let no later attachment have this instance, in which something may be left behind."""
        with self.lock:
            self._private, self._lease.clean = True, False

    @contextmanager
    def connection(self, *, writable: bool, draft: Path | None = None) -> Iterator[Connection]:
        """Inside another operation of the same thread, this shares its attachment."""
        with self.lock:
            path = None if self._attached else draft or self.path
            if path and not draft:
                self._check(path, writable)
            try:
                if path:
                    self._lease.clean = False
                    self._attach(path, writable)
                    self._attached = True
                with self._lease.instance.cursor() as connection, interruptible(connection):
                    connection.execute("USE network; SET enable_progress_bar = false")
                    yield connection
            finally:
                self._writes += writable
                if path:
                    self._attached = False
                    self._detach()

    def stamp(self) -> Hashable | None:
        """A value that differs after any write to the file, or None if there is no telling without attaching it."""
        # Closing a file drops this process's locks on it, so it is never opened while attached.
        with self.lock:
            if self.path is None:
                return self._writes
            if self._attached or log_of(self.path).exists() or not self.path.is_file():
                return None
            with self.path.open("rb") as file:
                status = os.fstat(file.fileno())
                # The header counts the checkpoints, which a coarse clock could not tell apart.
                return status.st_ino, status.st_mtime_ns, status.st_size, file.read(_HEADER_BYTES)

    def foreign(self) -> PlexmineError:
        return PlexmineError(
            f"{self.name} is not a plexmine database. Load your data into a new one: "
            "plexmine load NEW.duckdb --edges FILE"
        )

    def _check(self, path: Path, writable: bool) -> None:
        # Unchecked, DuckDB would create a missing file, and open a CSV or SQLite file as a database.
        if not path.exists():
            raise PlexmineError(f"{self.name} does not exist. Create it with `plexmine load` or pm.load().")
        if not path.is_file() or not is_duckdb_file(path):
            raise self.foreign()
        if writable and not os.access(path, os.W_OK):
            raise PlexmineError(f"{self.name} is read-only, so it cannot be changed. Work on a copy of it.")
        if writable:
            check_folder(path)

    def _attach(self, path: Path, writable: bool) -> None:
        statement = f"ATTACH {literal(path)} AS network (TYPE duckdb{'' if writable else ', READ_ONLY'})"
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while True:
            try:
                self._lease.instance.execute(statement)
                return
            except duckdb.Error as error:
                if not _IN_USE.search(str(error)):
                    raise
                if time.monotonic() > deadline:
                    raise PlexmineError(
                        f"{self.name} is in use by another program or connection. Close it or wait, then try again."
                    ) from error
                time.sleep(0.02)

    def _detach(self) -> None:
        try:
            self._lease.instance.execute("DETACH DATABASE IF EXISTS network").complete()
        except duckdb.Error:
            # A failed write leaves the instance unusable. What was committed is in the log, and is read from there.
            self._lease.instance.close()
            self._lease = Lease()
            if self.path and (log := log_of(self.path)).exists():
                print(f"Warning: Is the disk full? Keep {log} beside the file until the next write.", file=sys.stderr)
        self._lease.clean = not self._private


def log_of(path: Path) -> Path:
    """DuckDB's write-ahead log, which outlasts a write only if that was cut short."""
    return path.with_name(f"{path.name}.wal")


def check_folder(path: Path) -> None:
    if not path.parent.is_dir():
        raise PlexmineError(f"The folder {path.parent} does not exist. Create it or choose another path.")
    if not os.access(path.parent, os.W_OK):
        raise PlexmineError(f"The folder {path.parent} is read-only, and writing a database needs it. Use another.")
