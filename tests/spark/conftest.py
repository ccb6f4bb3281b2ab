from functools import cache
from pathlib import Path

import pytest

import plexmine as pm
from plexmine.spark.sessions import started
from tests.spark import networks
from tests.spark.searches import firm

# Small inputs, where planning and compiling take all the time.
QUICK = {
    "spark.sql.shuffle.partitions": "3",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.maxPlanStringLength": "100",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.constraintPropagation.enabled": "false",
    "spark.driver.memory": "2g",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.spark)


@pytest.fixture(scope="session")
def spark():
    """One session for the stage. It is far from UTC, which must make no difference."""
    with started("local[2]", QUICK | {"spark.sql.session.timeZone": "Asia/Kathmandu"}) as session:
        yield session


@pytest.fixture(scope="session")
def on_spark(spark, tmp_path_factory):
    """A function from a local graph to the same network on Spark."""

    def opened(graph):
        folder = tmp_path_factory.mktemp("dataset")
        pm.export(graph, folder, format="dataset")
        distributed = pm.open_spark(spark, folder)
        if sum(layer.edges for layer in graph.layers) > 100_000:  # here compiling pays
            distributed.spark.conf.set("spark.sql.codegen.wholeStage", "true")
            distributed.spark.conf.set("spark.sql.codegen.factoryMode", "FALLBACK")
        return distributed

    return opened


@pytest.fixture(scope="session")
def both(request, on_spark):
    """A function from the name of one of `networks` to that network on DuckDB and on Spark."""

    @cache
    def pair(name):
        graph = networks.load(name, request.getfixturevalue("data") if name in networks.PUBLIC else None)
        return graph, on_spark(graph)

    return pair


@pytest.fixture(scope="module")
def graph():
    return firm(2500, 9000)


@pytest.fixture(scope="module")
def small():
    return firm(90, 400, seed=1)
