"""Each command on the page gives the result that the page shows."""

import io
from typing import get_args

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import plexmine as pm
from plexmine.reports.findings import SectionName
from plexmine.reports.inquiry import inquire
from plexmine.reports.study import Study
from tests.reports.networks import eventful
from tests.support.pages import words

ODD = ' it\'s "$(x)"; `y`'


def steps(graph, *sections):
    answers = [finding for _, finding in inquire(Study(graph, sections or get_args(SectionName)))]
    assert "failed" not in [each.verdict for each in answers]
    return {step.command: step.result for each in answers for step in each.steps}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    eventful(folder / "-my net.duckdb", ODD.strip(), distrust=True)
    return folder


@pytest.mark.parametrize(
    ("view", "sections", "least"),
    [
        ({}, (), 18),
        (
            {"layers": ["a, b", ODD.strip()], "since": "2021-02", "edge_filter": "source != 'n1' OR weight < 0"}
            | {"node_filter": "node != 'n7' -- one", "around": ["n5", "n6"]},
            ("descriptions", "votes"),
            3,
        ),
        ({"around": ["n5"], "layers": ["a, b"], "slices": "quarter"}, ("layers",), 3),
    ],
    ids=["whole", "filtered", "sliced"],
)
def test_a_shell_reproduces_every_step(folder, cli, monkeypatch, view, sections, least):
    monkeypatch.chdir(folder)
    found = steps(pm.open(folder / "-my net.duckdb").view(**view), *sections)
    assert len(found) >= least
    for command, result in found.items():
        program, *arguments = words(command)
        assert (program, cli(*arguments, "--output", "again.parquet").status) == ("plexmine", 0)
        assert_frame_equal(pl.read_parquet(io.BytesIO((folder / "again.parquet").read_bytes())), result.table)


def test_a_view_that_no_command_can_name_gets_python_calls(folder):
    graph = pm.open(folder / "-my net.duckdb").view(around=["n5"]).view(layers=["a, b"])
    found = steps(graph, "descriptions", "votes")
    assert "pm.comodo(graph.view(edge_filter='weight > 0'), max_length=2, max_overlap=0.5)" in found
    for call, result in found.items():
        again = eval(call, {"pm": pm, "graph": graph})
        assert_frame_equal(getattr(again, "table", again), result.table)
