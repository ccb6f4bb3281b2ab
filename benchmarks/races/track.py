"""Running one entrant in a fresh process, and stopping it if it takes too long."""

import multiprocessing
import os
import signal
import time
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.inputs.networks import work_folder
from benchmarks.measure import peak_megabytes, reset_peak
from benchmarks.races import races_of

_MOST_LAPS = 9
_BUDGET = 1.0
_WARM_WITHIN = 20.0


class Finish(NamedTuple):
    seconds: float
    megabytes: float
    answer: Any = None
    stopped: bool = False


def run_entrant(topic: str, index: int, peer: str | None) -> Finish:
    """The best lap of this peer in a race, or without one of plexmine.

    A process keeps the memory with which it made an input or compiled a kernel, so such a run does not count.
    """
    folder = work_folder()
    os.environ["NUMBA_CACHE_DIR"] = str(folder / "kernels")

    def made() -> set[Path]:
        return {*folder.glob("*"), *folder.glob("kernels/*/*")}

    before, finish = made(), _in_own_process(topic, index, peer)
    return finish if made() == before else _in_own_process(topic, index, peer)


def _in_own_process(topic: str, index: int, peer: str | None) -> Finish:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_run, args=(topic, index, peer, theirs))
    process.start()
    theirs.close()
    patience = races_of(topic)[index].patience if peer else None
    try:
        worker = _received(ours)
        if not ours.poll(patience):
            return Finish(patience, peak_megabytes(worker), stopped=True)
        _received(ours)
        return _received(ours)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.join()


def _received(pipe: Connection) -> Any:
    if isinstance(message := pipe.recv(), Exception):
        raise message
    return message


def _run(topic: str, index: int, peer: str | None, pipe: Connection) -> None:
    """Sends the process that works, then word of the first lap, and then the `Finish`."""
    os.setpgrp()  # so that stopping a peer stops what it has started
    try:
        race = races_of(topic)[index]
        lap = (race.peers[peer] if peer else race.ours)()
        worker = lap.process or os.getpid()
        reset_peak(worker)
        pipe.send(worker)
        times: list[float] = []
        while _wants_another(times, is_peer=peer is not None):
            value = None  # or two answers would be in memory at once
            began = time.perf_counter()
            value = lap.run()
            times.append(time.perf_counter() - began)
            if len(times) == 1:
                pipe.send(None)
        pipe.send(Finish(min(times), peak_megabytes(worker), lap.answer(value)))
    except Exception as error:
        error.add_note(traceback.format_exc())
        pipe.send(error)


def _wants_another(times: list[float], *, is_peer: bool) -> bool:
    """The first lap may load or compile code. So only a slow peer, for which that hardly counts, has no second."""
    if len(times) < 2:
        return not (times and is_peer and times[0] > _WARM_WITHIN)
    return len(times) < _MOST_LAPS and sum(times[1:]) < _BUDGET
