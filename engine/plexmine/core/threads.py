"""Running kernels on all cores.

Kernels release the GIL and run in chunks on plain threads, since numba's own `prange` aborts after a fork and under
concurrent callers. Between chunks there is room for progress and Ctrl-C.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache
from typing import Any, TypeVar

from plexmine.core.interrupts import current_stops, ended_by, heed_stop
from plexmine.core.notes import collecting, note
from plexmine.core.progress import Progress
from plexmine.errors import PlexmineError
from plexmine.settings import thread_count

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
Other = TypeVar("Other")

_MOST_THREADS = 256


def run_workers(work: Callable[[threading.Event], None], most: int = _MOST_THREADS) -> None:
    """Call `work(stop)` once on each core, this thread's included.

    The workers share their tasks among themselves, and must return soon after `stop` is set, which happens when one
    of them fails or the user presses Ctrl-C. A call of `heed_stop`, however deep, then ends one.
    """
    stop, outer = threading.Event(), current_stops()

    def guarded() -> None:
        try:
            with ended_by(*outer, stop):
                work(stop)
        except BaseException:
            stop.set()
            raise

    helpers = [_pool(os.getpid()).submit(guarded) for _ in range(min(thread_count(), most) - 1)]
    try:
        guarded()
        for helper in helpers:
            helper.result()
    finally:
        stop.set()
        wait(helpers)
    heed_stop()


def map_tasks(work: Callable[[Task], Outcome], tasks: Sequence[Task], label: str = "") -> list[Outcome]:
    """`work(task)` for each task on all cores, with the outcomes in the order of the tasks."""
    if min(thread_count(), len(tasks)) == 1 and not label:  # nothing to share or to show, and tiny searches ask often
        return [work(task) for task in tasks]
    waiting = iter(range(len(tasks)))
    outcomes: dict[int, Outcome] = {}

    def take_tasks(stop: threading.Event) -> None:
        for index in waiting:
            if stop.is_set():
                return
            outcomes[index] = work(tasks[index])
            progress.advance()

    with Progress(label, len(tasks)) as progress:
        run_workers(take_tasks, len(tasks))
    return [outcomes[index] for index in range(len(tasks))]


def map_ranges(work: Callable[[int, int], Outcome], total: int, chunk: int, label: str = "") -> list[Outcome]:
    """`work(start, stop)` over `range(total)` in pieces of `chunk`.

    The pieces do not depend on the number of threads, so neither does a sum over the outcomes.
    """
    return map_tasks(lambda start: work(start, min(start + chunk, total)), range(0, total, chunk), label)


def side_by_side(first: Callable[[], Outcome], second: Callable[[], Other]) -> tuple[Outcome, Other]:
    """The outcomes of two different pieces of work, done at once. Their notes and errors come in this order."""

    def attempt(work: Callable[[], Any]) -> tuple[Any, PlexmineError | None, list[str]]:
        with collecting() as notes:
            try:
                return work(), None, notes
            except PlexmineError as error:
                return None, error, notes

    attempts = map_tasks(attempt, [first, second])
    for _, error, notes in attempts:
        if error:
            raise error
        for text in notes:
            note(text)
    return attempts[0][0], attempts[1][0]


@contextmanager
def libraries_on_one_thread() -> Iterator[None]:
    """Hold BLAS and OpenMP to one thread. Their own would make sums depend on the machine, and spin against ours.

    It holds only libraries that are loaded, and OpenMP only in the calling thread.
    """
    libraries = _loaded_libraries(len(sys.modules))
    with _BLAS.held(libraries.select(user_api="blas")), libraries.select(user_api="openmp").limit(limits=1):
        yield


@lru_cache(maxsize=1)
def _loaded_libraries(modules: int) -> Any:
    """Looking for them takes milliseconds, and new ones come only with new modules."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class _SharedLimit:
    """BLAS has one limit for the whole process, so only the last of several callers may lift it."""

    def __init__(self) -> None:
        self._lock, self._callers, self._limits = threading.Lock(), 0, ExitStack()

    @contextmanager
    def held(self, libraries: Any) -> Iterator[None]:
        with self._changing(libraries):
            self._limits.callback(libraries.limit(limits=1).restore_original_limits)
            self._callers += 1
        try:
            yield
        finally:
            with self._changing(libraries):
                self._callers -= 1
                if not self._callers:
                    self._limits.close()

    @contextmanager
    def _changing(self, libraries: Any) -> Iterator[None]:
        with self._lock:
            yield
            # After a change, threadpoolctl ignores all other threads until this one leaves a `with` of its own.
            with libraries.limit():
                pass


_BLAS = _SharedLimit()


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool a process, since a forked child inherits none of its parent's threads."""
    return ThreadPoolExecutor(_MOST_THREADS, "plexmine")
