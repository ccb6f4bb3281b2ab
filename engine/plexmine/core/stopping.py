"""Ending kernels that cannot be cut into short calls: they run on another thread and watch a flag."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

import numpy as np

from plexmine.core.arrays import Bools

Outcome = TypeVar("Outcome")


def stoppable(work: Callable[[Bools], Outcome], seconds: float | None = None) -> tuple[Outcome, bool]:
    """The outcome of `work(stop)`, and whether it ran out of time. Ctrl-C and the time limit set `stop[0]`."""
    stop = np.zeros(1, np.bool_)
    with ThreadPoolExecutor(1) as pool:
        try:
            running = pool.submit(work, stop)
            late = not wait([running], seconds and min(seconds, threading.TIMEOUT_MAX)).done
        finally:
            stop[0] = True
    return running.result(), late
