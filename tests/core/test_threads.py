import threading
import time

import pytest

import plexmine as pm
from plexmine.core.progress import Progress
from plexmine.core.threads import map_ranges, map_tasks


@pytest.mark.parametrize("threads", ["1", "4"])
def test_outcomes_come_in_order_even_when_nested(threads, monkeypatch):
    monkeypatch.setenv("PLEXMINE_THREADS", threads)
    nested = map_tasks(lambda total: map_ranges(lambda start, stop: (start, stop), total, 4), [0, 4, 9])
    assert nested == [[], [(0, 4)], [(0, 4), (4, 8), (8, 9)]]


def test_ctrl_c_stops_the_other_threads(monkeypatch):
    monkeypatch.setenv("PLEXMINE_THREADS", "3")
    begun = []

    def work(task):
        begun.append(task)
        if threading.current_thread() is threading.main_thread():
            raise KeyboardInterrupt
        time.sleep(0.01)

    with pytest.raises(KeyboardInterrupt):
        map_tasks(work, range(10_000))
    assert len(begun) < 10_000


def test_ctrl_c_ends_a_long_task_of_another_thread_even_when_nested(monkeypatch):
    monkeypatch.setenv("PLEXMINE_THREADS", "2")
    begun, finished = threading.Event(), []

    def long_task(_):
        with Progress("") as progress:
            for _ in range(2000):
                begun.set()
                time.sleep(0.005)
                progress.advance()
        finished.append(True)

    def work(_):
        if threading.current_thread() is threading.main_thread():
            begun.wait()
            raise KeyboardInterrupt
        map_tasks(long_task, range(2))
        finished.append(True)

    with pytest.raises(KeyboardInterrupt):
        map_tasks(work, range(2))
    assert not finished


def test_a_bad_thread_count_is_named(monkeypatch):
    monkeypatch.setenv("PLEXMINE_THREADS", "many")
    with pytest.raises(pm.PlexmineError, match="PLEXMINE_THREADS"):
        map_tasks(str, [1])
