"""What an analysis has to say beside its tables."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_NOTES: ContextVar[list[str] | None] = ContextVar("notes", default=None)


class Caution(str):
    """A note that has already gone to stderr."""


def note(text: str) -> None:
    """Add a sentence to the running analysis's `Result.notes`, such as what it left out."""
    notes = _NOTES.get()
    if notes is not None and text not in notes:
        notes.append(text)


def noted() -> tuple[str, ...]:
    """What the running analysis has noted so far."""
    return tuple(_NOTES.get() or ())


def warn(text: str) -> None:
    """A note that nobody may miss, such as a search cut short: it goes to stderr as well."""
    if text not in (_NOTES.get() or ()):
        print(f"Warning: {text}", file=sys.stderr)
    note(Caution(text))


@contextmanager
def collecting() -> Iterator[list[str]]:
    notes: list[str] = []
    token = _NOTES.set(notes)
    try:
        yield notes
    finally:
        _NOTES.reset(token)
        # An analysis that calls another must own up to its cautions.
        for text in notes:
            if isinstance(text, Caution):
                note(text)
