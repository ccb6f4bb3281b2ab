"""Independent random runs on all cores."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import TypeAlias, TypeVar

import numpy as np

from plexmine.core.progress import Progress
from plexmine.core.threads import run_workers

Outcome = TypeVar("Outcome")
Tick: TypeAlias = Callable[[], None]

_LINKS_WORTH_A_THREAD = 20_000


def independent_runs(
    run: Callable[[int, np.random.Generator, Tick], Outcome],
    times: int,
    random: np.random.Generator,
    progress: Progress,
    links: int,
) -> list[Outcome]:
    """`run(index, generator, tick)` so many times. Unlike a task of `map_tasks`, a run ends at a tick on Ctrl-C."""
    waiting = enumerate(random.spawn(times))
    found: dict[int, Outcome] = {}

    def work(stop: threading.Event) -> None:
        def tick() -> None:
            if stop.is_set():
                raise CancelledError
            progress.advance()

        with suppress(CancelledError):
            for index, generator in waiting:
                found[index] = run(index, generator, tick)

    run_workers(work, times if links > _LINKS_WORTH_A_THREAD else 1)
    return [found[index] for index in range(times)]
