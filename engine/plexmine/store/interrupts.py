"""Letting Ctrl-C stop a query."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from duckdb import DuckDBPyConnection as Connection


@contextmanager
def interruptible(connection: Connection) -> Iterator[Connection]:
    """On Ctrl-C DuckDB waits for its other threads, but does not tell them to stop. This tells them first."""
    usual = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(usual):
        yield connection
        return

    def stop(number: int, frame: FrameType | None) -> None:
        try:
            usual(number, frame)
        except BaseException:
            connection.interrupt()
            raise

    signal.signal(signal.SIGINT, stop)
    try:
        yield connection
    finally:
        signal.signal(signal.SIGINT, usual)
