"""A line on stderr that shows how far long work has come."""

import sys
import threading
import time
from typing import Self

from plexmine.core.interrupts import heed_stop

_FIRST_SHOWN_AFTER = 1.5
_REDRAWN_EVERY = 0.2


class Progress:
    """Use as a context manager and call `advance` from any thread. Short work and piped output show nothing."""

    def __init__(self, label: str, total: float | None = None) -> None:
        self._label, self._total, self._done = label, total, 0.0
        self._began = time.monotonic()
        self._due = self._began + _FIRST_SHOWN_AFTER
        self._watched = bool(label) and (sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel"))
        self._width = 0
        self._lock = threading.Lock()

    def advance(self, amount: float = 1) -> None:
        heed_stop()
        with self._lock:
            self._done += amount
            now = time.monotonic()
            if self._watched and now >= self._due:
                self._due = now + _REDRAWN_EVERY
                done = f"{self._done / self._total:.0%}" if self._total else f"{self._done:,.0f}"
                self._draw(f"{self._label}: {done} after {now - self._began:.0f} s")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            self._draw("")

    def _draw(self, line: str) -> None:
        print(f"\r{line:<{self._width}}\r", end="", file=sys.stderr, flush=True)
        self._width = len(line)
