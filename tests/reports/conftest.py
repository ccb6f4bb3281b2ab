import pytest

from tests.reports.networks import MARKUP, eventful


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "net.duckdb"
    eventful(path, MARKUP)
    return path
