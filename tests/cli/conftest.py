import pytest

import plexmine as pm


@pytest.fixture(scope="session")
def pristine_demo(tmp_path_factory):
    """The demo network's file. Do not write to it."""
    path = tmp_path_factory.mktemp("pristine") / "demo.duckdb"
    pm.demo_network(path)
    return path
