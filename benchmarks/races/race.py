"""What a race is made of."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import plexmine as pm
from benchmarks.measure import data_folder


class Lap(NamedTuple):
    """An entrant that is ready. Only `run` is timed."""

    run: Callable[[], Any]
    answer: Callable[[Any], Any] = lambda _: None
    """From what `run` returned to plain values, which the race compares."""
    process: int | None = None
    """The process whose memory counts, if `run` only asks another to do the work."""


Entrant = Callable[[], Lap]
"""Loads its libraries and its input, in a process of its own."""


class Race(NamedTuple):
    job: str
    input: str
    ours: Entrant
    peers: Mapping[str, Entrant]
    compare: Callable[[Any, Any], str]
    """From our answer and a peer's to a few words. It raises if answers that should be equal are not."""
    headline: bool = False
    patience: float = 15
    """Seconds after which a peer is stopped."""


class MissingInputError(Exception):
    """The race cannot be run on this machine as it is set up."""


def public_data() -> Path:
    if not (folder := data_folder()):
        raise MissingInputError("needs the public data sets in PLEXMINE_DATA")
    return folder


def on_open_graph(file: Callable[[], Path], call: Callable[[Any], Any], answer: Callable[[Any], Any]) -> Entrant:
    """Our entrant beside a peer whose graph is in memory: the best lap finds the matrix built."""

    def ready() -> Lap:
        graph = pm.open(file())
        return Lap(lambda: call(graph), answer)

    return ready


def from_file(file: Callable[[], Path], call: Callable[[Any], Any], answer: Callable[[Any], Any]) -> Entrant:
    """Our entrant if each lap is to open the database and read it."""

    def ready() -> Lap:
        path = file()
        return Lap(lambda: call(pm.open(path)), answer)

    return ready


def equal_within(tolerance: float) -> Callable[[Any, Any], str]:
    """For numbers or arrays of them. The tolerance is a share of the largest value."""

    def compare(ours: Any, theirs: Any) -> str:
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance * np.nanmax(np.abs(theirs)))
        return "Equal"

    return compare


def scored(measure: str, form: str = ".3f") -> Callable[[Any, Any], str]:
    """For answers that may differ, each summed up in one number."""
    return lambda ours, theirs: f"{measure} {ours:{form}} / {theirs:{form}}"
