"""Ending the work of other threads, since Ctrl-C reaches only the main one."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

_stops: ContextVar[tuple[threading.Event, ...]] = ContextVar("stops", default=())


class _Stopped(BaseException):
    pass


def heed_stop() -> None:
    """Leave a task whose outcome nobody waits for any more. `Progress.advance` does so too."""
    for stop in _stops.get():
        if stop.is_set():
            raise _Stopped


def current_stops() -> tuple[threading.Event, ...]:
    return _stops.get()


@contextmanager
def ended_by(*stops: threading.Event) -> Iterator[None]:
    """Once one of these is set, `heed_stop` ends the block."""
    token = _stops.set(stops)
    try:
        with suppress(_Stopped):
            yield
    finally:
        _stops.reset(token)
