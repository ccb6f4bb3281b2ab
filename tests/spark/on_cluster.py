"""Searches on two executor processes, one of which is killed in mid-task. A process has one Spark, hence a script.

python -m tests.spark.on_cluster FOLDER leaves the results and Spark's log of events in that folder.
"""

import os
import pickle
import signal
import sys
import threading
import time
from pathlib import Path

import plexmine as pm
from plexmine.spark.sessions import started
from tests.spark.conftest import QUICK

SEARCHES = {"comodo": {"quality": "inverse_odf"}, "subgroups": {"target": "score", "max_length": 2}}
SHARDS = 4


def ancestors(process):
    while process > 1:
        yield process
        process = int(Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[1])


def stalling(work, marker):
    """The first attempt at the first shard does its work, names its executor, and waits to be killed."""

    def stalled(shard):
        from pyspark import TaskContext

        answer, task = work(shard), TaskContext.get()
        if task.partitionId() == 0 and not marker.exists():
            commands = {each: Path(f"/proc/{each}/cmdline").read_bytes() for each in ancestors(os.getpid())}
            executor = next(each for each, command in commands.items() if b"CoarseGrainedExecutorBackend" in command)
            marker.with_suffix(".new").write_text(f"{executor} {task.taskAttemptId()}")
            marker.with_suffix(".new").rename(marker)
            while Path(f"/proc/{executor}").exists():
                time.sleep(0.1)
        return answer

    return stalled


def kill_when_named(marker):
    while not marker.exists():
        time.sleep(0.05)
    executor = int(marker.read_text().split()[0])
    assert os.getpid() in ancestors(executor), "Only an executor of this session may be killed."
    os.kill(executor, signal.SIGKILL)


def stall_second_round(marker):
    from plexmine.patterns.sharded.communities import ShardedCommunities

    refinements = ShardedCommunities.refinements

    def watched(space, asked, *others):
        if asked.paths.shape[1] == 1:
            total = type(space.parts).total
            space.parts.total = lambda work, *merge: total(space.parts, stalling(work, marker), *merge)
        return refinements(space, asked, *others)

    ShardedCommunities.refinements = watched


def own_spark_home(folder):
    """Executors write below Spark's home, which would be in the installed package."""
    import pyspark

    folder.mkdir()
    for each in Path(pyspark.__file__).parent.iterdir():
        if each.name != "work":
            (folder / each.name).symlink_to(each)
    return str(folder)


def main(folder):
    os.environ["SPARK_HOME"] = own_spark_home(folder / "home")
    (folder / "events").mkdir()
    settings = QUICK | {
        "spark.executor.extraJavaOptions": QUICK["spark.driver.extraJavaOptions"],
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": str(folder / "events"),
        "spark.eventLog.compress": "false",
        "spark.eventLog.rolling.enabled": "false",
        "spark.locality.wait": "0",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "600s",
        "spark.cores.max": "2",
        "spark.plexmine.shards": str(SHARDS),
    }
    stall_second_round(folder / "killed")
    threading.Thread(target=kill_when_named, args=[folder / "killed"], daemon=True).start()
    with started("local-cluster[2,1,1024]", settings) as spark:
        graph = pm.open_spark(spark, folder / "dataset")
        for name, options in SEARCHES.items():
            result = getattr(pm, name)(graph, **options)
            (folder / name).write_bytes(pickle.dumps((result.table, result.parts, result.summary, result.notes)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
