"""Searches on a `local-cluster`: two executor processes on the loopback address, one of which is killed."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import plexmine as pm
from tests.spark.on_cluster import SEARCHES
from tests.spark.searches import assert_same_search, firm

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Executors are found through /proc.")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder, graph = tmp_path_factory.mktemp("cluster"), firm(2500, 9000)
    pm.export(graph, folder / "dataset", format="dataset")
    command = [sys.executable, "-m", "tests.spark.on_cluster", folder]
    subprocess.run(command, cwd=Path(__file__).parents[2], check=True, timeout=1500)
    [log] = (folder / "events").glob("app-*")
    return folder, graph, list(map(json.loads, log.read_text().splitlines()))


@pytest.mark.parametrize("name", SEARCHES)
def test_the_result_is_that_of_one_machine(run, name):
    folder, graph, _ = run
    expected = getattr(pm, name)(graph, **SEARCHES[name])
    assert len(expected) == 10
    assert_same_search(pm.Result(*pickle.loads((folder / name).read_bytes())), expected)


def test_the_kill_hit_a_running_round_and_took_shards_with_it(run):
    folder, _, events = run
    ended = [each for each in events if each["Event"] == "SparkListenerTaskEnd"]
    stalled = int((folder / "killed").read_text().split()[1])
    place, hit = next((place, each) for place, each in enumerate(ended) if each["Task Info"]["Task ID"] == stalled)
    assert hit["Task End Reason"]["Reason"] == "ExecutorLostFailure"

    def executors(tasks):
        return {each["Task Info"]["Executor ID"] for each in tasks if each["Task End Reason"]["Reason"] == "Success"}

    assert len(executors(ended[:place])) == 2
    assert hit["Task Info"]["Executor ID"] in executors(ended[:place]) - executors(ended[place:])
    # A stage is known by the last RDD that it computes. Some that had finished ran again, since their output was gone.
    stages = [each["Stage Info"] for each in events if each["Event"] == "SparkListenerStageCompleted"]
    finished = [max(rdd["RDD ID"] for rdd in each["RDD Info"]) for each in stages if "Failure Reason" not in each]
    assert len(set(finished)) < len(finished)


def test_the_driver_and_the_executors_were_on_the_loopback_address(run):
    hosts = {each["Block Manager ID"]["Host"] for each in run[2] if each["Event"] == "SparkListenerBlockManagerAdded"}
    assert hosts == {"127.0.0.1"}
