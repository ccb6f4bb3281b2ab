"""Every file in sql/, and the three searches, give the same tables on DuckDB and on Spark."""

from pathlib import Path

import pytest

import plexmine as pm
from plexmine.core import relations
from tests.spark.comparing import assert_same
from tests.spark.networks import PUBLIC
from tests.spark.searches import SEARCHES
from tests.spark.sql_files import CALLS

SQL = Path(__file__).parents[2] / "sql"
FILES = sorted(f"{path.parent.name}/{path.stem}" for path in SQL.glob("*/*.sql"))


def search(name, options, view):
    return lambda graph: getattr(pm, name)(graph.view(**view), **options)


CASES = [
    *(
        pytest.param(network, file, CALLS.get(file), id=f"{network}-{file}")
        for network in ("generated", *PUBLIC)
        for file in FILES
    ),
    *(pytest.param(network, None, search(*call), id=f"{network}-{call[0]}") for network, *call in SEARCHES),
]


@pytest.mark.parametrize(("network", "file", "call"), CASES)
def test_both_engines_give_equal_tables(network, file, call, both, monkeypatch):
    assert call, f"Add a call that runs {file} to CALLS."
    local, distributed = both(network)
    expected, read, sql_file = call(local), [], relations.sql_file
    monkeypatch.setattr(relations, "sql_file", lambda name: read.append(name) or sql_file(name))
    assert_same(call(distributed), expected)
    assert file is None or file in read
    assert len(expected) or (file and network in PUBLIC), "Empty tables prove nothing."
