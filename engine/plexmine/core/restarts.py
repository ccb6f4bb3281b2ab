"""Independent random runs on all cores."""

import threading
from collections.abc import Callable
from typing import TypeAlias, TypeVar

import numpy as np

from plexmine.core.interrupts import heed_stop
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
    """`run(index, generator, tick)` so many times. A run ends at a tick on Ctrl-C."""
    waiting = enumerate(random.spawn(times))
    found: dict[int, Outcome] = {}

    def work(_: threading.Event) -> None:
        for index, generator in waiting:
            heed_stop()
            found[index] = run(index, generator, progress.advance)

    run_workers(work, times if links > _LINKS_WORTH_A_THREAD else 1)
    return [found[index] for index in range(times)]
